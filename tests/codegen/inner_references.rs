//! What `cases/inner_references.rs` cannot show: many references, and another driver.

use std::fs;
use std::process::Command;

use passmode_tests::{llvm_tool, prefix, repository, succeeds};

use crate::{build, folder_with};

const COPY: &str = "#![no_std] #![feature(abi_gpu_kernel)]
#[repr(C, align(16))]
pub struct V(f32, f32, f32, f32);
fn copy(from: &V, to: &mut V) { to.0 = from.0; to.1 = from.1; to.2 = from.2; to.3 = from.3; }
";

#[test]
fn a_driver_outside_the_workspace_can_annotate_inner_references() {
    let kernel = r#"#[unsafe(no_mangle)]
        pub extern "gpu-kernel" fn k(job: (&V, &mut V, *mut f32)) { copy(job.0, job.1) }"#;
    let folder = folder_with("k.rs", &format!("{COPY}{kernel}"));
    let mut driver = Command::new(repository().join("x"));
    driver.args(["cargo", "run", "--quiet", "--manifest-path"]);
    driver.arg(repository().join("tests/codegen/outside/Cargo.toml"));
    driver.arg("--").arg(llvm_tool("opt").get_program()).arg(folder.path().join("k.rs"));
    driver.args(["--crate-type=lib", "--edition=2024", "-Copt-level=3", "-Cpanic=abort"]);
    driver.arg("--target=nvptx64-nvidia-cuda");
    let ir = succeeds(driver.arg("--sysroot").arg(prefix().join("lib/passmode/sysroot")));
    assert!(ir.contains("!invariant.load") && ir.contains("!dereferenceable"), "{ir}");

    fs::write(folder.path().join("k.ll"), ir).unwrap();
    let passes = ["-passes=default<O3>", "k.ll", "-o", "k.bc"];
    succeeds(llvm_tool("opt").args(passes).current_dir(&folder));
    let ptx =
        succeeds(llvm_tool("llc").args(["-mcpu=sm_80", "k.bc", "-o", "-"]).current_dir(&folder));
    assert!(ptx.contains("ld.global.nc.v4.b32") && ptx.contains("st.global.v4.b32"), "{ptx}");
}

#[test]
fn any_two_of_many_references_are_apart_and_no_access_lists_them_all() {
    const COUNT: usize = 2000;
    // Their numbers differ in one hexadecimal digit only, or in all three.
    let pairs = [(0x000, 0x001), (0x102, 0x112), (0x223, 0x323), (0x456, 0x7cf)];
    let copies = pairs.map(|(from, to)| {
        let field = |n| format!("all[{to}].{n} = all[{from}].{n};");
        (0..4).map(field).collect::<String>()
    });
    let kernel = format!(
        r#"#[unsafe(no_mangle)] pub extern "gpu-kernel" fn k(all: [&mut V; {COUNT}]) {{ {} }}"#,
        copies.concat()
    );
    let folder = folder_with("k.rs", &format!("{COPY}{kernel}"));
    succeeds(&mut build(&folder, &["k.rs", "--emit", "asm,optimized-llvm-ir"]));
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (ptx, ir) = (read("k.ptx"), read("k.opt.ll"));
    assert_eq!(ptx.matches("ld.global.v4.b32").count(), pairs.len(), "{ptx}");
    assert_eq!(ptx.matches("st.global.v4.b32").count(), pairs.len(), "{ptx}");
    assert!(ir.lines().all(|line| line.matches('!').count() < 64), "{ir}");
}
