//! AMDGPU's guards. Nothing here runs AMD's code, so each kernel's assembly is searched for a
//! symptom of the bug: it must be there without the guard, and gone with it.

use passmode_tests::{repository, succeeds};

use self::Symptom::{Has, Lacks};
use crate::{build, input};

#[derive(Clone, Copy, Debug)]
enum Symptom {
    Has(&'static str),
    Lacks(&'static str),
}

impl Symptom {
    fn is_in(self, code: &str) -> bool {
        match self {
            Has(text) => code.contains(text),
            Lacks(text) => !code.contains(text),
        }
    }
}

/// The code of one kernel.
fn code<'a>(assembly: &'a str, kernel: &str) -> &'a str {
    let (_, rest) = assembly.split_once(&format!("\n{kernel}:")).expect("the kernel exists");
    rest.split_once(".Lfunc_end").expect("a function ends").0
}

/// `cpus` are as for `--cpu`, with `/` and an optimization level if that is not the default.
#[track_caller]
fn check(guard: &str, cpus: &[&str], symptoms: &[(&str, Symptom)]) {
    let source = input(&format!("cases/amdgpu/{}.rs", guard.replace('-', "_")));
    for setting in cpus {
        let (cpu, level) = setting.split_once('/').unwrap_or((setting, "3"));
        let level = ["--".into(), format!("-Copt-level={level}")];
        let guarded = succeeds(build(&source, cpu).args(&level));
        let unguarded = succeeds(build(&source, cpu).args(["--without-guard", guard]).args(&level));
        for &(kernel, symptom) in symptoms {
            let [guarded, unguarded] = [&guarded, &unguarded].map(|it| code(it, kernel));
            assert!(!symptom.is_in(guarded), "{kernel} for {setting}: {symptom:?}\n{guarded}");
            assert!(symptom.is_in(unguarded), "{kernel} for {setting} needs no guard\n{unguarded}");
        }
    }
}

#[test]
fn a_narrow_division_is_exact() {
    // The scales of the reciprocals with which 32 and 64 bits are divided.
    let [not_in_32_bits, not_in_64_bits] = [Lacks("0x4f7ffffe"), Lacks("0x5f7ffffc")];
    let symptoms = [
        ("quotient", not_in_32_bits),
        ("remainder", not_in_32_bits),
        ("shared", not_in_32_bits),
        // 128 needs a quotient of more than 8 bits.
        ("from_i8", Lacks(", 0, 16\n")),
        ("from_i16", not_in_32_bits),
        ("from_i32", not_in_64_bits),
    ];
    check("narrow-division", &["gfx803", "gfx942", "gfx1100"], &symptoms);
    check("narrow-division", &["gfx942/z"], &[("by_three", not_in_32_bits)]);
}

#[test]
fn a_wide_product_keeps_the_masks_of_its_factors() {
    check("wide-mul24", &["gfx942", "gfx1200"], &[("accumulate", Lacks("0xffffff,"))]);
}

#[test]
fn no_dot_product_swallows_another_operation() {
    let symptoms = ["rounded", "mixed", "signed"].map(|kernel| (kernel, Has("v_dot4")));
    check("dot4", &["gfx906", "gfx942", "gfx1100"], &symptoms);
}

#[test]
fn no_byte_operand_is_extended_too_far() {
    check("sdwa", &["gfx803", "gfx942"], &[("high_byte", Has("sext("))]);
}

#[test]
fn no_truth_table_is_made_up() {
    let symptom = Has("bitop3:0xf6");
    check("bitop3", &["gfx950", "gfx1250"], &[("word", symptom), ("half", symptom)]);
}

#[test]
fn an_instruction_that_is_turned_off_can_still_be_asked_for() {
    let assembly = succeeds(&mut build(&input("cases/amdgpu/explicit_instructions.rs"), "gfx950"));
    for (kernel, instruction) in [("dot4", "v_dot4"), ("bitop3", "v_bitop3")] {
        let code = code(&assembly, kernel);
        assert_eq!(code.matches(instruction).count(), 1, "{code}");
    }
}

#[test]
fn a_selection_tests_its_own_condition() {
    let symptoms = ["floats", "wide"].map(|kernel| (kernel, Lacks(", exec\n")));
    check("shared-condition", &["gfx90a", "gfx942"], &symptoms);
}

#[test]
fn no_address_is_computed_between_a_comparison_and_its_choice() {
    let source = input("cases/amdgpu/stack_choice.rs");
    for cpu in ["gfx90a", "gfx942"] {
        for flags in [&[][..], &["--without-guard", "stack-choice"]] {
            let assembly = succeeds(build(&source, cpu).args(flags));
            let (_, rest) = code(&assembly, "choose").split_once("s_cmp_eq_u32").unwrap();
            let (between, _) = rest.split_once("s_cselect_b32").unwrap();
            // `s_addc_u32` is part of a sequence that restores the flag.
            let is_overwritten = between.contains("s_add_i32") || between.contains("s_lshr_b32");
            assert_eq!(is_overwritten, !flags.is_empty(), "{cpu} {flags:?}:{between}");
        }
    }
}

#[test]
fn the_fraction_of_infinity_is_limited() {
    check("fraction-of-infinity", &["gfx942"], &[("fraction", Has("v_fract"))]);
}

#[test]
fn packed_bytes_have_zeros_above_them() {
    check("packed-shifts", &["gfx950", "gfx1250"], &[("pair", Has("v_ashr_pk"))]);
}

#[test]
fn a_carry_out_counts_only_its_own_addition() {
    let symptom = Lacks(", vcc, 0, v");
    check("carry-out", &["gfx942", "gfx950/1"], &[("carried", symptom), ("product", symptom)]);
}

#[test]
fn a_carry_stays_in_one_kind_of_register() {
    let symptoms = [("sum", Has("s_addc_u32")), ("difference", Has("s_subb_u32"))];
    check("scalar-carry", &["gfx942"], &symptoms);
}

#[test]
fn idle_threads_set_no_carry() {
    check("idle-lanes", &["gfx942"], &[("differ", Has("s_addc_u32"))]);
}

#[test]
fn whole_words_are_copied() {
    check("true16", &["gfx1100/0"], &[("swapped", Has("v_mov_b16"))]);
}

#[test]
fn packed_sign_bytes_come_from_a_signed_shift() {
    let symptoms = ["shifted", "widened", "merged"].map(|kernel| (kernel, Lacks("v_ashrrev_i32")));
    check("sign-bytes", &["gfx803", "gfx942", "gfx1200"], &symptoms);
}

#[test]
fn or_with_all_ones_gives_all_ones() {
    check("or-all-ones", &["gfx942"], &[("word", Lacks("v_mov_b32_e32 v1, -1"))]);
}

#[test]
fn a_narrowed_product_keeps_its_sign() {
    let symptoms = ["product", "negated"].map(|kernel| (kernel, Has("v_fma_mix")));
    check("narrowed-product", &["gfx942", "gfx1100"], &symptoms);
}

#[test]
fn a_copied_sign_is_that_of_the_narrowed_number() {
    check("narrowed-sign", &["gfx942"], &[("pair", Lacks("0x8000"))]);
}

#[test]
fn zero_minus_zero_is_positive() {
    check("zero-minus", &["gfx942", "gfx1100"], &[("single", Lacks("v_sub_f32"))]);
}

#[test]
fn a_packed_zero_keeps_its_sign() {
    check("negative-zero-half", &["gfx942"], &[("pair", Lacks("0x8000"))]);
}

#[test]
fn a_nan_does_not_replace_a_constant() {
    // Only a constant in a vector register can be selected here.
    let symptoms = [("single", Lacks("v2, 0x40f00000")), ("double", Lacks("v2, 0x401e0000"))];
    check("select-of-nan", &["gfx942"], &symptoms);
}

#[test]
fn a_median_is_negated_afterwards() {
    check("negated-median", &["gfx942"], &[("limited", Has("-2.0, -4.0"))]);
}

#[test]
fn negating_a_vector_is_no_arithmetic() {
    check("vector-negation", &["gfx90a", "gfx942"], &[("pair", Has("v_pk_add_f32"))]);
}

#[test]
fn copying_a_lane_is_no_arithmetic() {
    check("copied-lanes", &["gfx942"], &[("scaled", Has("v_pk_mul_f32"))]);
}

#[test]
fn adding_a_constant_saturates() {
    let symptoms = ["sum", "difference"].map(|kernel| (kernel, Lacks(" clamp")));
    check("lost-saturation", &["gfx803"], &symptoms);
}

#[test]
fn zero_has_64_zeros() {
    check("zeros-of-zero", &["gfx803"], &[("trailing", Lacks("v_cmp_ne_u64"))]);
}

#[test]
fn the_examples_and_benchmarks_pay_little() {
    let source = repository().join("benchmarks/kernels/lib.rs");
    let guarded = instructions(&succeeds(&mut build(&source, "gfx942")));
    let unguarded =
        instructions(&succeeds(build(&source, "gfx942").args(["--without-guard", "all"])));
    println!("{guarded} instructions with the guards, and {unguarded} without");
    assert!(unguarded > 0 && guarded * 100 <= unguarded * 102, "{guarded} against {unguarded}");
}

fn instructions(assembly: &str) -> usize {
    let is_instruction = |line: &str| line.starts_with(|it: char| it.is_ascii_lowercase());
    assembly.lines().filter_map(|it| it.strip_prefix('\t')).filter(|it| is_instruction(it)).count()
}
