//! AMDGPU's code for the cases that `results` runs for NVPTX, where the two share a bug.

use passmode_tests::succeeds;

use crate::build_cases;

const CPU: &str = "gfx942";

/// Asserts that the function whose name ends so has a line with all of `marks` only unguarded.
#[track_caller]
fn assert_only_unguarded(guard: &str, function: &str, marks: &[&str]) {
    for flags in [&[][..], &["--without-guard", guard]] {
        let assembly = succeeds(build_cases(guard, CPU).args(flags));
        let (_, rest) = assembly.split_once(&format!("{function}:")).unwrap();
        let (code, _) = rest.split_once(".Lfunc_end").unwrap();
        let is_marked = code.lines().any(|line| marks.iter().all(|mark| line.contains(mark)));
        assert_eq!(is_marked, !flags.is_empty(), "{flags:?}:{code}");
    }
}

#[test]
fn a_sum_that_may_wrap_stays_in_the_index() {
    assert_only_unguarded("wrapping-indices", "after_a_sum", &["_add_", ", 20"]);
}

#[test]
fn loads_with_different_strides_stay_apart() {
    assert_only_unguarded("mixed-strides", "element_and_row", &["_load_dwordx2"]);
}

#[test]
fn a_choice_between_zeros_is_no_minimum() {
    assert_only_unguarded("zero-selects", "doubles", &["v_min_f64", ", 0"]);
}

#[test]
fn a_pointer_that_is_a_number_stays_flat() {
    let is_moved = |flags: &[&str]| {
        let mut build = build_cases("constant-pointers", CPU);
        build.args(["--emit", "optimized-llvm-ir", "-o", "-"]).args(flags);
        succeeds(&mut build).contains("addrspacecast (ptr inttoptr")
    };
    let unguarded = ["--without-guard", "integer-pointers"];
    assert!(!is_moved(&[]) && is_moved(&unguarded));
    let crashed = build_cases("baseless-pointers", CPU).args(unguarded).output().unwrap();
    assert!(!crashed.status.success());
}
