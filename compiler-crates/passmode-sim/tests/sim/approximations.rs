//! Where the ISA is loose, the simulator must keep within it and still not give the convenient result.

use std::f64::consts::PI;
use std::ops::Range;

use fastrand::Rng;

use crate::form::Form;
use crate::table::expand;
use crate::types::{Format, mask};

/// The most by which the ISA lets a result be wrong. The first two are powers of two.
#[derive(Clone, Copy)]
enum Bound {
    Absolute(f64),
    Relative(f64),
    Ulps(f64),
}

use Bound::{Absolute, Relative, Ulps};

fn ulp(format: Format, value: f64) -> f64 {
    let below = format.encode(value.abs());
    format.decode(below + 1) - format.decode(below)
}

/// Asserts that a thousand results keep within `bound`, and returns how many of them are not
/// the nearest to the truth.
#[track_caller]
fn count_off<const N: usize>(
    name: &str,
    input: impl Fn(&mut Rng) -> f64,
    bound: Bound,
    truth: impl Fn([f64; N]) -> f64,
) -> usize {
    let form = Form::new(name, N, 1);
    let format = form.inputs[0].format();
    let mut rng = Rng::with_seed(1);
    let rows: Vec<Vec<u64>> =
        (0..1000).map(|_| (0..N).map(|_| format.encode(input(&mut rng))).collect()).collect();
    let mut off = 0;
    for (row, result) in rows.iter().zip(form.apply(&rows)) {
        let inputs = std::array::from_fn(|index| format.decode(row[index]));
        let (truth, result) = (truth(inputs), format.decode(result));
        let allowed = match bound {
            Absolute(power) => power.exp2(),
            Relative(power) => power.exp2() * truth.abs(),
            Ulps(count) => count * ulp(format, truth),
        };
        let error = (result - truth).abs();
        assert!(error <= allowed, "{name} of {inputs:?} gave {result:e}, and not {truth:e}");
        off += usize::from(error > ulp(format, truth) / 2.0);
    }
    off
}

#[track_caller]
fn approximates<const N: usize>(
    forms: &str,
    input: impl Fn(&mut Rng) -> f64,
    bound: Bound,
    truth: impl Fn([f64; N]) -> f64,
) {
    for name in expand(forms) {
        let off = count_off(&name, &input, bound, &truth);
        assert!(off >= 250, "{name} is rounded correctly in all but {off} of 1000 cases");
    }
}

fn within(range: Range<f64>) -> impl Fn(&mut Rng) -> f64 {
    move |rng| range.start + rng.f64() * (range.end - range.start)
}

fn two_to_the(range: Range<f64>) -> impl Fn(&mut Rng) -> f64 {
    let exponent = within(range);
    move |rng| exponent(rng).exp2()
}

#[test]
fn single_precision_is_off_within_its_bounds() {
    let any = || two_to_the(-60.0..60.0);
    approximates("div.{approx,full}{,.ftz}.f32", any(), Ulps(2.0), |[a, b]| a / b);
    approximates("rcp.approx{,.ftz}.f32", any(), Ulps(1.0), |[a]| 1.0 / a);
    approximates("sqrt.approx{,.ftz}.f32", any(), Relative(-23.0), |[a]| a.sqrt());
    approximates("rsqrt.approx{,.ftz}.f32", any(), Relative(-22.9), |[a]| 1.0 / a.sqrt());
    approximates("lg2.approx{,.ftz}.f32", within(0.5..2.0), Absolute(-22.0), |[a]| a.log2());
    approximates("lg2.approx.f32", two_to_the(1.0..127.0), Relative(-22.0), |[a]| a.log2());
    approximates("lg2.approx.f32", two_to_the(-149.0..-1.0), Relative(-22.0), |[a]| a.log2());
    approximates("ex2.approx{,.ftz}.f32", within(-125.0..127.0), Ulps(2.5), |[a]| a.exp2());
    approximates("tanh.approx.f32", within(-5.0..5.0), Relative(-11.0), |[a]| a.tanh());
    for (turns, bound) in [(2.0 * PI, Absolute(-20.5)), (100.0 * PI, Absolute(-14.7))] {
        approximates("sin.approx{,.ftz}.f32", within(-turns..turns), bound, |[a]| a.sin());
        approximates("cos.approx{,.ftz}.f32", within(-turns..turns), bound, |[a]| a.cos());
    }
}

#[test]
fn subnormals_keep_within_the_bounds() {
    count_off("ex2.approx.f32", within(-149.0..-126.0), Ulps(2.5), |[a]| a.exp2());
    count_off("rcp.approx.f32", two_to_the(126.0..127.9), Ulps(1.0), |[a]| 1.0 / a);
    count_off("div.full.f32", two_to_the(120.0..127.9), Ulps(2.0), |[a, b]| a / b);
    let subnormal = || two_to_the(-149.0..-126.0);
    count_off("sqrt.approx.f32", subnormal(), Relative(-23.0), |[a]| a.sqrt());
    count_off("rsqrt.approx.f32", subnormal(), Relative(-22.9), |[a]| 1.0 / a.sqrt());
}

/// These bounds leave too little room to be off often.
#[test]
fn half_precision_keeps_within_its_bounds() {
    count_off("ex2.approx.f16", within(-13.0..15.0), Relative(-9.9), |[a]| a.exp2());
    count_off("ex2.approx.ftz.bf16", within(-100.0..100.0), Relative(-7.0), |[a]| a.exp2());
    count_off("tanh.approx.f16", within(-5.0..5.0), Absolute(-10.987), |[a]| a.tanh());
    count_off("tanh.approx.bf16", within(-5.0..5.0), Absolute(-8.0), |[a]| a.tanh());
}

#[test]
fn gross_double_precision_has_an_upper_word_alone() {
    let any = || two_to_the(-900.0..900.0);
    approximates("rcp.approx.ftz.f64", any(), Relative(-18.0), |[a]| 1.0 / a);
    approximates("rsqrt.approx.ftz.f64", any(), Relative(-18.0), |[a]| 1.0 / a.sqrt());
    for name in expand("{rcp,rsqrt}.approx.ftz.f64") {
        let form = Form::new(&name, 1, 1);
        form.assert_on(&form.sample(300), |_, result| result & mask(32) == 0);
    }
}

/// A program must not come to rely on the host's NaN, on a payload, or on the sign of a NaN.
#[test]
fn an_unspecified_nan_is_not_the_convenient_one() {
    let forms = [
        ("{add,sub,mul,div.rn,min,max}.f32", 2),
        ("{add,mul}.{f16,bf16}", 2),
        ("fma.rn.{f16,bf16,f32}", 3),
        ("{abs,neg}.{f16,bf16,f32}", 1),
        ("{sqrt.rn,rcp.rn,cvt.rni.f32}.f32", 1),
    ];
    for (forms, inputs) in forms {
        for name in expand(forms) {
            let form = Form::new(&name, inputs, 1);
            let format = form.inputs[0].format();
            let quiet = format.infinity() | 1 << (format.fraction - 1);
            let nans = [quiet, quiet | 5, quiet | 5 | format.sign()];
            form.assert_on(&nans.map(|nan| vec![nan; inputs]), |row, result| {
                let convenient = [quiet, format.magnitude(row[0])];
                format.is_nan(result) && !convenient.contains(&format.magnitude(result))
            });
        }
    }
}

#[test]
fn double_precision_keeps_a_payload() {
    let (nan, one) = (0x7ff8_0000_0000_1234, 1f64.to_bits());
    for name in expand("{add,mul,div}.{rn,rz}.f64") {
        let rows = [vec![nan, one], vec![one, nan]];
        Form::new(&name, 2, 1).assert_on(&rows, |_, bits| Format::F64.magnitude(bits) == nan);
    }
}
