//! rustc's own NVPTX target.
//!
//! That target ends in a linker that joins the crate's bitcode with all of `core`'s, and runs `opt`
//! and `llc`. The toolchain has neither it nor that bitcode. So this makes each panic a trap on the
//! spot, which leaves nothing to link and gives rustc its best code, and runs the same two programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::CPU;
use crate::{llvm_tool, prefix, repository, rust_source, rustc, succeeds};

const TRIPLE: &str = "nvptx64-nvidia-cuda";

pub struct RustcNvptx {
    /// Holds all the files that are written.
    folder: PathBuf,
    sysroot: PathBuf,
    cpu: String,
}

fn backend_sysroot() -> PathBuf {
    prefix().join("lib/passmode/sysroot")
}

impl RustcNvptx {
    /// On the backend's `core`. That is only MIR, so rustc translates what a panic calls each time.
    pub fn new(folder: &Path, cpu: &str) -> RustcNvptx {
        RustcNvptx { folder: folder.into(), sysroot: backend_sysroot(), cpu: cpu.into() }
            .with_device_library()
    }

    /// On a `core` that rustc takes to be compiled already, as an installed one is. Building that
    /// takes a minute, and only compile times need it.
    pub fn with_installed_core(folder: &Path) -> RustcNvptx {
        let this = RustcNvptx { folder: folder.into(), sysroot: folder.into(), cpu: CPU.into() };
        let (libraries, builtins) = (format!("lib/rustlib/{TRIPLE}/lib"), folder.join("stub.rs"));
        fs::write(&builtins, "#![feature(compiler_builtins)] #![compiler_builtins] #![no_std]")
            .unwrap();
        let core = rust_source().join("library/core/src/lib.rs");
        for (name, root) in [("core", core), ("compiler_builtins", builtins)] {
            let mut rustc = this.for_nvptx(&root);
            rustc.args(["--crate-name", name, "--out-dir", &libraries, "--cap-lints=allow"]);
            succeeds(rustc.args(["-Zforce-unstable-if-unmarked", "-Zno-codegen"]));
        }
        let root = repository().join("compiler-crates/passmode-protocol/src/lib.rs");
        let mut rustc = this.for_nvptx(&root);
        rustc.args(["--crate-name=passmode_protocol", "--out-dir", &libraries]);
        succeeds(rustc.args(["-Zalways-encode-mir", "--emit=metadata"]));
        this.with_device_library()
    }

    fn for_nvptx(&self, source: &Path) -> Command {
        let mut rustc = rustc();
        rustc.arg(source).args(["--crate-type=lib", "--edition=2024", "-Copt-level=3"]);
        rustc.args(["--target", TRIPLE, &format!("-Ctarget-cpu={}", self.cpu)]);
        rustc.arg("-L").arg(backend_sysroot().join("with-std"));
        rustc.arg("--sysroot").arg(&self.sysroot).current_dir(&self.folder);
        rustc
    }

    fn with_device_library(self) -> RustcNvptx {
        let root = repository().join("compiler-crates/passmode-device/src/lib.rs");
        let mut rustc = self.for_nvptx(&root);
        rustc.args(["--crate-name=passmode_device", "--extern=passmode_device_macros"]);
        succeeds(rustc.args(["-Zalways-encode-mir", "--emit=metadata=libpassmode_device.rmeta"]));
        self
    }

    /// The compiler by itself, still without an `--emit`.
    pub fn rustc(&self, source: &Path) -> Command {
        let mut rustc = self.for_nvptx(source);
        rustc.arg("--extern=passmode_device=libpassmode_device.rmeta");
        rustc
    }

    pub fn ptx(&self, source: &Path) -> String {
        let ir = succeeds(self.rustc(source).arg("--emit=llvm-ir=-"));
        fs::write(self.folder.join("linked.ll"), with_traps(&ir)).unwrap();
        let run = |program, args: &[&str]| {
            succeeds(llvm_tool(program).args(args).current_dir(&self.folder))
        };
        run("opt", &["-passes=default<O3>", "linked.ll", "-o", "optimized.bc"]);
        run("llc", &[&format!("-mcpu={}", self.cpu), "optimized.bc", "-o", "-"])
    }
}

/// In a kernel, only a panic is a call that does not return.
fn with_traps(ir: &str) -> String {
    let mut lines: Vec<_> = ir.lines().collect();
    for next in 1..lines.len() {
        if lines[next].trim() == "unreachable" && lines[next - 1].contains(" call ") {
            lines[next - 1] = "  call void @llvm.trap()";
        }
    }
    lines.join("\n")
}
