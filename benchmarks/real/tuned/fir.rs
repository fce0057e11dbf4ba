//! The plain `fir` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use core::array;

use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

use self::support::{F4, Quad, at, at_mut};

const TAPS: usize = 32;
const HALO: usize = TAPS / 4;

/// # Safety
/// Blocks have 256 threads and cover `y` exactly, and `x` is 32 samples longer.
#[kernel]
pub unsafe fn fir(x: &[F4], y: &mut [F4], taps: [f32; TAPS]) {
    let (tile, t) = (shared!([F4; 256 + HALO]).as_ptr().cast::<F4>(), thread_idx().x);
    let i = block_idx().x * 256 + t;
    // SAFETY: The caller keeps every index in bounds. Each thread writes its own elements, and the
    // barrier parts the tile's writes from its reads.
    unsafe {
        let own = tile.add(t as usize);
        *own = *at(x, i);
        if t < HALO as u32 {
            *own.add(256) = *at(x, i).add(256);
        }
        barrier();
        let (window, mut sums): ([F4; HALO + 1], _) = (array::from_fn(|k| *own.add(k)), [-0.0; 4]);
        for k in 0..TAPS {
            for j in 0..4 {
                sums[j] += window[(j + k) / 4].0[(j + k) % 4] * taps[k];
            }
        }
        *at_mut(y, i) = Quad(sums);
    }
}
