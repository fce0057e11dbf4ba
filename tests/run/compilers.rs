//! The ways in which a source file is compiled.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use passmode_tests::{cuda, passmode, repository, rustc, succeeds};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Unoptimized,
    Optimized,
    /// With debug assertions and overflow checks.
    Checked,
}

impl Profile {
    pub fn flags(self) -> [&'static str; 2] {
        match self {
            Profile::Unoptimized => ["-Copt-level=0", "-Cdebug-assertions=off"],
            Profile::Optimized => ["-Copt-level=3", "-Cdebug-assertions=off"],
            Profile::Checked => ["-Copt-level=0", "-Cdebug-assertions=on"],
        }
    }
}

/// The GPUs for which PTX is made and run.
pub const CPUS: [&str; 2] = ["sm_80", "sm_90"];

pub fn suite_folder() -> PathBuf {
    repository().join("tests/run")
}

/// Outlasts the run, so that a failure can be looked into.
pub fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("run")
}

pub fn clear_scratch() {
    fs::create_dir_all(scratch()).unwrap();
    fs::remove_dir_all(scratch()).unwrap();
    fs::create_dir(scratch()).unwrap();
}

/// What several tests need. The first to ask makes it, and nobody tries again if that fails.
pub struct Shared<T>(OnceLock<Option<T>>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Shared(OnceLock::new())
    }
}

impl<T> Shared<T> {
    pub fn get(&self, make: impl FnOnce() -> T) -> &T {
        let made = self.0.get_or_init(|| catch_unwind(AssertUnwindSafe(make)).ok());
        made.as_ref().expect("the build failed; the first test that needed it says how")
    }
}

/// The root file of a crate, in a folder of its own.
pub struct Source(pub PathBuf);

impl Source {
    pub fn new(name: &str, text: &str) -> Source {
        let file = scratch().join(name).join(name).with_extension("rs");
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        Source(file)
    }

    pub fn build(&self, target: &str, kinds: &str, output: &Path, profile: Profile) -> Command {
        let mut command = passmode();
        command.arg("build").arg(&self.0).args(["--target", target, "--emit", kinds, "-o"]);
        command.arg(output).arg("--").args(profile.flags());
        command
    }

    /// Makes LLVM IR and one more kind, and gives the path of the IR. That other kind makes
    /// LLVM verify the module.
    pub fn compile(&self, target: &str, kind: &str, profile: Profile) -> PathBuf {
        let ir = self.0.with_file_name(format!("{target}-{profile:?}.ll"));
        succeeds(&mut self.build(target, &format!("llvm-ir,{kind}"), &ir, profile));
        ir
    }

    /// Gives the path of the PTX, beside which the LLVM IR lies.
    pub fn ptx(&self, cpu: &str, profile: Profile) -> PathBuf {
        let ptx = self.0.with_file_name(format!("{cpu}-{profile:?}.ptx"));
        let mut build = self.build("nvptx64", "llvm-ir,asm", &ptx, profile);
        succeeds(build.arg(format!("-Ctarget-cpu={cpu}")));
        ptx
    }

    /// What rustc makes of it.
    pub fn oracle(&self, profile: Profile, flags: &[&str], extension: &str) -> PathBuf {
        let output = self.0.with_file_name(format!("rustc-{profile:?}.{extension}"));
        let mut command = rustc();
        command.arg(&self.0).args(["--edition=2024", "-Cpanic=abort", "-Ccodegen-units=1"]);
        succeeds(command.args(profile.flags()).args(flags).arg("-o").arg(&output));
        output
    }
}

/// A shared library of objects that may need nothing but the C library and `-lm`.
pub fn link(objects: &[PathBuf]) -> PathBuf {
    let library = objects[0].with_extension("so");
    let mut cc = Command::new("cc");
    succeeds(cc.args(objects).args(["-shared", "-Wl,--no-undefined", "-lm", "-o"]).arg(&library));
    library
}

/// Without `-c`, ptxas refuses a symbol that the module does not define.
pub fn assemble(ptx: &Path) {
    let mut ptxas = Command::new(cuda().expect("the test is skipped").join("bin/ptxas"));
    succeeds(
        ptxas
            .args(["-arch=sm_80", "--Ofast-compile=max", "-o"])
            .arg(ptx.with_extension("cubin"))
            .arg(ptx),
    );
}
