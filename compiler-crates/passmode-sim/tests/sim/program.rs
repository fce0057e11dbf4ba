//! The small programs in `programs/` and `checks/`, each of which runs under several seeds.
//!
//! A program is `### title`, a line of settings, declarations up to `---` if it has any, and the
//! body of a kernel that starts with `PROLOGUE`. The declaration `HEAP` stands for `heap.ptx`.
//! Settings are parted by `;`:
//!
//! - `blocks N`, `threads N` (both 1 unless set), and `shared BYTES`.
//! - `out WORDS`: how `out` starts after the run; the rest stays zero. `7*3` is three sevens,
//!   and `1..4` is `1 2 3`.
//! - `prints TEXT`, with `\n` for the end of a line.
//! - `finds KIND`, or `finds KIND at NAME+OFFSET`. Lines that end in `// here` are the finding's.

use passmode_sim::{Argument, Counters, Error, Finding, Kind, Launch, Options, Simulator};

use crate::table::integer;
use crate::{HEADER, assert_none, words};

macro_rules! files {
    ($($folder:literal: $($name:ident)*;)*) => {
        const FILES: &[&str] = &[$($(include_str!(concat!($folder, stringify!($name), ".txt")),)*)*];
        $($(
            #[test]
            fn $name() {
                assert_all(&parse(include_str!(concat!($folder, stringify!($name), ".txt"))));
            }
        )*)*
    };
}

files! {
    "programs/": barriers calls control runtime tiles spaces spinning syntax warps;
    "checks/": bounds limits never_written ordering races read_only waiting;
}

/// `out` holds 256 zeros, and `in`, which adjoins it, the words 0 to 255. Both are of scalars.
/// The 64 bytes of `fresh` were never written, and may have padding.
const PROLOGUE: &str = ".visible .entry test(.param .u64 out, .param .u64 in, .param .u64 fresh) {
.reg .pred %p<8>, %first, %odd, %warp0, %block0;
.reg .b16 %h<8>;
.reg .b32 %r<16>, %t, %b, %i;
.reg .b64 %d<16>, %out, %in, %fresh, %own;
ld.param.u64 %out, [out];
ld.param.u64 %in, [in];
ld.param.u64 %fresh, [fresh];
cvta.to.global.u64 %out, %out;
cvta.to.global.u64 %in, %in;
cvta.to.global.u64 %fresh, %fresh;
mov.u32 %t, %tid.x;
mov.u32 %b, %ctaid.x;
mov.u32 %i, %ntid.x;
mad.lo.u32 %i, %b, %i, %t;
mad.wide.u32 %own, %i, 4, %out;
and.b32 %r15, %t, 1;
setp.ne.u32 %odd, %r15, 0;
setp.eq.u32 %first, %t, 0;
setp.lt.u32 %warp0, %t, 32;
setp.eq.u32 %block0, %b, 0;
";
const WORDS: usize = 256;
const SEEDS: u64 = 12;

#[derive(Clone, Default)]
pub struct Program {
    pub title: String,
    pub declarations: String,
    pub body: String,
    blocks: u32,
    threads: u32,
    shared_bytes: u32,
    out: Vec<u32>,
    prints: String,
    finds: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub out: Vec<u32>,
    pub printed: String,
    pub counters: Counters,
}

/// Limits that a kernel without end soon reaches.
pub fn options(seed: u64) -> Options {
    let mut options = Options::default();
    options.seed = seed;
    options.instruction_limit = 1_000_000;
    options.stack_bytes = 16 << 10;
    options.heap_bytes = 64 << 10;
    options
}

impl Program {
    pub fn new(title: &str, settings: &str, text: &str) -> Program {
        let (declarations, body) = text.split_once("---\n").unwrap_or(("", text));
        let mut program = Program { blocks: 1, threads: 1, ..Program::default() };
        program.title = title.to_owned();
        program.declarations = declarations.replace("HEAP\n", include_str!("programs/heap.ptx"));
        program.body = body.to_owned();
        for setting in settings.split("; ") {
            match setting.split_once(' ').expect(title) {
                ("blocks", count) => program.blocks = count.parse().expect(title),
                ("threads", count) => program.threads = count.parse().expect(title),
                ("shared", bytes) => program.shared_bytes = bytes.parse().expect(title),
                ("out", list) => program.out = list.split(' ').flat_map(run_of_words).collect(),
                ("prints", text) => program.prints = text.replace("\\n", "\n"),
                ("finds", finding) => program.finds = Some(finding.to_owned()),
                _ => panic!("{title}: `{setting}` is no setting"),
            }
        }
        program.out.resize(WORDS, 0);
        program
    }

    pub fn ptx(&self) -> String {
        format!("{HEADER}{}{PROLOGUE}{}\n}}\n", self.declarations, self.body)
    }

    pub fn run(&self, options: Options) -> Result<Run, Error> {
        self.run_as(&self.ptx(), options)
    }

    /// Launches `ptx` as this program is launched.
    pub fn run_as(&self, ptx: &str, options: Options) -> Result<Run, Error> {
        let mut simulator = Simulator::new(options);
        let module = simulator.load(ptx)?;
        let size = 4 * WORDS;
        let out = simulator.allocate(2 * size, 4)?;
        let ascending = (0..WORDS as u32).flat_map(u32::to_le_bytes);
        let mut bytes = vec![0; size];
        simulator.write(out, &bytes)?;
        simulator.write(out + size as u64, &ascending.collect::<Vec<u8>>())?;
        let fresh = simulator.allocate(64, 4)?;

        let pointers = [out, out + size as u64, fresh].map(u64::to_le_bytes);
        let parameters = pointers.each_ref().map(|pointer| &pointer[..]);
        let arguments = [("out", 0, size, true), ("in", 1, size, true), ("fresh", 2, 64, false)];
        let arguments = arguments.map(|(name, parameter, size, scalars)| Argument {
            name: name.to_owned(),
            parameter,
            offset: 0,
            size: size as u64,
            scalars,
        });
        let mut launch =
            Launch::new("test", [self.blocks, 1, 1], [self.threads, 1, 1], &parameters);
        launch.shared_bytes = self.shared_bytes;
        launch.arguments = &arguments;
        let counters = simulator.launch(&module, &launch)?;

        simulator.read(out, &mut bytes)?;
        let printed = String::from_utf8_lossy(&simulator.take_output()).into_owned();
        Ok(Run { out: words(&bytes), printed, counters })
    }

    /// How a run differs from what the settings say, if it does.
    pub fn mismatch(&self, result: &Result<Run, Error>) -> Option<String> {
        match (result, &self.finds) {
            (Ok(run), None) if run.out != self.out => {
                let used = run.out.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
                Some(format!("left {:?}", &run.out[..used]))
            }
            (Ok(run), None) if run.printed != self.prints => {
                Some(format!("printed {:?}", run.printed))
            }
            (Ok(_), None) => None,
            (Ok(_), Some(expected)) => Some(format!("missed {expected}")),
            (Err(Error::Finding(finding)), Some(expected)) if self.is(finding, expected) => None,
            (Err(error), _) => Some(error.to_string()),
        }
    }

    fn is(&self, finding: &Finding, expected: &str) -> bool {
        let mut found = format!("{:?}", finding.kind);
        if let Some(place) = finding.place.as_ref().filter(|_| expected.contains(" at ")) {
            found += &format!(" at {}{:+}", place.name, place.offset);
        }
        let ptx = self.ptx();
        let marked = (1..).zip(ptx.lines()).filter(|(_, text)| text.ends_with("// here"));
        let marked: Vec<u32> = marked.map(|(line, _)| line).collect();
        let mut lines = vec![finding.site.line];
        lines.extend(finding.other.as_ref().map(|other| other.line));
        let located = match finding.kind {
            _ if marked.is_empty() => true,
            Kind::Race => lines.len() == 2 && lines.iter().all(|line| marked.contains(line)),
            _ => marked.contains(&finding.site.line),
        };
        found == expected
            && located
            && (marked.len() != 2 || marked.iter().all(|line| lines.contains(line)))
    }

    /// The first way in which the program fails, under any seed or with the checks off.
    pub fn failure(&self) -> Option<String> {
        for seed in 0..SEEDS {
            if let Some(why) = self.mismatch(&self.run(options(seed))) {
                return Some(format!("{} (seed {seed}): {why}", self.title));
            }
        }
        let mut unchecked = options(SEEDS);
        unchecked.checks = false;
        let result = self.run(unchecked);
        let why = match self.finds.as_deref().and_then(|finding| finding.split(' ').next()) {
            Some(kind @ ("Race" | "NeverWritten")) => {
                let Err(Error::Finding(finding)) = result else { return None };
                (format!("{:?}", finding.kind) == kind).then(|| finding.to_string())?
            }
            // Some of these stop a GPU too.
            Some("OutOfBounds" | "ReadOnlyWritten" | "DivergentBarrier") => return None,
            _ => self.mismatch(&result)?,
        };
        Some(format!("{} (without checks): {why}", self.title))
    }
}

fn run_of_words(text: &str) -> Vec<u32> {
    let word = |text| integer(text) as u32;
    if let Some((from, to)) = text.split_once("..") {
        return (word(from)..word(to)).collect();
    }
    let (value, count) = text.split_once('*').unwrap_or((text, "1"));
    vec![word(value); word(count) as usize]
}

fn parse(file: &str) -> Vec<Program> {
    let mut programs = Vec::new();
    for text in file.split("### ").skip(1) {
        let (title, text) = text.split_once("\n# ").expect(text);
        let (settings, text) = text.split_once('\n').expect(title);
        programs.push(Program::new(title, settings, text));
    }
    programs
}

pub fn programs() -> Vec<Program> {
    FILES.iter().flat_map(|file| parse(file)).collect()
}

#[track_caller]
pub fn assert_all(programs: &[Program]) {
    assert!(!programs.is_empty());
    assert_none(&programs.iter().filter_map(Program::failure).collect::<Vec<_>>());
}
