//! The plain `swiglu_bf16` on packed pairs, with a 32-bit index.
#![no_std]
mod support;

use core::array;

use passmode_device::{Bf16x2, Float, kernel};

use self::support::{Quad, at, at_mut, global_x};

/// # Safety
/// The slices are equally long.
#[kernel]
pub unsafe fn swiglu_bf16(gate: &[Quad<Bf16x2>], up: &[Quad<Bf16x2>], y: &mut [Quad<Bf16x2>]) {
    let i = global_x();
    if i >= y.len() as u32 {
        return;
    }
    // SAFETY: The index is in bounds.
    let (Quad(gate), Quad(up)) = unsafe { (*at(gate, i), *at(up, i)) };
    let result = array::from_fn(|k| {
        let (g, u) = (gate[k].to_f32(), up[k].to_f32());
        Bf16x2::from_f32(array::from_fn(|j| g[j] / (1.0 + (-g[j]).exp()) * u[j]))
    });
    // SAFETY: It is also this thread's alone.
    unsafe { *at_mut(y, i) = Quad(result) };
}
