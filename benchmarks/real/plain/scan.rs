//! Single-pass inclusive sum with decoupled look-back. 256 threads, four items each.
#![no_std]
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, AtomicU64};
use passmode_device::{barrier, kernel, shared, thread_idx, warp};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct U4(pub [u32; 4]);
const PARTIAL: u64 = 1 << 32;
const FULL: u64 = 2 << 32;

#[kernel]
pub fn scan(x: &[U4], y: &mut [U4], ticket: &AtomicU32, state: &[AtomicU64]) {
    let (slot, sums) = (shared!([u32; 2]), shared!([u32; 8]));
    let (t, lane) = (thread_idx().x as usize, warp::lane());
    if t == 0 {
        // SAFETY: One thread writes it, before the barrier.
        unsafe { slot.at(0).write(ticket.fetch_add(1, Relaxed)) };
    }
    barrier();
    // SAFETY: It was written before the barrier.
    let tile = unsafe { slot.at(0).read() } as usize;
    let mut v = x[tile * 256 + t].0;
    for i in 1..4 {
        v[i] += v[i - 1];
    }
    let mut s = v[3];
    for d in [1, 2, 4, 8, 16] {
        let below = warp::shuffle_up(s, d);
        if lane >= d {
            s += below;
        }
    }
    if lane == 31 {
        // SAFETY: One lane of each warp writes that warp's element.
        unsafe { sums.at(t / 32).write(s) };
    }
    barrier();
    let (mut before, mut total) = (s - v[3], 0);
    // SAFETY: All eight were written before the barrier.
    for (w, sum) in unsafe { sums.as_ref() }.iter().enumerate() {
        before += if w < t / 32 { *sum } else { 0 };
        total += sum;
    }
    if t == 0 {
        state[tile].store(PARTIAL | u64::from(total), Release);
        let (mut prefix, mut back) = (0, tile);
        while back > 0 {
            let seen = state[back - 1].load(Acquire);
            if seen >= PARTIAL {
                prefix += seen as u32;
                back = if seen >= FULL { 0 } else { back - 1 };
            }
        }
        state[tile].store(FULL | u64::from(prefix + total), Release);
        // SAFETY: One thread writes it, before the barrier.
        unsafe { slot.at(1).write(prefix) };
    }
    barrier();
    // SAFETY: It was written before the barrier.
    before += unsafe { slot.at(1).read() };
    y[tile * 256 + t] = U4(v.map(|v| v + before));
}
