//! Each guard against a bug of LLVM gives the right code, and is still needed.

#![feature(f16, portable_simd, ptr_mask)]

mod amdgpu;
mod both_gpus;
mod cost;
mod parameters;
mod ptxas;
mod results;
mod table;

use std::path::{Path, PathBuf};
use std::process::Command;

use passmode_tests::{passmode, repository};

/// A file of this suite.
fn input(name: &str) -> PathBuf {
    repository().join("tests/guards").join(name)
}

/// `passmode build` for a GPU that is named as by `--cpu`. It prints the assembly.
fn build(source: &Path, cpu: &str) -> Command {
    let target = if cpu.starts_with("gfx") { "amdgcn" } else { "nvptx64" };
    let mut build = passmode();
    build.arg("build").arg(source).args(["--target", target, "--cpu", cpu]);
    build
}

/// The command that builds the cases of a guard.
fn build_cases(guard: &str, cpu: &str) -> Command {
    let mut build = build(&input("cases/device.rs"), cpu);
    build.env("CASES", format!("{}.rs", guard.replace('-', "_")));
    build
}
