//! The plain `spmv` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use passmode_device::{kernel, thread_idx, warp};

use self::support::{at, at_mut, global_x, repeat};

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
        let (first, end) = (*at(starts, row) + lane, *at(starts, row).add(1));
        let (mut value, mut column, mut sum) = (at(values, first), at(columns, first), 0.0);
        repeat((end + 31 - first) / 32, |_| {
            sum += *value * *at(x, *column);
            (value, column) = (value.wrapping_add(32), column.wrapping_add(32));
        });
        for step in 0..5 {
            sum += warp::shuffle_down(sum, 16 >> step);
        }
        if lane == 0 {
            *at_mut(y, row) = sum;
        }
    }
}
