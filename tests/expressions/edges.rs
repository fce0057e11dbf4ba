//! Values at which operations change their behaviour.

use fastrand::Rng;

use crate::types::{Ty, ones, pick};

/// Widths of types and of their significands, and their neighbours.
const POSITIONS: [u32; 22] =
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 15, 16, 23, 24, 25, 31, 32, 33, 53, 63, 64, 127];
/// Where a float stops fitting an integer, or a narrower float.
const EXPONENTS: [i32; 24] = [
    -150, -149, -127, -126, -25, -24, -14, 6, 7, 8, 10, 11, 14, 15, 16, 23, 24, 30, 31, 32, 52, 63,
    64, 127,
];

/// The number of a bit below `width`.
pub fn position(rng: &mut Rng, width: u32) -> u32 {
    match rng.u8(..8) {
        0 | 1 => width - 1,
        2 => rng.u32(..width),
        3 => rng.u32(..width.div_ceil(8)) * 8,
        _ => pick(rng, &POSITIONS) % width,
    }
}

pub fn value(rng: &mut Rng, ty: Ty) -> u128 {
    ty.truncate(if ty.is_float() { float(rng, ty) } else { integer(rng, ty.bits()) as u128 })
}

/// An input for an expression that has this constant: the same, a neighbour, or one of them with a
/// high bit that a narrower operation would lose.
pub fn near(rng: &mut Rng, ty: Ty, constant: i128) -> u128 {
    let offset = pick(rng, &[-1, -1, 0, 0, 0, 1]);
    let high = pick(rng, &[0, 0, 0, 0, 0, 1 << 8, 1 << 16, 1 << 32, ty.sign_bit()]);
    ty.truncate(constant.wrapping_add(offset) as u128 ^ high)
}

fn integer(rng: &mut Rng, width: u32) -> i128 {
    let power = 1i128 << position(rng, width);
    match rng.u8(..16) {
        0..=2 => rng.i8(-2..=2).into(),
        3 => rng.i8(0..=66).into(),
        4..=6 => power.wrapping_add(rng.i8(-1..=1).into()),
        7 | 8 => power.wrapping_neg().wrapping_add(rng.i8(-1..=1).into()),
        9 => (1i128 << (width / 2)) * i128::from(rng.i8(-1..=2)) + i128::from(rng.i8(0..=33)),
        10 => {
            let bytes = [0, 0xff, 0x80, 0x7f, 1, rng.u8(..), rng.u8(..), 0];
            let mut value = 0;
            for _ in 0..width.div_ceil(8) {
                value = value << 8 | i128::from(pick(rng, &bytes));
            }
            value
        }
        // Halfway between two floats, or just beside that.
        11 => (power | power >> pick(rng, &[11, 24, 53])).wrapping_add(rng.i8(-1..=1).into()),
        12 | 13 => rng.i128(..) >> (127 - position(rng, width)),
        _ => rng.i128(..),
    }
}

fn float(rng: &mut Rng, ty: Ty) -> u128 {
    let (width, sign) = (ty.fraction_bits(), if rng.u8(..3) == 0 { ty.sign_bit() } else { 0 });
    let exponent = match rng.u8(..16) {
        0 | 1 => 0,
        2 | 3 => ty.infinity(),
        4 => ty.infinity() - (1 << width),
        5 => rng.u128(..) & ty.infinity(),
        6..=9 => ty.power_of_two(pick(rng, &EXPONENTS)),
        _ => ty.power_of_two(rng.i32(-2..=3)),
    };
    // The first bit that an integer or a narrower float would lose.
    let half = (1u128 << width) >> pick(rng, &[1, 2, 8, 9, 11, 11, 24, 24]);
    let fraction = match rng.u8(..12) {
        0..=3 => 0,
        4 => 1,
        5 => u128::MAX,
        6 => u128::MAX << rng.u32(..width),
        7 | 8 => (half * pick(rng, &[1, 3])).wrapping_add_signed(rng.i8(-1..=1).into()),
        9 => rng.u128(..) << (width - 3),
        _ => rng.u128(..),
    };
    sign | exponent | fraction & ones(width)
}
