//! The plain `bitonic`, unrolled, with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

use self::support::{at, at_mut};

/// # Safety
/// Blocks have 256 threads, and each has 512 keys in both slices.
#[kernel]
pub unsafe fn bitonic(keys: &[u32], sorted: &mut [u32]) {
    let (tile, t) = (shared!([u32; 512]).as_ptr().cast::<u32>(), thread_idx().x);
    let (i, own) = (block_idx().x * 512 + t, tile.wrapping_add(t as usize));
    // SAFETY: The caller keeps every index in bounds, and between two barriers each thread has its
    // own pair of the tile.
    unsafe {
        (*own, *own.add(256)) = (*at(keys, i), *at(keys, i).add(256));
        barrier();
        for stage in 0..9 {
            let descending = stage < 8 && t & (1 << stage) != 0;
            for step in 0..stage + 1 {
                let stride = 1 << (stage - step);
                let low = tile.add((2 * t - t % stride) as usize);
                let high = low.add(stride as usize);
                let (a, b) = (*low, *high);
                if (a > b) != descending {
                    (*low, *high) = (b, a);
                }
                barrier();
            }
        }
        let to = at_mut(sorted, i);
        (*to, *to.add(256)) = (*own, *own.add(256));
    }
}
