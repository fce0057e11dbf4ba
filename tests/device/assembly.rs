//! What the library compiles to.

use std::fs;

use passmode_tests::{filecheck, nvidia_tool, succeeds};

use crate::{build, kernels};

fn file_check(target: &str, prefix: &str) {
    let (source, assembly) = (kernels("library.rs"), tempfile::NamedTempFile::new().unwrap());
    // libdevice builds on the approximations, and corrects them.
    let flags = format!("--target {target} --libdevice forbid");
    fs::write(&assembly, succeeds(&mut build(&source, &flags))).unwrap();
    let mut check = filecheck();
    check.arg(source).arg("--input-file").arg(assembly.path());
    succeeds(check.args(["--check-prefix", prefix]));
}

#[test]
fn on_nvptx() {
    file_check("nvptx64", "PTX");
}

#[test]
fn on_amdgpu() {
    file_check("amdgcn", "GCN");
}

#[test]
fn ptxas_accepts_all_of_it() {
    if nvidia_tool("ptxas").is_some() {
        succeeds(&mut build(&kernels("library.rs"), "--emit obj -o /dev/null"));
    }
}

#[test]
fn all_of_it_links_for_amd_with_either_warp_size() {
    for cpu in ["gfx90a", "gfx1100"] {
        let flags = format!("--target amdgcn --cpu {cpu} --emit obj -o /dev/null");
        succeeds(&mut build(&kernels("library.rs"), &flags));
    }
}

/// How many lines of a kernel of `convergent.rs` hold `wanted`.
#[track_caller]
fn count(code: &str, kernel: &str, wanted: &str) -> usize {
    let is_start = |line: &str| {
        let is_head = line.starts_with("define") || line.contains(".entry");
        is_head && line.contains(&format!("{kernel}(")) || line.starts_with(&format!("{kernel}:"))
    };
    let body = code.lines().skip_while(|line| !is_start(line));
    let body = body.take_while(|line| *line != "}" && !line.starts_with(".Lfunc_end"));
    body.filter(|line| line.contains(wanted)).count()
}

fn convergent(flags: &str) -> String {
    succeeds(&mut build(&kernels("convergent.rs"), flags))
}

#[test]
fn mir_jump_threading_copies_no_meeting() {
    for target in ["nvptx64", "amdgcn"] {
        let ir = convergent(&format!("--target {target} --emit llvm-ir -- -Zmir-opt-level=4"));
        assert_eq!(count(&ir, "helped", "in_a_helper"), 1, "{ir}");
        assert_eq!(count(&ir, "direct", "barrier"), 1, "{ir}");
    }
    // Where the pass runs, it does copy the call: the source is able to show the fault.
    let mut forced = build(&kernels("convergent.rs"), "--emit llvm-ir");
    let ir =
        succeeds(forced.args(["--", "-Zmir-opt-level=4", "-Zmir-enable-passes=+JumpThreading"]));
    assert_eq!(count(&ir, "helped", "in_a_helper"), 2, "{ir}");
}

#[test]
fn llvm_copies_no_meeting() {
    let (ptx, gcn) = (convergent("--target nvptx64"), convergent("--target amdgcn"));
    for (kernel, on_nvptx, on_amdgpu) in [
        ("direct", "bar.sync", "s_barrier"),
        ("helped", "call.uni", "s_swappc"),
        ("shuffled", "shfl.sync", "ds_bpermute"),
        ("voted", "vote.sync", "v_cmp_lt_u32"),
    ] {
        assert_eq!(count(&ptx, kernel, on_nvptx), 1, "{kernel}\n{ptx}");
        assert_eq!(count(&gcn, kernel, on_amdgpu), 1, "{kernel}\n{gcn}");
    }
}
