//! The error of the math library that GPUs get, as docs/language.md states it. Its PTX runs on the
//! simulator, and the reference is the C library in quadruple precision.

use std::fs;

use fastrand::Rng;
use libloading::{Library, Symbol};
use libtest_mimic::Trial;
use passmode_tests::gpu::Gpu;
use passmode_tests::repository;

use crate::compilers::{CPUS, Profile, Source};
use crate::test;

const SAMPLES: usize = 20_000;
const THREADS: u32 = 160;
const UNARY: [&str; 17] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "expm1",
    "log", "log2", "log10", "log1p", "cbrt",
];
const BINARY: [&str; 4] = ["pow", "atan2", "hypot", "fmod"];

#[derive(Clone, Copy)]
struct Precision {
    name: &'static str,
    /// Ends the names of C's functions.
    suffix: &'static str,
    digits: i32,
    least_normal: f64,
    round: fn(f64) -> f64,
    from_bits: fn(u64) -> f64,
}

const SINGLE: Precision = Precision {
    name: "f32",
    suffix: "f",
    digits: 24,
    least_normal: f32::MIN_POSITIVE as f64,
    round: |x| x as f32 as f64,
    from_bits: |bits| f32::from_bits(bits as u32).into(),
};
const DOUBLE: Precision = Precision {
    name: "f64",
    suffix: "",
    digits: 53,
    least_normal: f64::MIN_POSITIVE,
    round: |x| x,
    from_bits: f64::from_bits,
};

/// A kernel that replaces the first of each pair of `f64` by the result, whatever `function` takes.
fn wrapper(function: &str, Precision { name, suffix, .. }: Precision) -> String {
    let (second, y) = match BINARY.contains(&function) {
        true => (format!("y: {name}"), "y as _"),
        false => (String::new(), ""),
    };
    format!(
        r#"#[kernel] pub unsafe fn {function}_{name}(pairs: *mut [f64; 2]) {{
            unsafe extern "C" {{ safe fn {function}{suffix}(x: {name}, {second}) -> {name}; }}
            let pair = unsafe {{ &mut *pairs.add(global_idx().x) }};
            let [x, y] = *pair;
            pair[0] = {function}{suffix}(x as _, {y}).into();
        }}"#
    )
}

/// In units of the last place.
fn error(found: f64, exact: f128, precision: Precision) -> f64 {
    let nearest = (precision.round)(exact as f64);
    if !nearest.is_finite() {
        let same = found == nearest || (found.is_nan() && nearest.is_nan());
        return if same { 0.0 } else { f64::INFINITY };
    }
    let magnitude = (exact as f64).abs().max(precision.least_normal);
    let leading = f64::from_bits(magnitude.to_bits() >> 52 << 52);
    let error = ((found as f128 - exact) / leading as f128) as f64;
    if error.is_nan() { f64::INFINITY } else { error.abs() * 2f64.powi(precision.digits - 1) }
}

fn largest_error(gpu: &mut Gpu, libm: &Library, function: &str, precision: Precision) -> f64 {
    // SAFETY: a C function of one float never looks at the register of a second.
    let reference: Symbol<extern "C" fn(f128, f128) -> f128> =
        unsafe { libm.get(format!("{function}f128").as_bytes()) }.unwrap();
    let mut rng = Rng::with_seed(0);
    let pair = |index| {
        [(); 2].map(|()| match index % 2 {
            0 => (precision.from_bits)(rng.u64(..)),
            _ => (precision.round)(rng.i64(..) as f64 / (1u64 << 60) as f64),
        })
    };
    let pairs: Vec<_> = (0..SAMPLES).map(pair).collect();
    let bytes: Vec<_> = pairs.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    let (buffer, kernel) = (gpu.upload(&bytes), format!("{function}_{}", precision.name));
    gpu.launch(&kernel, [SAMPLES as u32 / THREADS, THREADS], &[buffer], &[]).unwrap();
    let results = gpu.download(buffer, bytes.len());
    let mut largest = 0.0;
    for ([x, y], result) in pairs.into_iter().zip(results.chunks(16)) {
        let found = f64::from_le_bytes(*result.first_chunk().unwrap());
        largest = error(found, reference(x as f128, y as f128), precision).max(largest);
    }
    largest
}

fn the_documented_errors_are_the_measured_ones() {
    let functions = || UNARY.into_iter().chain(BINARY);
    let wrappers = functions().flat_map(|it| [wrapper(it, SINGLE), wrapper(it, DOUBLE)]);
    let wrappers: String = wrappers.collect();
    let text = format!("#![no_std] #![allow(unused)] use passmode_device::*; {wrappers}");
    let mut gpu = Gpu::open(&Source::new("accuracy", &text).ptx(CPUS[0], Profile::Optimized));
    // SAFETY: loading it runs no code that could harm the process.
    let libm = unsafe { Library::new("libm.so.6") }.unwrap();
    let rows = functions().map(|function| {
        let [single, double] =
            [SINGLE, DOUBLE].map(|it| largest_error(&mut gpu, &libm, function, it));
        format!("| `{function}` | {single:.2} | {double:.2} |\n")
    });
    let table: String = rows.collect();
    let page = fs::read_to_string(repository().join("docs/language.md")).unwrap();
    assert!(page.replace('\r', "").contains(&table), "docs/language.md should have:\n{table}");
}

pub fn tests() -> Vec<Trial> {
    let name = "accuracy::the_documented_errors_are_the_measured_ones";
    vec![test(name, the_documented_errors_are_the_measured_ones)]
}
