//! The plain `radix` with `match_any`, 32-bit indices and no bounds checks.
#![no_std]
mod support;

use passmode_device::warp::{self, Lanes};
use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

use self::support::{at, at_mut};

/// # Safety
/// Blocks have 256 threads, and each has 256 keys and offsets, which place every key within `out`.
#[kernel]
pub unsafe fn radix(keys: &[u32], offsets: &[u32], out: &mut [u32], shift: u32) {
    let (counts, t) = (shared!([u32; 8 * 256]).as_ptr().cast::<u32>(), thread_idx().x);
    let i = block_idx().x * 256 + t;
    // SAFETY: The caller keeps every index in bounds. Between two barriers a count has one thread
    // that writes it, and no other that reads it.
    unsafe {
        let column = counts.add(t as usize);
        for w in 0..8 {
            *column.add(256 * w) = 0;
        }
        barrier();
        let key = *at(keys, i);
        let digit = key.unchecked_shr(shift) & 255;
        let (peers, own) = (warp::match_any(digit), counts.add((t / 32 * 256 + digit) as usize));
        let rank = (peers & Lanes::below()).count();
        if rank == 0 {
            *own = peers.count();
        }
        barrier();
        let mut next = *at(offsets, i);
        for w in 0..8 {
            next += column.add(256 * w).replace(next);
        }
        barrier();
        *at_mut(out, *own + rank) = key;
    }
}
