//! PTX that passmode had no part in: NVIDIA's math functions stay near those of `std`, though each
//! approximate instruction is off.

use std::process::Command;

use fastrand::Rng;
use passmode_tests::gpu::{Gpu, results};
use passmode_tests::{nvidia_tool, succeeds};

use crate::subject::input;

/// In units of the last place. It leaves room for the errors of both libraries.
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

/// The results of `kernel`, on values of `N` bytes.
fn apply<const N: usize>(gpu: &mut Gpu, kernel: &str, operands: [Vec<[u8; N]>; 2]) -> Vec<[u8; N]> {
    let [x, y] = operands.map(|values| gpu.upload(values.as_flattened()));
    let (size, grid) = (N * ARGUMENTS, [ARGUMENTS as u32 / 64, 64]);
    let out = gpu.upload(&vec![0; size]);
    gpu.launch(kernel, grid, &[x, y, out], &[results(2, size)]).unwrap_or_else(|it| panic!("{it}"));
    gpu.download(out, size).as_chunks().0.to_vec()
}

#[test]
fn every_function_is_within_its_bound() {
    let Some(nvcc) = nvidia_tool("nvcc") else { return };
    let flags = ["-arch=sm_90", "-ptx", "-o", "-"];
    let ptx = succeeds(Command::new(nvcc).args(flags).arg(input("kernels/libdevice.cu")));
    let (mut gpu, mut wrong) = (Gpu::load(&ptx).unwrap(), Vec::new());
    let wide = [1, 2].map(|seed| arguments(seed, f64::from_bits));
    let single = [3, 4].map(|seed| {
        let values = arguments(seed, |bits| f32::from_bits(bits as u32).into());
        Vec::from_iter(values.into_iter().map(|it| it as f32))
    });
    for (name, function) in FUNCTIONS {
        let tolerance = if EXACT.contains(&name) { 0 } else { TOLERANCE };
        let mut compare = |ty, [x, y, found, right]: [f64; 4], distance: u64| {
            if distance > tolerance && !(found.is_nan() && right.is_nan()) {
                wrong.push(format!("{ty} {name}({x:e}, {y:e}) is {found:e}, not {right:e}"));
            }
        };
        let operands = wide.each_ref().map(|it| it.iter().map(|x| x.to_le_bytes()).collect());
        for (i, bytes) in apply(&mut gpu, &format!("{name}_f64"), operands).into_iter().enumerate()
        {
            let (x, y) = (wide[0][i], wide[1][i]);
            let (found, right) = (f64::from_le_bytes(bytes), function(x, y));
            compare("f64", [x, y, found, right], found.to_bits().abs_diff(right.to_bits()));
        }
        let operands = single.each_ref().map(|it| it.iter().map(|x| x.to_le_bytes()).collect());
        for (i, bytes) in apply(&mut gpu, &format!("{name}_f32"), operands).into_iter().enumerate()
        {
            let (x, y) = (single[0][i], single[1][i]);
            let (found, right) = (f32::from_le_bytes(bytes), function(x.into(), y.into()) as f32);
            let distance = found.to_bits().abs_diff(right.to_bits());
            compare("f32", [x, y, found, right].map(f64::from), distance.into());
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
