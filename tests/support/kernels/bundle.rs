//! The modules and manifests of a bundle.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use passmode_bench::Variant;
use passmode_manifest::{Manifest, Target};

use super::{CPU, RustcNvptx, cuda_tool, parameters};
use crate::{passmode, repository, succeeds};

fn source(name: &str) -> PathBuf {
    repository().join("benchmarks/kernels").join(name)
}

pub fn manifest(bundle: &Path, variant: Variant, target: Target) -> Manifest {
    Manifest::from_json(fs::read(variant.manifest(bundle, target)).unwrap()).unwrap()
}

fn build_ours(bundle: &Path, target: Target, flags: &[&str]) {
    fs::create_dir_all(bundle.join(target.to_string())).unwrap();
    for (variant, attributes) in [(Variant::Passmode, "rustc"), (Variant::NoAttrs, "none")] {
        let mut passmode = passmode();
        passmode.arg("build").arg(source("lib.rs")).args(["--target", &target.to_string()]);
        passmode.args(["--emit=module,manifest", "--param-attrs", attributes]).args(flags);
        succeeds(passmode.arg("-o").arg(variant.manifest(bundle, target)));
    }
}

/// The PTX and the manifests of passmode's two variants.
pub fn write_our_ptx(bundle: &Path, cpu: &str) {
    build_ours(bundle, Target::Nvptx64, &["--cpu", cpu]);
}

/// Every variant's PTX and its manifest.
pub fn write_ptx(bundle: &Path, cpu: &str, cuda: &Path) {
    write_our_ptx(bundle, cpu);
    let (target, scratch) = (Target::Nvptx64, tempfile::tempdir().unwrap());
    let rustc = RustcNvptx::new(scratch.path(), cpu).ptx(&source("lib.rs"));
    // Rust never contracts `a * b + c`, and the twins say `fmaf` wherever it says `mul_add`.
    let flags = ["-arch", cpu, "-fmad=false", "-ptx", "-o", "-"];
    let nvcc = succeeds(cuda_tool(cuda, "nvcc").args(flags).arg(source("twins.cu")));
    let ours = manifest(bundle, Variant::Passmode, target);
    for (variant, ptx) in [(Variant::Rustc, rustc), (Variant::Nvcc, nvcc)] {
        let derived = parameters::derive(&ours, &ptx);
        fs::write(variant.manifest(bundle, target), derived.to_json()).unwrap();
        fs::write(variant.ptx(bundle), ptx).unwrap();
    }
}

/// The same, and the cubins that the toolkit's `ptxas` makes of them.
pub fn write_cubins(bundle: &Path, cuda: &Path) {
    write_ptx(bundle, CPU, cuda);
    for variant in Variant::ALL {
        let (ptx, cubin) = (variant.ptx(bundle), variant.module(bundle, Target::Nvptx64));
        succeeds(cuda_tool(cuda, "ptxas").args(["-arch", CPU]).arg(ptx).arg("-o").arg(cubin));
    }
}

/// The variants that the CPU device can run.
pub fn write_host_modules(bundle: &Path) {
    let target = Target::Host;
    build_ours(bundle, target, &[]);

    let (ours, scratch) =
        (manifest(bundle, Variant::Passmode, target), tempfile::tempdir().unwrap());
    let entries: String = ours.kernels.iter().map(|it| format!("ENTRY({})\n", it.name)).collect();
    fs::write(scratch.path().join("entries.cpp"), entries).unwrap();
    let mut cpp = Command::new("c++");
    cpp.args(["-std=c++20", "-O1", "-ffp-contract=off", "-shared", "-fPIC", "-Wl,-Bsymbolic"]);
    cpp.arg("-include").arg(source("twins_on_cpu.h")).arg("-include").arg(source("twins.cu"));
    cpp.arg(scratch.path().join("entries.cpp"));
    succeeds(cpp.arg("-o").arg(Variant::Nvcc.module(bundle, target)));
    fs::write(Variant::Nvcc.manifest(bundle, target), ours.to_json()).unwrap();
}
