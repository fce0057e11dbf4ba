//! The plain `softmax` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use passmode_device::{Float, barrier, block_idx, kernel, shared, thread_idx, warp};

use self::support::{F4, Quad, at, at_mut};

#[inline(always)]
fn block_reduce(mut v: f32, op: impl Fn(f32, f32) -> f32) -> f32 {
    let (partial, t) = (shared!([f32; 8]), thread_idx().x as usize);
    for step in 0..5 {
        v = op(v, warp::shuffle_xor(v, 16 >> step));
    }
    barrier();
    if t % 32 == 0 {
        // SAFETY: One lane of each warp writes that warp's element, between two barriers.
        unsafe { partial.at(t / 32 % 8).write(v) };
    }
    barrier();
    // SAFETY: All eight were written before the barrier.
    v = unsafe { partial.at(t % 8).read() };
    for step in 0..3 {
        v = op(v, warp::shuffle_xor(v, 4 >> step));
    }
    v
}

/// # Safety
/// Blocks have 256 threads, and each has a row of `cols4` elements in both slices.
#[kernel]
pub unsafe fn softmax(x: &[F4], y: &mut [F4], cols4: u32) {
    let t = thread_idx().x;
    let (first, trips) = (block_idx().x * cols4 + t, (cols4 + 255 - t) / 256);
    let (x, y) = (at(x, first), at_mut(y, first));
    // SAFETY: The trips stay within the row.
    let load = |trip: u32| unsafe { (*x.add(256 * trip as usize)).0 };
    let mut max = f32::NEG_INFINITY;
    for trip in 0..trips {
        max = load(trip).into_iter().fold(max, f32::max);
    }
    let (max, mut sum) = (block_reduce(max, f32::max), 0.0);
    for trip in 0..trips {
        sum = load(trip).into_iter().fold(sum, |sum, v| sum + (v - max).exp());
    }
    let scale = 1.0 / block_reduce(sum, |a, b| a + b);
    for trip in 0..trips {
        let result = Quad(load(trip).map(|v| (v - max).exp() * scale));
        // SAFETY: As above, and the element is this thread's alone.
        unsafe { *y.add(256 * trip as usize) = result };
    }
}
