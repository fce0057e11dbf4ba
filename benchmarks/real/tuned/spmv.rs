//! The plain `spmv` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use passmode_device::{kernel, thread_idx, warp};

use self::support::{at, at_mut, global_x};

/// # Safety
/// The matrix is well formed, with under 2³¹ entries, and fits the vectors.
#[kernel]
pub unsafe fn spmv(starts: &[u32], columns: &[u32], values: &[f64], x: &[f64], y: &mut [f64]) {
    let (row, lane) = (global_x() / 32, thread_idx().x % 32);
    if row >= y.len() as u32 {
        return;
    }
    // SAFETY: The caller keeps every index in bounds, and one lane writes the row's element.
    unsafe {
        let (mut i, end, mut sum) = (*at(starts, row) + lane, *at(starts, row).add(1), 0.0);
        while i < end {
            sum += *at(values, i) * *at(x, *at(columns, i));
            i += 32;
        }
        for step in 0..5 {
            sum += warp::shuffle_down(sum, 16 >> step);
        }
        if lane == 0 {
            *at_mut(y, row) = sum;
        }
    }
}
