//! The builds of the files in `kernels`, and what every finding must say.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use passmode_launch::sim::{Counters, Finding, Kind, Options, Site};
use passmode_launch::{Arg, Device, Error, Grid, Module, Result};
use passmode_tests::{passmode, repository, succeeds};

pub const ONE_THREAD: Grid = Grid { blocks: [1; 3], threads: [1; 3], shared_bytes: 0 };

/// The processor and the opt-level.
const BUILDS: [(&str, u8); 4] = [("sm_80", 3), ("sm_80", 0), ("sm_90", 3), ("sm_90", 0)];
const SEEDS: [u64; 3] = [0, 1, 0x5eed_0000_0000];

pub fn input(name: &str) -> PathBuf {
    repository().join("tests/simulator").join(name)
}

pub fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("simulator, é");
    fs::create_dir_all(folder.join("nvptx64")).unwrap();
    folder
}

/// A file in `kernels`, which is a crate.
pub struct Kernels {
    name: &'static str,
    built: [OnceLock<String>; BUILDS.len()],
}

impl Kernels {
    pub const fn new(name: &'static str) -> Kernels {
        Kernels { name, built: [const { OnceLock::new() }; _] }
    }

    fn subject(&self, build: usize, options: Options) -> Subject<'_> {
        let (cpu, level) = BUILDS[build];
        let name = format!("{}_{cpu}_{level}", self.name);
        let ptx = self.built[build].get_or_init(|| {
            let (mut command, base) = (passmode(), scratch().join("nvptx64").join(&name));
            command.arg("build").arg(input(&format!("kernels/{}.rs", self.name)));
            command.args(["--cpu", cpu, "--emit=module,manifest", "-o"]).arg(&base);
            // Those assertions would catch some faults before the simulator could.
            command.args(["--", "-Dwarnings", "-Cdebug-assertions=off"]);
            succeeds(command.arg(format!("-Copt-level={level}")));
            fs::read_to_string(base.with_extension("ptx")).unwrap()
        });
        println!("{name}, with seed {}", options.seed);
        let device = Device::simulator(options);
        // SAFETY: the two files were built together.
        let module = unsafe { device.load_from(scratch(), &name) };
        let module = module.unwrap_or_else(|error| panic!("{error}"));
        Subject { device, module, ptx, optimized: level > 0 }
    }

    /// The build that users get by default.
    pub fn optimized(&self, options: Options) -> Subject<'_> {
        self.subject(0, options)
    }

    /// Runs `test` on every build, under several seeds.
    pub fn each(&self, test: impl Fn(&Subject<'_>)) {
        self.each_with(Options::default(), test);
    }

    pub fn each_with(&self, mut options: Options, test: impl Fn(&Subject<'_>)) {
        for build in 0..BUILDS.len() {
            for seed in SEEDS {
                options.seed = seed;
                test(&self.subject(build, options.clone()));
            }
        }
    }
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub struct Subject<'a> {
    pub device: Device,
    pub module: Module,
    pub ptx: &'a str,
    pub optimized: bool,
}

impl Subject<'_> {
    pub fn launch(&self, kernel: &str, grid: Grid, args: Vec<Arg<'_>>) -> Result<()> {
        // SAFETY: a simulated kernel reaches no memory of the host's, and the tests read back only
        // numbers, or values that the kernel has written whole.
        unsafe { self.module.kernel(kernel)?.launch(grid, args) }
    }

    #[track_caller]
    pub fn passes(&self, kernel: &str, grid: Grid, args: Vec<Arg<'_>>) -> Counters {
        if let Err(error) = self.launch(kernel, grid, args) {
            panic!("a false alarm: {error}");
        }
        self.device.counters().unwrap()
    }

    /// The finding with which the launch must end.
    #[track_caller]
    pub fn finds(&self, kind: Kind, kernel: &str, grid: Grid, args: Vec<Arg<'_>>) -> Finding {
        let error = match self.launch(kernel, grid, args) {
            Ok(()) => panic!("`{kernel}` passes, and should end with {kind:?}"),
            Err(error) => error,
        };
        let message = error.to_string();
        let Error::Finding(finding) = error else { panic!("{message}") };
        assert_eq!((finding.kind, &*finding.kernel), (kind, kernel), "{message}");
        assert!(message.contains(&format!("`{kernel}`")), "{message}");
        for site in [&finding.site].into_iter().chain(&finding.other) {
            let opcode = site.instruction.split_whitespace().next().unwrap();
            let line = self.ptx.lines().nth(site.line as usize - 1).unwrap();
            assert!(line.contains(opcode), "{message}\nthat line is {line}");
            assert!(message.contains(&format!("line {}", site.line)), "{message}");
        }
        if let Some(place) = &finding.place {
            assert!(message.contains(&place.name), "{message}");
        }
        *finding
    }
}

/// The argument or variable, and the offset in it.
#[track_caller]
pub fn place(finding: &Finding) -> (&str, i64) {
    let Some(place) = &finding.place else { panic!("no place: {finding}") };
    (&place.name, place.offset)
}

/// The block's and the thread's x.
pub fn who(site: &Site) -> (u32, u32) {
    (site.block[0], site.thread[0])
}

/// Both sides of a finding, the lower thread first.
#[track_caller]
pub fn sides(finding: &Finding) -> [&Site; 2] {
    let Some(other) = &finding.other else { panic!("no other side: {finding}") };
    let mut sides = [&finding.site, other];
    sides.sort_by_key(|site| who(site));
    sides
}

/// Such as `st` or `atom`.
pub fn opcode(site: &Site) -> &str {
    let mut words = site.instruction.split(['.', ' ', '\t', ';']);
    words.find(|word| !word.is_empty() && !word.starts_with('@')).unwrap()
}
