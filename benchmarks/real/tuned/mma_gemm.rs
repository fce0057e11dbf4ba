//! The plain `mma_gemm` with the library's fragments, walking with pointers.
#![no_std]
mod support;

use passmode_device::matrix::{Left, Right, Sums};
use passmode_device::{F16x2, block_idx, kernel};

use self::support::{at, at_mut, repeat};

#[repr(C, align(8))]
pub struct F2(pub [f32; 2]);

/// # Safety
/// Blocks are one warp and their tiles cover `c` exactly, and `k` is a multiple of 16.
#[kernel]
pub unsafe fn mma_gemm(a: &[F16x2], b: &[F16x2], c: &mut [F2], n: u32, k: u32) {
    let (top, left, words) = (block_idx().y * 16, block_idx().x * 8, k / 2);
    let (mut sums, mut done) = (Sums::default(), 0);
    // SAFETY: The caller keeps every index in bounds, and each lane writes its own sums.
    unsafe {
        repeat(words / 8, |_| {
            let word = |factor: &[F16x2], first: u32, line: usize, index: usize| {
                *at(factor, (first + line as u32) * words).add(index + done)
            };
            sums.add_product(
                Left::from_fn(|row, index| word(a, top, row, index)),
                Right::from_fn(|column, index| word(b, left, column, index)),
            );
            done += 8;
        });
        for (row, column, pair) in sums.pairs() {
            *at_mut(c, (top + row as u32) * (n / 2) + (left + column as u32) / 2) = F2(pair);
        }
    }
}
