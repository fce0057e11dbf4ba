//! Floating-point instructions on seeded inputs, against Rust's own and against exact arithmetic.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg};

use num_bigint::BigInt;

use crate::form::Form;
use crate::table::expand;
use crate::types::{Class, Format, Type, mask};

/// `significand * 2^exponent`, without any rounding.
#[derive(Clone)]
struct Exact {
    significand: BigInt,
    exponent: i32,
}

impl Exact {
    fn new(significand: impl Into<BigInt>, exponent: i32) -> Exact {
        Exact { significand: significand.into(), exponent }
    }

    fn of(ty: Type, bits: u64) -> Exact {
        let Class::Float(format) = ty.class else { return Exact::new(ty.integer(bits), 0) };
        let (significand, exponent) = format.parts(bits);
        Exact::new(significand, exponent)
    }

    fn in_units_of(&self, exponent: i32) -> BigInt {
        &self.significand << (self.exponent - exponent)
    }

    fn sign(&self) -> Ordering {
        self.significand.cmp(&BigInt::ZERO)
    }

    fn compare(&self, other: &Exact) -> Ordering {
        (self + &-other).sign()
    }
}

impl Add for &Exact {
    type Output = Exact;

    fn add(self, other: &Exact) -> Exact {
        let exponent = self.exponent.min(other.exponent);
        Exact::new(self.in_units_of(exponent) + other.in_units_of(exponent), exponent)
    }
}

impl Mul for &Exact {
    type Output = Exact;

    fn mul(self, other: &Exact) -> Exact {
        Exact::new(&self.significand * &other.significand, self.exponent + other.exponent)
    }
}

impl Neg for &Exact {
    type Output = Exact;

    fn neg(self) -> Exact {
        Exact::new(-&self.significand, self.exponent)
    }
}

/// Whether `bits` is what `mode` makes of a real number, which `compare` compares with another.
/// The tables check the signs of exact zeros.
fn is_rounded(ty: Type, mode: &str, bits: u64, compare: impl Fn(&Exact) -> Ordering) -> bool {
    let format = ty.format();
    let (magnitude, negative) = (format.magnitude(bits), bits & format.sign() != 0);
    match compare(&Exact::new(0, 0)) {
        Ordering::Equal => return magnitude == 0,
        sign if sign.is_lt() != negative || format.is_nan(bits) => return false,
        _ => {}
    }
    // How the number's magnitude compares with the mean of two magnitudes.
    let against = |low: u64, high: u64| {
        let mean = &(&Exact::of(ty, low) + &Exact::of(ty, high)) * &Exact::new(1, -1);
        if negative { compare(&-&mean).reverse() } else { compare(&mean) }
    };
    let (below, above) = (magnitude.saturating_sub(1), magnitude + 1);
    let infinite = magnitude == format.infinity();
    match (mode, negative) {
        ("rn", _) => {
            let tie = |order: Ordering| order.is_eq() && magnitude.is_multiple_of(2);
            let (low, high) = (against(below, magnitude), against(magnitude, above));
            (low.is_gt() || tie(low)) && (infinite || high.is_lt() || tie(high))
        }
        ("rp", false) | ("rm", true) => {
            against(below, below).is_gt() && (infinite || against(magnitude, magnitude).is_le())
        }
        _ => {
            let under_next = above == format.infinity() || against(above, above).is_lt();
            !infinite && against(magnitude, magnitude).is_ge() && under_next
        }
    }
}

/// Checks `forms` on the finite inputs that are `in_domain`. `compare` compares the exact result with a number.
#[track_caller]
fn rounds<const N: usize>(
    forms: &str,
    in_domain: impl Fn(&[Exact; N]) -> bool,
    compare: impl Fn(&[Exact; N], &Exact) -> Ordering,
) {
    for name in expand(&forms.replace("MODE", "{rn,rz,rm,rp}")) {
        let form = Form::new(&name, N, 1);
        let ty = form.inputs[0];
        let exact = |row: &[u64]| std::array::from_fn(|index| Exact::of(ty, row[index]));
        let finite = |&bits: &u64| match ty.class {
            Class::Float(format) => format.magnitude(bits) < format.infinity(),
            _ => true,
        };
        let mut rows = form.sample(if N == 1 { 300 } else { 1000 });
        rows.retain(|row| row.iter().all(finite) && in_domain(&exact(row)));
        let mode = name.split('.').nth(1).unwrap();
        form.assert_on(&rows, |row, result| {
            let inputs = exact(row);
            is_rounded(form.results[0], mode, result, |number| compare(&inputs, number))
        });
    }
}

fn compare_quotient(a: &Exact, b: &Exact, number: &Exact) -> Ordering {
    let order = a.compare(&(number * b));
    if b.sign().is_lt() { order.reverse() } else { order }
}

#[test]
fn sums_and_products_round_exactly() {
    for types in ["MODE.{f32,f64}", "rn.{f16,bf16}"] {
        rounds(&format!("add.{types}"), |_| true, |[a, b], x| (a + b).compare(x));
        rounds(&format!("sub.{types}"), |_| true, |[a, b], x| (a + &-b).compare(x));
        rounds(&format!("mul.{types}"), |_| true, |[a, b], x| (a * b).compare(x));
        rounds(&format!("fma.{types}"), |_| true, |[a, b, c], x| (&(a * b) + c).compare(x));
    }
}

#[test]
fn quotients_and_roots_round_exactly() {
    let one = Exact::new(1, 0);
    rounds("div.MODE.{f32,f64}", |[_, b]| b.sign().is_ne(), |[a, b], x| compare_quotient(a, b, x));
    rounds("rcp.MODE.{f32,f64}", |[a]| a.sign().is_ne(), |[a], x| compare_quotient(&one, a, x));
    rounds("sqrt.MODE.{f32,f64}", |[a]| a.sign().is_gt(), |[a], x| a.compare(&(x * x)));
}

#[test]
fn conversions_to_floats_round_exactly() {
    let narrowing = "cvt.MODE.{f32.f64,f16.f64,bf16.f64,f16.f32,bf16.f32}";
    for forms in [narrowing, "cvt.MODE.{f16,bf16,f32,f64}.{u,s}{16,32,64}"] {
        rounds(forms, |_| true, |[a], x| a.compare(x));
    }
}

#[test]
fn the_exact_oracle_accepts_one_result_alone() {
    let ty = Type::named("f32").unwrap();
    let (one, three) = (Exact::new(-1, 0), Exact::new(3, 0));
    for (mode, right) in [("rn", 0xab), ("rz", 0xaa), ("rm", 0xab), ("rp", 0xaa)] {
        for low_byte in 0xa8..0xae {
            let accepted =
                is_rounded(ty, mode, 0xbeaaaa00 | low_byte, |x| compare_quotient(&one, &three, x));
            assert_eq!(accepted, low_byte == right, "{mode} {low_byte:#x}");
        }
    }
}

fn same(format: Format, bits: u64, value: f64) -> bool {
    if value.is_nan() {
        format.is_nan(bits)
    } else {
        format.decode(bits).to_bits() == value.to_bits()
    }
}

#[track_caller]
fn agrees<const N: usize>(forms: &str, oracle: impl Fn([f64; N]) -> f64) {
    for name in expand(forms) {
        let form = Form::new(&name, N, 1);
        let format = form.inputs[0].format();
        form.assert_on(&form.sample(1000), |row, result| {
            let value = oracle(std::array::from_fn(|index| format.decode(row[index])));
            same(form.results[0].format(), result, value)
        });
    }
}

#[test]
fn nearest_agrees_with_rust_on_zeros_and_infinities_too() {
    agrees("add{,.rn}.f64", |[a, b]| a + b);
    agrees("sub{,.rn}.f64", |[a, b]| a - b);
    agrees("mul{,.rn}.f64", |[a, b]| a * b);
    agrees("div.rn.f64", |[a, b]| a / b);
    agrees("fma.rn.f64", |[a, b, c]| a.mul_add(b, c));
    agrees("sqrt.rn.f64", |[a]| a.sqrt());
    agrees("add{,.rn}.f32", |[a, b]| (a as f32 + b as f32).into());
    agrees("sub{,.rn}.f32", |[a, b]| (a as f32 - b as f32).into());
    agrees("mul{,.rn}.f32", |[a, b]| (a as f32 * b as f32).into());
    agrees("div.rn.f32", |[a, b]| (a as f32 / b as f32).into());
    agrees("fma.rn.f32", |[a, b, c]| (a as f32).mul_add(b as f32, c as f32).into());
    agrees("sqrt.rn.f32", |[a]| (a as f32).sqrt().into());
    agrees("cvt.rn.f32.f64", |[a]| (a as f32).into());
    agrees("cvt.{f32.f16,f32.bf16,f64.f16,f64.f32}", |[a]| a);
    agrees("abs.{f16,bf16,f32,f64}", |[a]| a.abs());
    agrees("neg.{f16,bf16,f32,f64}", |[a]| -a);
}

#[test]
fn rounding_to_integers_agrees_with_rust() {
    let modes: [fn(f64) -> f64; 4] = [f64::round_ties_even, f64::trunc, f64::floor, f64::ceil];
    for (mode, round) in ["rni", "rzi", "rmi", "rpi"].into_iter().zip(modes) {
        agrees(&format!("cvt.{mode}.{{f16.f16,bf16.bf16,f32.f32,f64.f64}}"), |[a]| round(a));
        for name in expand(&format!("cvt.{mode}.{{u,s}}{{8,16,32,64}}.{{f16,f32,f64}}")) {
            let form = Form::new(&name, 1, 1);
            let (to, format) = (form.results[0], form.inputs[0].format());
            let mut rows = form.sample(300);
            rows.retain(|row| !format.is_nan(row[0]));
            form.assert_on(&rows, |row, result| {
                let (min, max) = to.range();
                let value = (round(format.decode(row[0])) as i128).clamp(min, max);
                result == value as u64 & mask(to.register_bits())
            });
        }
    }
}

#[test]
fn packed_halves_are_two_scalars() {
    for (forms, inputs) in [("{add,sub,mul,min,max}.{f16,bf16}", 2), ("fma.rn.{f16,bf16}", 3)] {
        for name in expand(forms) {
            let scalar = Form::new(&name, inputs, 1);
            let rows = scalar.sample(400);
            let pack = |low: &u64, high: &u64| low | high << 16;
            let pair = |[low, high]: &[Vec<u64>; 2]| {
                low.iter().zip(high).map(|(l, h)| pack(l, h)).collect()
            };
            let pairs: Vec<Vec<u64>> = rows.as_chunks().0.iter().map(pair).collect();
            let expected: Vec<u64> = scalar
                .apply(&rows)
                .as_chunks()
                .0
                .iter()
                .map(|[low, high]| pack(low, high))
                .collect();
            assert_eq!(
                Form::new(&format!("{name}x2"), inputs, 1).apply(&pairs),
                expected,
                "{name}"
            );
        }
    }
}
