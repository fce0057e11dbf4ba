//! A radix-4 Stockham FFT of 1,024 points for each block of 256 threads, with `num-complex`.
#![no_std]
use core::array;
use core::f32::consts::TAU;

use num_complex::Complex32;
use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

const POINTS: usize = 1024;
const THREADS: usize = POINTS / 4;

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Sample(pub Complex32);

fn butterfly([a, b, c, d]: [Complex32; 4]) -> [Complex32; 4] {
    let (even, odd, turned) = (a + c, b + d, Complex32::new((b - d).im, (d - b).re));
    [even + odd, a - c + turned, even - odd, a - c - turned]
}

#[kernel]
pub fn fft(signals: &[[Sample; POINTS]], spectra: &mut [[Sample; POINTS]]) {
    let tile = shared!([Sample; POINTS]);
    let (t, block) = (thread_idx().x as usize, block_idx().x as usize);
    let mut v = butterfly(array::from_fn(|r| signals[block][t + r * THREADS].0));
    for span in [1, 4, 16, 64] {
        let first = t / span * span * 4 + t % span;
        for (r, value) in v.into_iter().enumerate() {
            // SAFETY: Each thread writes its own elements, between two barriers.
            unsafe { tile.at(first + r * span).write(Sample(value)) };
        }
        barrier();
        // SAFETY: The tile was written before the barrier, and stays so until the next.
        let [a, b, c, d] = array::from_fn(|r| unsafe { tile.at(t + r * THREADS).read() }.0);
        barrier();
        let w = Complex32::cis(-TAU * (t % (4 * span)) as f32 / (16 * span) as f32);
        v = butterfly([a, b * w, c * (w * w), d * (w * w * w)]);
    }
    for (r, value) in v.into_iter().enumerate() {
        spectra[block][t + r * THREADS] = Sample(value);
    }
}
