//! The plain `layer_norm` with `rsqrt`, 32-bit indices and no bounds checks.
#![no_std]
mod support;

use core::array;

use passmode_device::{Float, kernel, thread_idx, warp};

use self::support::{F4, Quad, at, at_mut, global_x};

#[inline(always)]
fn mean(mut sum: f32) -> f32 {
    for step in 0..5 {
        sum += warp::shuffle_xor(sum, 16 >> step);
    }
    sum / 1024.0
}

/// # Safety
/// Each warp has a row of 1,024 floats in `x` and in `y`.
#[kernel]
pub unsafe fn layer_norm(x: &[F4], gain: &[F4; 256], bias: &[F4; 256], y: &mut [F4]) {
    let lane = thread_idx().x % 32;
    let first = global_x() / 32 * 256 + lane;
    // SAFETY: The elements are in the warp's row.
    let own: [[f32; 4]; 8] = array::from_fn(|k| unsafe { (*at(x, first).add(32 * k)).0 });
    let centre = mean(own.as_flattened().iter().sum());
    let variance = mean(own.as_flattened().iter().map(|v| (v - centre) * (v - centre)).sum());
    let scale = (variance + 1e-5).rsqrt();
    for k in 0..8 {
        // SAFETY: As above, and each thread writes its own.
        unsafe {
            let (gain, bias) = ((*at(gain, lane).add(32 * k)).0, (*at(bias, lane).add(32 * k)).0);
            let result = array::from_fn(|j| (own[k][j] - centre) * scale * gain[j] + bias[j]);
            *at_mut(y, first).add(32 * k) = Quad(result);
        }
    }
}
