//! The guards for what happens to PTX in NVIDIA's assembler.

use std::path::Path;
use std::process::Command;

use passmode_tests::{fails, nvidia_tool, succeeds};

use crate::build_cases;

fn assemble(guard: &str, cubin: &Path) -> Command {
    let mut build = build_cases(guard, "sm_90");
    build.args(["--emit", "obj", "-o"]).arg(cubin);
    build
}

#[test]
fn an_address_before_a_static_assembles() {
    let Some(_) = nvidia_tool("ptxas") else { return };
    let (guard, cubin) = ("signed-offsets", tempfile::NamedTempFile::new().unwrap());
    succeeds(&mut assemble(guard, cubin.path()));
    let error = fails(assemble(guard, cubin.path()).args(["--without-guard", guard]));
    assert!(error.contains("syntax error"), "{error}");
}

#[test]
fn the_sign_of_a_magnitude_depends_on_both_halves() {
    let Some(nvdisasm) = nvidia_tool("nvdisasm") else { return };
    let (guard, cubin) = ("sign-of-abs", tempfile::NamedTempFile::new().unwrap());
    // `IABS` takes 32 bits, and the cases have no magnitude of so few.
    let takes_one_half = |build: &mut Command| {
        succeeds(build);
        succeeds(Command::new(&nvdisasm).arg(cubin.path())).contains("IABS")
    };
    assert!(!takes_one_half(&mut assemble(guard, cubin.path())));
    assert!(takes_one_half(assemble(guard, cubin.path()).args(["--without-guard", guard])));
}
