//! The plain `fft` with `sin_cos_pi`, 32-bit indices and no bounds checks.
#![no_std]
mod support;

use core::array;

use num_complex::Complex32;
use passmode_device::{Float, barrier, block_idx, kernel, shared, thread_idx};

use self::support::{at, at_mut};

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Sample(pub Complex32);

#[inline(always)]
fn butterfly([a, b, c, d]: [Complex32; 4]) -> [Complex32; 4] {
    let (even, odd, turned) = (a + c, b + d, Complex32::new(b.im - d.im, d.re - b.re));
    [even + odd, a - c + turned, even - odd, a - c - turned]
}

/// # Safety
/// Blocks have 256 threads, and each has 1,024 samples in both slices.
#[kernel]
pub unsafe fn fft(signals: &[Sample], spectra: &mut [Sample]) {
    let (tile, t) = (shared!([Sample; 1024]).as_ptr().cast::<Sample>(), thread_idx().x);
    let i = block_idx().x * 1024 + t;
    // SAFETY: The caller keeps every index in bounds. Each thread writes its own elements, and
    // barriers part the tile's writes from its reads.
    unsafe {
        let gather = |first: *const Sample| array::from_fn(|r| (*first.add(256 * r)).0);
        let mut v = butterfly(gather(at(signals, i)));
        for pass in 0..4 {
            let span = 1 << (2 * pass);
            let first = tile.add((t / span * span * 4 + t % span) as usize);
            for r in 0..4 {
                *first.add(r * span as usize) = Sample(v[r]);
            }
            barrier();
            let [a, b, c, d] = gather(tile.add(t as usize));
            barrier();
            let (sin, cos) = ((t % (4 * span)) as f32 * (-0.125 / span as f32)).sin_cos_pi();
            let w = Complex32::new(cos, sin);
            v = butterfly([a, b * w, c * (w * w), d * (w * w * w)]);
        }
        for r in 0..4 {
            *at_mut(spectra, i).add(256 * r) = Sample(v[r]);
        }
    }
}
