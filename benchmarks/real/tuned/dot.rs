//! The plain `dot` with a 32-bit index and no bounds checks.
#![no_std]
mod support;

use passmode_device::{AtomicF32, barrier, block_idx, grid_dim, kernel, shared, thread_idx, warp};

use self::support::{F4, at};

/// # Safety
/// Blocks have 256 threads, and the slices are equally long, with under 2³¹ elements.
#[kernel]
pub unsafe fn dot(a: &[F4], b: &[F4], total: &AtomicF32) {
    let (partial, t) = (shared!([f32; 8]), thread_idx().x);
    let (mut i, mut sum) = (block_idx().x * 256 + t, 0.0);
    while i < a.len() as u32 {
        // SAFETY: The index is within both.
        let (x, y) = unsafe { ((*at(a, i)).0, (*at(b, i)).0) };
        for k in 0..4 {
            sum += x[k] * y[k];
        }
        i += grid_dim().x * 256;
    }
    for step in 0..5 {
        sum += warp::shuffle_down(sum, 16 >> step);
    }
    if t % 32 == 0 {
        // SAFETY: One lane of each of the eight warps writes that warp's element.
        unsafe { *partial.as_ptr().cast::<f32>().add(t as usize / 32) = sum };
    }
    barrier();
    if t == 0 {
        // SAFETY: All eight were written before the barrier.
        total.fetch_add(sum + unsafe { partial.as_ref() }[1..].iter().sum::<f32>());
    }
}
