//! The errors of the math libraries that GPUs get, as docs/language.md states them. Their PTX runs on
//! the simulator, and the reference is the C library in quadruple precision.

use std::fs;

use fastrand::Rng;
use libloading::{Library, Symbol};
use libtest_mimic::Trial;
use passmode_tests::gpu::Gpu;
use passmode_tests::{passmode, repository, succeeds};

use crate::compilers::Source;
use crate::{test, test_with_ptxas};

const SAMPLES: usize = 20_000;
const THREADS: u32 = 160;
const UNARY: [&str; 17] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "exp2", "expm1",
    "log", "log2", "log10", "log1p", "cbrt",
];
const BINARY: [&str; 4] = ["pow", "atan2", "hypot", "fmod"];

/// The largest distances from the correctly rounded `f32` and `f64` that NVIDIA's CUDA Programming
/// Guide gives, in units of the last place.
#[rustfmt::skip]
const NVIDIA_BOUNDS: [(&str, [u8; 2]); 24] = [
    ("sin", [2, 2]), ("cos", [2, 2]), ("tan", [4, 2]), ("asin", [2, 2]), ("acos", [2, 2]),
    ("atan", [2, 2]), ("sinh", [3, 2]), ("cosh", [2, 1]), ("tanh", [2, 1]), ("asinh", [3, 3]),
    ("acosh", [4, 3]), ("exp", [2, 1]), ("exp2", [2, 1]), ("expm1", [1, 1]), ("log", [1, 1]),
    ("log2", [1, 1]), ("log10", [2, 1]), ("log1p", [1, 1]), ("cbrt", [1, 1]), ("erf", [2, 2]),
    ("pow", [4, 2]), ("atan2", [3, 2]), ("hypot", [3, 2]), ("fmod", [0, 0]),
];

#[derive(Clone, Copy)]
struct Precision {
    name: &'static str,
    /// Ends the names of C's functions.
    suffix: &'static str,
    digits: i32,
    least_normal: f64,
    round: fn(f64) -> f64,
    from_bits: fn(u64) -> f64,
    to_bits: fn(f64) -> u64,
}

const SINGLE: Precision = Precision {
    name: "f32",
    suffix: "f",
    digits: 24,
    least_normal: f32::MIN_POSITIVE as f64,
    round: |x| x as f32 as f64,
    from_bits: |bits| f32::from_bits(bits as u32).into(),
    to_bits: |x| (x as f32).to_bits().into(),
};
const DOUBLE: Precision = Precision {
    name: "f64",
    suffix: "",
    digits: 53,
    least_normal: f64::MIN_POSITIVE,
    round: |x| x,
    from_bits: f64::from_bits,
    to_bits: f64::to_bits,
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

/// How many floats lie from `found` to the correctly rounded result.
fn distance(found: f64, exact: f128, precision: Precision) -> f64 {
    let nearest = (precision.round)(exact as f64);
    if found.is_nan() || nearest.is_nan() {
        return if found.is_nan() && nearest.is_nan() { 0.0 } else { f64::INFINITY };
    }
    let rank = |x: f64| i128::from((precision.to_bits)(x.abs())) * x.signum() as i128;
    (rank(found) - rank(nearest)).abs() as f64
}

type Measure = fn(f64, f128, Precision) -> f64;

fn largest(measure: Measure, gpu: &mut Gpu, function: &str, precision: Precision) -> f64 {
    // SAFETY: loading it runs no code that could harm the process.
    let libm = unsafe { Library::new("libm.so.6") }.unwrap();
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
        largest = measure(found, reference(x as f128, y as f128), precision).max(largest);
    }
    largest
}

fn load(name: &str, functions: &[&str], flags: &[&str]) -> Gpu {
    let wrappers = functions.iter().flat_map(|it| [wrapper(it, SINGLE), wrapper(it, DOUBLE)]);
    let wrappers: String = wrappers.collect();
    let text = format!("#![no_std] #![allow(unused)] use passmode_device::*; {wrappers}");
    let ptx = succeeds(passmode().arg("build").arg(Source::new(name, &text).0).args(flags));
    Gpu::load(&ptx).unwrap()
}

fn assert_documented(table: &str) {
    let page = fs::read_to_string(repository().join("docs/language.md")).unwrap();
    assert!(page.replace('\r', "").contains(table), "docs/language.md should have:\n{table}");
}

fn the_documented_errors_are_the_measured_ones() {
    let functions = [&UNARY[..], &BINARY].concat();
    let mut gpu = load("accuracy", &functions, &["--libdevice=forbid"]);
    let rows = functions.iter().map(|function| {
        let [single, double] = [SINGLE, DOUBLE].map(|it| largest(error, &mut gpu, function, it));
        format!("| `{function}` | {single:.2} | {double:.2} |\n")
    });
    assert_documented(&rows.collect::<String>());
}

fn libdevice_keeps_its_bounds(mode: &str) {
    let functions = NVIDIA_BOUNDS.map(|(function, _)| function);
    let mut gpu =
        load(&format!("bounds_{mode}"), &functions, &["--libdevice=require", "--float", mode]);
    let (mut table, mut misses) = (String::new(), Vec::new());
    for (function, bounds) in NVIDIA_BOUNDS {
        table += &format!("| `{function}` | {} | {} |\n", bounds[0], bounds[1]);
        for (precision, bound) in [SINGLE, DOUBLE].into_iter().zip(bounds) {
            let found = largest(distance, &mut gpu, function, precision);
            if found > f64::from(bound) {
                misses.push(format!("{function} of {}: {found} > {bound}", precision.name));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
    assert_documented(&table);
}

pub fn tests() -> Vec<Trial> {
    let name = "accuracy::the_documented_errors_are_the_measured_ones";
    let mut tests = vec![test(name, the_documented_errors_are_the_measured_ones)];
    for mode in ["strict", "contract"] {
        let name = format!("accuracy::libdevice_keeps_its_bounds::{mode}");
        tests.push(test_with_ptxas(name, move || libdevice_keeps_its_bounds(mode)));
    }
    tests
}
