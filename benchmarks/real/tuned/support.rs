//! What the tuned kernels have in common.
#![allow(dead_code)]

use passmode_device::{block_dim, block_idx, thread_idx};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Quad<T>(pub [T; 4]);

pub type F4 = Quad<f32>;

/// The thread's x position in a grid of under 2³² threads.
#[inline(always)]
pub fn global_x() -> u32 {
    block_idx().x * block_dim().x + thread_idx().x
}

/// Its y position, likewise.
#[inline(always)]
pub fn global_y() -> u32 {
    block_idx().y * block_dim().y + thread_idx().y
}

/// The address of an element, for the caller to keep in bounds. Unlike a raw pointer among the
/// parameters, it still tells the compiler that the data is read-only.
#[inline(always)]
pub fn at<T>(slice: &[T], index: u32) -> *const T {
    slice.as_ptr().wrapping_add(index as usize)
}

/// The same for an element that is written.
#[inline(always)]
pub fn at_mut<T>(slice: &mut [T], index: u32) -> *mut T {
    slice.as_mut_ptr().wrapping_add(index as usize)
}

/// Calls `body` with `0..count`. Unlike a `for` over a `Range`, it steps without a second test,
/// which would stay in each copy of an unrolled loop.
#[inline(always)]
pub fn repeat(count: u32, mut body: impl FnMut(u32)) {
    let mut trip = 0;
    while trip < count {
        body(trip);
        trip += 1;
    }
}
