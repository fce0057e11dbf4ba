//! The plain `add_relu_f16` on packed pairs, with a 32-bit index.
#![no_std]
mod support;

use core::array;

use passmode_device::{F16x2, kernel};

use self::support::{Quad, at, at_mut, global_x};

/// # Safety
/// The slices are equally long.
#[kernel]
pub unsafe fn add_relu_f16(a: &[Quad<F16x2>], b: &[Quad<F16x2>], y: &mut [Quad<F16x2>]) {
    let i = global_x();
    if i < y.len() as u32 {
        // SAFETY: The index is in bounds, and this thread's alone.
        unsafe {
            let (Quad(a), Quad(b)) = (*at(a, i), *at(b, i));
            *at_mut(y, i) = Quad(array::from_fn(|k| (a[k] + b[k]).max(F16x2::ZERO)));
        }
    }
}
