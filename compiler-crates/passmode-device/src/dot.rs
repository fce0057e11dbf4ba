//! Dot products of four bytes.

use crate::matrix::sealed::Word;
use crate::platform;

/// The wrapping sum of `c` and the four products of `a` and `b`: CUDA's `__dp4a`.
#[inline(always)]
pub fn dp4a(a: [i8; 4], b: [i8; 4], c: i32) -> i32 {
    platform::dp4a(a.bits(), b.bits(), c)
}

/// The same without signs.
#[inline(always)]
pub fn dp4a_unsigned(a: [u8; 4], b: [u8; 4], c: u32) -> u32 {
    platform::dp4a_unsigned(u32::from_le_bytes(a), u32::from_le_bytes(b), c)
}
