//! What `./x test` tells the suites about the toolchain, and how they run its programs.

pub mod directives;
pub mod gpu;
pub mod kernels;
pub mod known_failures;
pub mod mock;
pub mod unpatched;

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn required(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("{variable} is unset: run this with `./x test`"))
}

/// The root of this repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The folder whose `bin` holds the patched rustc and passmode.
pub fn prefix() -> PathBuf {
    required("PASSMODE_PREFIX").into()
}

/// The patched rustc tree.
pub fn rust_source() -> PathBuf {
    required("PASSMODE_RUST_SRC").into()
}

pub fn passmode() -> Command {
    Command::new(prefix().join("bin/passmode"))
}

/// The patched rustc.
pub fn rustc() -> Command {
    Command::new(prefix().join("bin/rustc"))
}

/// One of LLVM's programs, such as `opt`.
pub fn llvm_tool(name: &str) -> Command {
    Command::new(Path::new(&required("PASSMODE_LLVM_BIN")).join(name))
}

/// LLVM's `FileCheck`, which need not be beside its other programs.
pub fn filecheck() -> Command {
    Command::new(env::var_os("PASSMODE_FILECHECK").expect("this LLVM has no FileCheck"))
}

/// The folder of NVIDIA's tools. Without it, a check that needs them is reported as skipped.
pub fn cuda() -> Option<PathBuf> {
    env::var_os("PASSMODE_CUDA").map(PathBuf::from)
}

/// Reports the calling test as skipped.
#[expect(clippy::explicit_write, reason = "the test harness would swallow a `println!`")]
pub fn skip(reason: &str) {
    writeln!(io::stdout(), "SKIPPED: {reason}").unwrap();
}

/// Reports the calling test as skipped if NVIDIA's tools are missing.
pub fn nvidia_tool(name: &str) -> Option<PathBuf> {
    if cuda().is_none() {
        skip(&format!("{name} is not installed"));
    }
    Some(cuda()?.join("bin").join(name))
}

/// The compiler for programs that link the patched compiler's crates.
pub fn driver_compiler() -> Command {
    let mut rustc = Command::new(required("PASSMODE_DRIVER_RUSTC"));
    rustc.args(required("PASSMODE_DRIVER_FLAGS").split('\x1f'));
    rustc.env("RUSTC_BOOTSTRAP", "1").arg("--edition=2024");
    rustc
}

/// The code of a module's first kernel, without the function that reports its panics.
pub fn first_kernel(ptx: &str) -> &str {
    let (_, rest) = ptx.split_once(".entry ").expect("the module has a kernel");
    rest.split_once("-- End function").expect("a kernel ends").0
}

/// Whether expected files are to be rewritten.
pub fn blessing() -> bool {
    env::var_os("PASSMODE_BLESS").is_some()
}

/// Where generated inputs start. Another value gives other ones.
pub fn first_seed() -> u64 {
    env::var("PASSMODE_SEED").map_or(0, |seed| seed.parse().expect("PASSMODE_SEED is a number"))
}

/// Whether a sweep is to run whole, and not a sample of it.
pub fn sweeping_all() -> bool {
    let Some(value) = env::var_os("PASSMODE_SWEEP") else { return false };
    assert!(value == "all", "PASSMODE_SWEEP can only be `all`");
    true
}

fn output(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"))
}

/// Runs a command that must succeed, and gives its standard output.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = output(command);
    assert!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Runs a command that must report an error, not crash, and gives its standard error.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    let Output { status, stderr, .. } = output(command);
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(matches!(status.code(), Some(1 | 2)), "{command:?}: {status}\n{stderr}");
    stderr
}
