//! Code that nobody here wrote: the package in `registry`, through Cargo on both sides.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::Trial;
use passmode_tests::{passmode, prefix, succeeds};

use crate::compilers::{CPUS, Shared, assemble, link, scratch, suite_folder};
use crate::runner::run;
use crate::topics::programs_in;
use crate::{simulated, test, test_with_ptxas};

#[derive(Default)]
struct Builds {
    oracle: Shared<PathBuf>,
    host: Shared<PathBuf>,
    ptx: [Shared<PathBuf>; CPUS.len()],
}

static BUILDS: LazyLock<Builds> = LazyLock::new(Builds::default);

/// Cargo's folder is kept between runs, and is not the one that builds this suite.
fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("registry")
}

fn in_package(command: &mut Command) -> &mut Command {
    command.current_dir(suite_folder().join("registry")).env("CARGO_TARGET_DIR", target_folder())
}

fn build(options: &[&str], file: &str) -> PathBuf {
    let (output, mut command) = (scratch().join(file), passmode());
    in_package(&mut command).args(["cargo", "build", "--locked"]).args(options);
    succeeds(command.arg("-o").arg(&output));
    output
}

fn oracle() -> &'static Path {
    BUILDS.oracle.get(|| {
        let mut cargo = Command::new(env!("CARGO"));
        in_package(&mut cargo).env("RUSTC", prefix().join("bin/rustc"));
        succeeds(cargo.args(["rustc", "--locked", "--release", "--crate-type=cdylib"]));
        target_folder().join("release/libregistry.so")
    })
}

/// `cpu` is an index into [`CPUS`].
fn ptx(cpu: usize) -> &'static Path {
    let name = CPUS[cpu];
    let options = ["--target", "nvptx64", "--cpu", name, "--emit", "asm"];
    BUILDS.ptx[cpu].get(|| build(&options, &format!("registry-{name}.ptx")))
}

fn compare_on_the_host(program: &str) {
    let options = ["--target", "host", "--emit", "obj"];
    let host = BUILDS.host.get(|| link(&[build(&options, "registry-host.o")]));
    let (expected, found) = (run(oracle(), program), run(host, program));
    found.assert_reports(&expected.records, "the host");
    assert_eq!([found.signal, expected.signal], [None, None]);
}

fn compare_as_ptx(program: &str) {
    let expected = run(oracle(), program);
    for cpu in 0..CPUS.len() {
        simulated::compare(ptx(cpu), program, &expected);
    }
}

/// The crates' own code for these has no such instruction.
fn libm_and_half_become_instructions() {
    let ptx = fs::read_to_string(ptx(0)).unwrap();
    for instruction in ["sqrt.rn.f32", "fma.rn.f64", "cvt.rn.f16.f32", "add.rn.f16", "setp.lt.f16"]
    {
        assert!(ptx.contains(instruction), "{instruction}");
    }
    assert!(!ptx.contains(".approx"), "under `strict`, libdevice must not replace `libm`");
}

pub fn tests() -> Vec<Trial> {
    let text = fs::read_to_string(suite_folder().join("registry/src/programs.rs")).unwrap();
    let mut tests = vec![test_with_ptxas("registry::ptxas_accepts_it", || assemble(ptx(0)))];
    tests.push(test(
        "registry::libm_and_half_become_instructions",
        libm_and_half_become_instructions,
    ));
    for program in programs_in(&text) {
        for (place, compare) in [("host", compare_on_the_host as fn(&str)), ("ptx", compare_as_ptx)]
        {
            let program = program.clone();
            tests.push(test(format!("registry::{program}::{place}"), move || compare(&program)));
        }
    }
    tests
}
