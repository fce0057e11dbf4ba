//! NVIDIA's operations, made of shuffles, ballots and arithmetic for the other devices.

use core::array::from_fn;

use super::{EVERY_LANE, Packed, Reduction, Source, ballot, lane, shuffle, warp_size};
use crate::half::software::BF16;
use crate::matrix::{MATRIX_LANES, position};
use crate::{Bf16x2, F16x2};

#[inline]
pub fn match_any(members: u64, value: u32) -> u64 {
    let (mut unmatched, mut peers) = (ballot(members, true), 0);
    while unmatched != 0 {
        let is_equal = value == shuffle(members, value, Source::Lane, unmatched.trailing_zeros());
        let equal = ballot(members, is_equal);
        peers = if is_equal { equal } else { peers };
        unmatched &= !equal;
    }
    peers
}

#[inline]
pub fn reduce(members: u64, reduction: Reduction, value: u32) -> u32 {
    let combine = |a: u32, b: u32| match reduction {
        Reduction::Add => a.wrapping_add(b),
        Reduction::Min => a.min(b),
        Reduction::Max => a.max(b),
        Reduction::SignedMin => a.cast_signed().min(b.cast_signed()).cast_unsigned(),
        Reduction::SignedMax => a.cast_signed().max(b.cast_signed()).cast_unsigned(),
        Reduction::And => a & b,
        Reduction::Or => a | b,
        Reduction::Xor => a ^ b,
    };
    let mut rest = ballot(members, true);
    if rest.count_ones() == warp_size() {
        return crate::warp::reduce(value, combine);
    }
    let mut result = shuffle(members, value, Source::Lane, rest.trailing_zeros());
    loop {
        rest &= rest - 1;
        if rest == 0 {
            return result;
        }
        result = combine(result, shuffle(members, value, Source::Lane, rest.trailing_zeros()));
    }
}

#[inline]
pub fn dp4a(a: u32, b: u32, mut sum: i32) -> i32 {
    for (a, b) in a.to_le_bytes().into_iter().zip(b.to_le_bytes()) {
        sum = sum.wrapping_add(i32::from(a.cast_signed()) * i32::from(b.cast_signed()));
    }
    sum
}

#[inline]
pub fn dp4a_unsigned(a: u32, b: u32, mut sum: u32) -> u32 {
    for (a, b) in a.to_le_bytes().into_iter().zip(b.to_le_bytes()) {
        sum = sum.wrapping_add(u32::from(a) * u32::from(b));
    }
    sum
}

#[inline]
pub fn bf16x2(operation: Packed) -> u32 {
    BF16.apply(operation)
}

// Copies are done when they have been started.

#[inline]
pub fn commit_copies() {}

#[inline]
pub fn await_copies<const PENDING: u32>() {}

#[inline]
pub fn await_all_copies() {}

/// Fetches the rows and columns that this lane's four sums need, a word at a time.
#[inline]
fn mma<S: Copy>(a: [u32; 4], b: [u32; 2], mut c: [S; 4], add: fn(u32, u32, S) -> S) -> [S; 4] {
    let (first, (row, pair)) = (lane() - lane() % MATRIX_LANES, position());
    let fetch = |word, line: usize, part: usize| {
        shuffle(EVERY_LANE, word, Source::Lane, first + (4 * line + part) as u32)
    };
    for half in 0..2 {
        for part in 0..4 {
            let rows: [_; 2] = from_fn(|i| fetch(a[2 * half + i], row, part));
            let columns: [_; 2] = from_fn(|i| fetch(b[half], 2 * pair + i, part));
            c = from_fn(|i| add(rows[i / 2], columns[i % 2], c[i]));
        }
    }
    c
}

#[inline]
fn add_products([a, b]: [[f32; 2]; 2], sum: f32) -> f32 {
    sum + a[0] * b[0] + a[1] * b[1]
}

#[inline]
pub fn mma_f16(a: [u32; 4], b: [u32; 2], c: [f32; 4]) -> [f32; 4] {
    mma(a, b, c, |a, b, sum| add_products([a, b].map(|it| F16x2::from_bits(it).to_f32()), sum))
}

#[inline]
pub fn mma_bf16(a: [u32; 4], b: [u32; 2], c: [f32; 4]) -> [f32; 4] {
    mma(a, b, c, |a, b, sum| add_products([a, b].map(|it| Bf16x2::from_bits(it).to_f32()), sum))
}

#[inline]
pub fn mma_i8(a: [u32; 4], b: [u32; 2], c: [i32; 4]) -> [i32; 4] {
    mma(a, b, c, dp4a)
}

#[inline]
pub unsafe fn load_left(row: impl Fn(usize, usize) -> *const u32) -> [u32; 4] {
    let (line, part) = position();
    // SAFETY: The caller's.
    from_fn(|i| unsafe { *row(line + i % 2 * 8, i / 2).add(part) })
}

#[inline]
pub unsafe fn load_right(column: impl Fn(usize, usize) -> *const u32) -> [u32; 2] {
    let (line, part) = position();
    // SAFETY: The caller's.
    from_fn(|half| unsafe { *column(line, half).add(part) })
}

#[inline]
pub unsafe fn load_right_by_rows(row: impl Fn(usize) -> *const u32) -> [u32; 2] {
    let (column, part) = position();
    // SAFETY: The caller's.
    let element = |at| u32::from(unsafe { *row(at).cast::<u16>().add(column) });
    from_fn(|half| element(8 * half + 2 * part) | element(8 * half + 2 * part + 1) << 16)
}
