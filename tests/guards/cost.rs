//! Code that cannot meet a bug does not pay for its guard.

use std::path::Path;

use passmode_tests::{repository, succeeds};

use crate::{build, build_cases, input};

#[track_caller]
fn assert_is_untouched(source: &Path) -> String {
    let guarded = succeeds(&mut build(source, "sm_90"));
    let unguarded = succeeds(build(source, "sm_90").args(["--without-guard", "all"]));
    for (guarded, unguarded) in
        guarded.split_inclusive("\n}\n").zip(unguarded.split_inclusive("\n}\n"))
    {
        assert!(guarded == unguarded, "with guards:\n{guarded}\nwithout:\n{unguarded}");
    }
    guarded
}

#[test]
fn the_examples_and_benchmarks_have_the_same_ptx() {
    assert_is_untouched(&repository().join("benchmarks/kernels/lib.rs"));
}

#[test]
fn an_optional_reference_to_shared_memory_is_still_read_from_there() {
    let ptx = succeeds(&mut build_cases("constant-pointers", "sm_90"));
    let (_, rest) = ptx.split_once(".entry first_element(").unwrap();
    let (kernel, _) = rest.split_once("\n}\n").unwrap();
    assert!(kernel.contains("ld.shared") && !kernel.contains("\tld.b"), "{kernel}");
}

#[test]
fn the_neighbours_of_each_bug_have_the_same_ptx() {
    let ptx = assert_is_untouched(&input("cases/harmless.rs"));
    for instruction in [
        "neg.f32",
        "abs.f32",
        "neg.f64",
        "abs.f16",
        "max.f32",
        "mul.wide.s32",
        "ld.shared",
        "switch_$_table",
    ] {
        assert!(ptx.contains(instruction), "no {instruction} in:\n{ptx}");
    }
}
