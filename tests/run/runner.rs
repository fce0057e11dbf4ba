//! Runs one function of a shared library in a process of its own, since it may abort.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{self, Command};
use std::{env, slice};

use libloading::{Library, Symbol};

const FLAG: &str = "--call";
pub const SIGABRT: i32 = 6;

type Sink = extern "C" fn(u32, *const u8, usize);

/// Standard output is flushed at each line's end, so an abort loses nothing.
extern "C" fn print(line: u32, bytes: *const u8, length: usize) {
    // SAFETY: programs pass the parts of a slice.
    let bytes = unsafe { slice::from_raw_parts(bytes, length) };
    println!("{}", record(line, bytes));
}

pub fn record(line: u32, bytes: &[u8]) -> String {
    format!("line {line}: {bytes:02x?}")
}

/// Does not return in a process that [`run`] started.
pub fn serve_if_asked() {
    if let [_, flag, library, symbol] = &env::args().collect::<Vec<_>>()[..]
        && flag == FLAG
    {
        // SAFETY: the library is one of this suite's, whose entries all have this type.
        unsafe {
            let library = Library::new(library).unwrap();
            let entry: Symbol<extern "C" fn(Sink)> = library.get(symbol.as_bytes()).unwrap();
            entry(print);
        }
        process::exit(0);
    }
}

pub struct Outcome {
    pub records: Vec<String>,
    pub signal: Option<i32>,
    pub stderr: String,
}

pub fn run(library: &Path, program: &str) -> Outcome {
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg(FLAG).arg(library).arg(format!("run_{program}")).env("RUST_BACKTRACE", "0");
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(matches!(output.status.code(), Some(0) | None), "{command:?}\n{stderr}");
    let records = stdout.lines().map(String::from).collect();
    Outcome { records, signal: output.status.signal(), stderr }
}

impl Outcome {
    /// `FILE:LINE:COLUMN`
    pub fn panic_site(&self) -> Option<&str> {
        let (_, rest) = self.stderr.split_once("panicked at ")?;
        rest.split_whitespace().next()?.strip_suffix(':')
    }

    #[track_caller]
    pub fn assert_reports(&self, expected: &[String], how: &str) {
        let Outcome { records, signal, stderr } = self;
        assert_same_records(records, expected, how, &format!("signal {signal:?}\n{stderr}"));
    }
}

/// `ending` says how the program that reported `found` ended.
#[track_caller]
pub fn assert_same_records(found: &[String], expected: &[String], how: &str, ending: &str) {
    assert!(!expected.is_empty(), "{how}: the program reports nothing");
    let differs = |index: &usize| found.get(*index) != expected.get(*index);
    if let Some(index) = (0..=expected.len()).find(differs) {
        let (found, expected) = (found.get(index), expected.get(index));
        panic!("{how}: record {index} is {found:?}, not {expected:?}; {ending}");
    }
}
