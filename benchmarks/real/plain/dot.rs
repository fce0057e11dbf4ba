//! A dot product. Threads stride over the grid; each block of 256 adds its part to the total.
#![no_std]
use passmode_device::{
    AtomicF32, barrier, global_dim, global_idx, kernel, shared, thread_idx, warp,
};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct F4(pub [f32; 4]);

#[kernel]
pub fn dot(a: &[F4], b: &[F4], total: &AtomicF32) {
    let (partial, t) = (shared!([f32; 8]), thread_idx().x as usize);
    let mut sum = 0.0;
    for i in (global_idx().x..a.len()).step_by(global_dim().x) {
        for (x, y) in a[i].0.iter().zip(&b[i].0) {
            sum += x * y;
        }
    }
    for distance in [16, 8, 4, 2, 1] {
        sum += warp::shuffle_down(sum, distance);
    }
    if t % 32 == 0 {
        // SAFETY: One lane of each warp writes that warp's element.
        unsafe { partial.at(t / 32).write(sum) };
    }
    barrier();
    if t == 0 {
        // SAFETY: All eight were written before the barrier.
        total.fetch_add(unsafe { partial.as_ref() }.iter().sum());
    }
}
