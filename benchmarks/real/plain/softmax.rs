//! Row softmax: a block of 256 threads for each row, three passes, 128-bit accesses.
#![no_std]
use passmode_device::{Float, barrier, block_idx, kernel, shared, thread_idx, warp};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct F4(pub [f32; 4]);

#[inline(always)]
fn block_reduce(mut v: f32, op: impl Fn(f32, f32) -> f32) -> f32 {
    let (partial, t) = (shared!([f32; 8]), thread_idx().x as usize);
    for m in [16, 8, 4, 2, 1] {
        v = op(v, warp::shuffle_xor(v, m));
    }
    barrier();
    if t % 32 == 0 {
        // SAFETY: One lane of each warp writes that warp's element, between two barriers.
        unsafe { partial.at(t / 32).write(v) };
    }
    barrier();
    // SAFETY: All eight were written before the barrier.
    v = unsafe { partial.at(t % 8).read() };
    for m in [4, 2, 1] {
        v = op(v, warp::shuffle_xor(v, m));
    }
    v
}

#[kernel]
pub fn softmax(x: &[F4], y: &mut [F4], cols4: u32) {
    let (n, t) = (cols4 as usize, thread_idx().x as usize);
    let base = block_idx().x as usize * n;
    let (x, y) = (&x[base..][..n], &mut y[base..][..n]);
    let mut max = f32::NEG_INFINITY;
    for i in (t..n).step_by(256) {
        max = x[i].0.into_iter().fold(max, f32::max);
    }
    let max = block_reduce(max, f32::max);
    let mut sum = 0.0;
    for i in (t..n).step_by(256) {
        sum += x[i].0.map(|v| (v - max).exp()).into_iter().sum::<f32>();
    }
    let scale = 1.0 / block_reduce(sum, |a, b| a + b);
    for i in (t..n).step_by(256) {
        y[i] = F4(x[i].0.map(|v| (v - max).exp() * scale));
    }
}
