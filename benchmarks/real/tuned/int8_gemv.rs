//! The plain `int8_gemv` with `dp4a` and a warp reduction, walking with pointers.
#![no_std]
mod support;

use passmode_device::{dp4a, kernel, thread_idx, warp};

use self::support::{Quad, at, at_mut, global_x, repeat};

/// # Safety
/// Each warp has a row of `w`, as long as `x`, and an element of `y`.
#[kernel]
pub unsafe fn int8_gemv(w: &[Quad<u32>], x: &[Quad<u32>], y: &mut [i32]) {
    let (row, lane, n) = (global_x() / 32, thread_idx().x % 32, x.len() as u32);
    let (mut w, mut x, mut sum) = (at(w, row * n + lane), at(x, lane), 0);
    let bytes = |word: u32| word.to_le_bytes().map(u8::cast_signed);
    repeat((n + 31 - lane) / 32, |_| {
        // SAFETY: The trips stay within the row.
        let (Quad(a), Quad(b)) = unsafe { (*w, *x) };
        for k in 0..4 {
            sum = dp4a(bytes(a[k]), bytes(b[k]), sum);
        }
        (w, x) = (w.wrapping_add(32), x.wrapping_add(32));
    });
    let sum = warp::reduce_add(sum);
    if lane == 0 {
        // SAFETY: One lane writes the row's element.
        unsafe { *at_mut(y, row) = sum };
    }
}
