//! The plain `scan` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64};

use passmode_device::{barrier, kernel, shared, thread_idx, warp};

use self::support::{Quad, at, at_mut};

const PARTIAL: u64 = 1 << 32;
const FULL: u64 = 2 << 32;

/// # Safety
/// Blocks have 256 threads and cover `x` and `y` exactly. The ticket and each block's state are 0.
#[kernel]
pub unsafe fn scan(x: &[Quad<u32>], y: &mut [Quad<u32>], ticket: &AtomicU32, state: &[AtomicU64]) {
    let (slot, sums, t) = (shared!([u32; 2]), shared!([Quad<u32>; 2]), thread_idx().x);
    // SAFETY: The caller keeps every index in bounds. Each word of shared memory has one writer,
    // and a barrier lies between it and the readers.
    unsafe {
        if t == 0 {
            slot.at(0).write(ticket.fetch_add(1, Relaxed));
        }
        barrier();
        let tile = slot.at(0).read();
        let mut v = (*at(x, tile * 256 + t)).0;
        for i in 1..4 {
            v[i] += v[i - 1];
        }
        let mut s = v[3];
        for step in 0..5 {
            let below = warp::shuffle_up(s, 1 << step);
            s += if t % 32 >= 1 << step { below } else { 0 };
        }
        if t % 32 == 31 {
            *sums.as_ptr().cast::<u32>().add(t as usize / 32) = s;
        }
        barrier();
        let (sums, mut before, mut total) = (sums.read(), 0, 0);
        for w in 0..8 {
            if w as u32 * 32 <= t {
                before = total;
            }
            total += sums[w / 4].0[w % 4];
        }
        if t == 0 {
            (*at(state, tile)).store(PARTIAL | u64::from(total), Release);
            let (mut prefix, mut back) = (0, tile);
            while back > 0 {
                let seen = (*at(state, back - 1)).load(Acquire);
                if seen >= PARTIAL {
                    prefix += seen as u32;
                    back = if seen >= FULL { 0 } else { back - 1 };
                }
            }
            (*at(state, tile)).store(FULL | u64::from(prefix + total), Release);
            slot.at(1).write(prefix);
        }
        barrier();
        before += s - v[3] + slot.at(1).read();
        *at_mut(y, tile * 256 + t) = Quad(v.map(|v| v + before));
    }
}
