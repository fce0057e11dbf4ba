//! Kernels as CUDA's experts write them, against the same sums done on the host.

use std::iter;

use fastrand::Rng;

use super::Gpu;

fn random<T>(seed: u64, len: usize, draw: impl Fn(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(seed);
    iter::repeat_with(|| draw(&mut rng)).take(len).collect()
}

/// Between -1 and 1.
fn noise(seed: u64, len: usize) -> Vec<f32> {
    random(seed, len, |rng| 2.0 * rng.f32() - 1.0)
}

fn softmax_of(row: impl Iterator<Item = f64>) -> Vec<f64> {
    let weights: Vec<_> = row.map(f64::exp).collect();
    let sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / sum).collect()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f64], tolerance: impl Fn(f64) -> f64) {
    assert_eq!(found.len(), expected.len());
    for (i, (&found, &expected)) in found.iter().zip(expected).enumerate() {
        let error = (f64::from(found) - expected).abs();
        assert!(error <= tolerance(expected), "element {i} is {found}, not {expected}");
    }
}

#[test]
fn transpose() {
    let Some(mut gpu) = Gpu::with("transpose") else { return };
    let (width, height, x) = (96, 64, noise(1, 96 * 64));
    let (from, to) = (gpu.upload(&x), gpu.allocate::<f32>(x.len()));
    let counters = gpu.launch("transpose", [3, 2], [32, 8], &[from, to, 96, 64]);
    let expected: Vec<_> = (0..x.len()).map(|i| x[i % height * width + i / height]).collect();
    assert_eq!(gpu.download::<f32>(to, x.len()), expected);
    assert_eq!((counters.bank_conflicts, counters.global_sectors()), (0, 2 * 96 * 64 / 8));
}

#[test]
fn scan() {
    let Some(mut gpu) = Gpu::with("scan") else { return };
    let x = random(2, 50 * 1024, |rng| rng.u32(..1000));
    let sums = x.iter().scan(0, |sum, value| {
        *sum += value;
        Some(*sum)
    });
    let expected: Vec<u32> = sums.collect();
    for seed in 0..3 {
        gpu.simulator.options.seed = seed;
        let y = gpu.allocate::<u32>(x.len());
        let values = [gpu.upload(&x), y, gpu.upload(&[0_u32]), gpu.upload(&[0_u64; 50])];
        gpu.launch("scan", [50, 1], [256, 1], &values);
        assert!(gpu.download::<u32>(y, x.len()) == expected);
    }
}

#[test]
fn radix() {
    let Some(mut gpu) = Gpu::with("radix") else { return };
    let (mut keys, digit) = (random(3, 3 * 256, |rng| rng.u32(..)), |key: u32| (key >> 8) & 255);
    let mut offsets = [0_u32; 3 * 256];
    for (i, offset) in (0..).zip(&mut offsets) {
        let earlier =
            (0..).zip(&keys).filter(|&(j, &key)| (digit(key), j / 256) < (i % 256, i / 256));
        *offset = earlier.count() as u32;
    }
    let out = gpu.allocate::<u32>(keys.len());
    let values = [gpu.upload(&keys), gpu.upload(&offsets), out, 8];
    gpu.launch("radix", [3, 1], [256, 1], &values);
    keys.sort_by_key(|&key| digit(key));
    assert_eq!(gpu.download::<u32>(out, keys.len()), keys);
}

#[test]
fn int8_gemv() {
    let Some(mut gpu) = Gpu::with("int8_gemv") else { return };
    let (rows, groups) = (8, 45);
    let [w, x] = [rows, 1].map(|rows| random(rows as u64, rows * groups * 16, |rng| rng.i8(..)));
    let y = gpu.allocate::<i32>(rows);
    let values = [gpu.upload(&w), gpu.upload(&x), y, groups as u64];
    gpu.launch("int8_gemv", [2, 1], [128, 1], &values);
    let dot = |row: &[i8]| row.iter().zip(&x).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
    assert_eq!(gpu.download::<i32>(y, rows), w.chunks(x.len()).map(dot).collect::<Vec<i32>>());
}

#[test]
fn sgemm() {
    let Some(mut gpu) = Gpu::with("sgemm") else { return };
    let (m, n, k) = (128, 256, 24);
    let (a, b, c) = (noise(4, m * k), noise(5, k * n), gpu.allocate::<f32>(m * n));
    let values = [gpu.upload(&a), gpu.upload(&b), c, n as u64, k as u64];
    gpu.launch("sgemm", [2, 1], [256, 1], &values);
    // nvcc fuses each product with its sum, so the bits are known.
    let element =
        |i| (0..k).fold(0.0, |sum, q| f32::mul_add(a[i / n * k + q], b[q * n + i % n], sum));
    assert!(gpu.download::<f32>(c, m * n) == (0..m * n).map(element).collect::<Vec<_>>());
}

#[test]
fn softmax() {
    let Some(mut gpu) = Gpu::with("softmax") else { return };
    let x: Vec<_> = noise(6, 3 * 1200).into_iter().map(|it| 8.0 * it).collect();
    let (from, to) = (gpu.upload(&x), gpu.allocate::<f32>(x.len()));
    gpu.launch("softmax", [3, 1], [256, 1], &[from, to, 1200 / 4]);
    let rows = x.chunks(1200).flat_map(|row| softmax_of(row.iter().map(|&it| it.into())));
    assert_close(&gpu.download(to, x.len()), &rows.collect::<Vec<_>>(), |it| 1e-5 * it);
}

#[test]
fn flash() {
    const WIDTH: usize = 64;
    let Some(mut gpu) = Gpu::with("flash") else { return };
    let (q, k, v) = (noise(7, 128 * WIDTH), noise(8, 32 * WIDTH), noise(9, 32 * WIDTH));
    let (out, scale) = (gpu.allocate::<f32>(q.len()), 0.5_f32.to_bits().into());
    let values = [gpu.upload(&q), gpu.upload(&k), gpu.upload(&v), out, 32, scale];
    gpu.launch("flash", [1, 1], [128, 1], &values);
    let mut expected = Vec::new();
    for query in q.chunks(WIDTH) {
        let score = |key: &[f32]| query.iter().zip(key).map(|(a, b)| f64::from(0.5 * a * b)).sum();
        let weights = softmax_of(k.chunks(WIDTH).map(score));
        for d in 0..WIDTH {
            expected.push(v.chunks(WIDTH).zip(&weights).map(|(v, w)| f64::from(v[d]) * w).sum());
        }
    }
    assert_close(&gpu.download(out, q.len()), &expected, |_| 1e-5);
}

#[test]
fn sixteen_bit_floats() {
    let Some(mut gpu) = Gpu::with("swiglu_bf16") else { return };
    let (len, y) = (800, gpu.allocate::<u16>(800));
    let from_bf16 = |bits: u16| f32::from_bits(u32::from(bits) << 16);
    let [gate, up] = [10, 11].map(|seed| {
        Vec::from_iter(noise(seed, len).iter().map(|it| ((8.0 * it).to_bits() >> 16) as u16))
    });
    let values = [gpu.upload(&gate), gpu.upload(&up), y, 100];
    gpu.launch("swiglu_bf16", [2, 1], [64, 1], &values);
    let swiglu = |i: usize| {
        let [gate, up] = [gate[i], up[i]].map(|bits| f64::from(from_bf16(bits)));
        gate / (1.0 + (-gate).exp()) * up
    };
    let found: Vec<_> = gpu.download(y, len).into_iter().map(from_bf16).collect();
    assert_close(&found, &Vec::from_iter((0..len).map(swiglu)), |it| it.abs() / 255.0);

    // An `f16` from 1 to 2 has 0x3c00 and 10 bits of fraction, and one from 2 to 4 has 0x4000.
    let [a, b] = [12, 13].map(|seed| random(seed, len, |rng| 0x3c00 | rng.u16(..0x400)));
    let half_sum = |i: usize| (f32::from(a[i] + b[i] - 2 * 0x3c00) / 2.0).round_ties_even() as u16;
    let sums = Vec::from_iter((0..len).map(|i| 0x4000 + half_sum(i)));
    for (sign, expected) in [(0, sums), (0x8000, vec![0; len])] {
        let [a, b] = [&a, &b].map(|it| gpu.upload(&Vec::from_iter(it.iter().map(|it| it | sign))));
        gpu.launch("add_relu_f16", [2, 1], [64, 1], &[a, b, y, 100]);
        assert_eq!(gpu.download::<u16>(y, len), expected);
    }
}
