//! NVIDIA's math functions stay near those of `std`, though each approximate instruction is off.

use fastrand::Rng;

use super::Gpu;

/// In units of the last place. NVIDIA documents at most 4 for these, and `std`'s may be off too.
const TOLERANCE: u64 = 6;
const EXACT: [&str; 3] = ["fmod", "round", "sqrt"];
const ARGUMENTS: usize = 512;

type Function = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, Function); 23] = [
    ("acos", |x, _| x.acos()),
    ("asin", |x, _| x.asin()),
    ("atan", |x, _| x.atan()),
    ("atan2", f64::atan2),
    ("cbrt", |x, _| x.cbrt()),
    ("cos", |x, _| x.cos()),
    ("cosh", |x, _| x.cosh()),
    ("exp", |x, _| x.exp()),
    ("exp2", |x, _| x.exp2()),
    ("expm1", |x, _| x.exp_m1()),
    ("fmod", |x, y| x % y),
    ("hypot", f64::hypot),
    ("log", |x, _| x.ln()),
    ("log10", |x, _| x.log10()),
    ("log1p", |x, _| x.ln_1p()),
    ("log2", |x, _| x.log2()),
    ("pow", f64::powf),
    ("round", |x, _| x.round()),
    ("sin", |x, _| x.sin()),
    ("sinh", |x, _| x.sinh()),
    ("sqrt", |x, _| x.sqrt()),
    ("tan", |x, _| x.tan()),
    ("tanh", |x, _| x.tanh()),
];

/// Small numbers, special ones, and any that `from_bits` makes.
fn arguments(seed: u64, from_bits: fn(u64) -> f64) -> Vec<f64> {
    let special = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, f64::INFINITY, -f64::INFINITY, f64::NAN];
    let mut rng = Rng::with_seed(seed);
    let draw = |_| match rng.u8(..8) {
        0 => special[rng.usize(..special.len())],
        1..3 => 2.0 * rng.f64() - 1.0,
        3..5 => 40.0 * rng.f64() - 20.0,
        _ => from_bits(rng.u64(..)),
    };
    (0..ARGUMENTS).map(draw).collect()
}

#[test]
fn every_function_is_within_its_bound() {
    let Some(mut gpu) = Gpu::with("libdevice") else { return };
    let wide = [1, 2].map(|seed| arguments(seed, f64::from_bits));
    let single = [3, 4].map(|seed| {
        let values = arguments(seed, |bits| f32::from_bits(bits as u32).into());
        Vec::from_iter(values.into_iter().map(|it| it as f32))
    });
    let out = gpu.allocate::<f64>(ARGUMENTS);
    let of_wide = [gpu.upload(&wide[0]), gpu.upload(&wide[1]), out];
    let of_single = [gpu.upload(&single[0]), gpu.upload(&single[1]), out];
    let (blocks, threads, mut wrong) = ([ARGUMENTS as u32 / 64, 1], [64, 1], Vec::new());
    for (name, function) in FUNCTIONS {
        let tolerance = if EXACT.contains(&name) { 0 } else { TOLERANCE };
        let mut compare = |ty, [x, y, found, right]: [f64; 4], distance: u64| {
            if distance > tolerance && !(found.is_nan() && right.is_nan()) {
                wrong.push(format!("{ty} {name}({x:e}, {y:e}) is {found:e}, not {right:e}"));
            }
        };
        gpu.launch(&format!("{name}_f64"), blocks, threads, &of_wide);
        for (i, found) in gpu.download::<f64>(out, ARGUMENTS).into_iter().enumerate() {
            let (x, y) = (wide[0][i], wide[1][i]);
            let right = function(x, y);
            compare("f64", [x, y, found, right], found.to_bits().abs_diff(right.to_bits()));
        }
        gpu.launch(&format!("{name}_f32"), blocks, threads, &of_single);
        for (i, found) in gpu.download::<f32>(out, ARGUMENTS).into_iter().enumerate() {
            let (x, y) = (single[0][i], single[1][i]);
            let right = function(x.into(), y.into()) as f32;
            let distance = found.to_bits().abs_diff(right.to_bits());
            compare("f32", [x, y, found, right].map(f64::from), distance.into());
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
