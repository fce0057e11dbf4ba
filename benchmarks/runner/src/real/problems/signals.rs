//! Signal processing.

use std::array;
use std::f64::consts::TAU;

use super::{A, B, noise, sum, wide};
use crate::real::problem::{Problem, Tolerance};

/// The reference is the transform's definition.
pub fn fft(scale: usize) -> Problem {
    const POINTS: usize = 1024;
    let len = scale * 2 * POINTS;
    Problem::linear(scale, 256).input(len, |i| noise(A, i)).output::<f32>(
        len,
        Tolerance::Absolute(2e-4),
        |i| {
            let (first, frequency) = (i / 2 / POINTS * POINTS, i / 2 % POINTS);
            sum(POINTS, |n| {
                let (re, im) = (wide(A, 2 * (first + n)), wide(A, 2 * (first + n) + 1));
                let (sin, cos) = (-TAU * (frequency * n % POINTS) as f64 / POINTS as f64).sin_cos();
                [re * cos - im * sin, re * sin + im * cos][i % 2]
            })
        },
    )
}

pub fn fir(scale: usize) -> Problem {
    const TAPS: usize = 32;
    let blocks = 3 * scale;
    Problem::linear(blocks, 256)
        .input(blocks * 1024 + TAPS, |i| noise(A, i))
        .output::<f32>(blocks * 1024, Tolerance::Absolute(1e-5), |i| {
            sum(TAPS, |k| wide(A, i + k) * wide(B, k))
        })
        .value::<[f32; TAPS]>(array::from_fn(|k| noise(B, k)))
}
