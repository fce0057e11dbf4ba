#![no_std]

use core::hint::spin_loop;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use passmode_device::*;

/// The arms differ on both sides of their barriers, so that LLVM cannot make them one.
#[inline(always)]
fn arms(left: bool, count: &AtomicU32) {
    if left {
        count.fetch_add(1, Relaxed);
        barrier();
        count.fetch_add(1, Relaxed);
    } else {
        count.fetch_max(0, Relaxed);
        barrier();
        count.fetch_or(0, Relaxed);
    }
}

#[kernel]
pub fn arms_by_thread(split: u32, count: &AtomicU32) {
    arms(thread_idx().x < split, count);
}

#[kernel]
pub fn arms_by_block(split: u32, count: &AtomicU32) {
    arms(block_idx().x < split, count);
}

/// Threads from `split` on go round once more, while the others are at the last barrier.
#[kernel]
pub fn uneven_loop(rounds: u32, split: u32, count: &AtomicU32) {
    for _ in 0..rounds + u32::from(thread_idx().x >= split) {
        barrier();
        count.fetch_add(1, Relaxed);
    }
    count.fetch_max(0, Relaxed);
    barrier();
    count.fetch_or(0, Relaxed);
}

#[kernel]
pub fn early_return(mut values: Output<u32>) {
    let (tile, len) = (shared!([u32; 96]), values.len());
    let Some((i, value)) = values.element() else { return };
    unsafe { tile.at(i).write(*value) };
    barrier();
    *value = unsafe { tile.at(len - 1 - i).read() };
}

/// Half of the threads leave after each round.
#[kernel]
pub fn halving(values: &[u32], total: &mut u32) {
    let (tile, i, mut half) = (shared!([u32; 128]), thread_idx().x as usize, 64);
    unsafe { tile.at(i).write(values[i]) };
    while half > 0 {
        barrier();
        if i >= half {
            return;
        }
        unsafe { tile.at(i).write(tile.at(i).read() + tile.at(i + half).read()) };
        half /= 2;
    }
    *total = unsafe { tile.at(0).read() };
}

#[inline(never)]
fn collatz_steps(mut n: u32) -> u32 {
    let mut steps = 0;
    while n != 1 {
        (n, steps) = (if n % 2 == 0 { n / 2 } else { 3 * n + 1 }, steps + 1);
    }
    steps
}

#[inline(never)]
fn from_neighbour(value: u32) -> u32 {
    let (tile, i) = (shared!([u32; 64]), thread_idx().x as usize);
    unsafe { tile.at(i).write(value) };
    barrier();
    let neighbours = unsafe { tile.at(i ^ 32).read() };
    barrier();
    neighbours
}

/// Lanes part in loops and calls, and meet again at shuffles and at barriers within a call.
#[kernel]
pub fn meeting_again(mut out: Output<u32>) {
    let (i, out) = out.element().unwrap();
    let steps = if i % 3 == 0 { 0 } else { collatz_steps(i as u32) };
    *out = from_neighbour(from_neighbour(warp::shuffle_xor(steps, 1)) + 1);
}

#[kernel]
pub fn shuffle_or_barrier(split: u32, mut out: Output<u32>) {
    if thread_idx().x < split {
        *out.element().unwrap().1 = warp::shuffle(7, 0);
    }
    barrier();
}

/// The flag is raised only after the barrier that thread 0 never reaches.
#[kernel]
pub fn waits_for_a_waiter(flag: &AtomicU32) {
    while thread_idx().x == 0 && flag.load(Relaxed) == 0 {
        spin_loop();
    }
    barrier();
    flag.store(1, Relaxed);
}

/// It ends only if all blocks run at once.
#[kernel]
pub fn grid_barrier(arrived: &AtomicU32) {
    if thread_idx().x == 0 {
        arrived.fetch_add(1, Relaxed);
        while arrived.load(Relaxed) < grid_dim().x {
            spin_loop();
        }
    }
    barrier();
}
