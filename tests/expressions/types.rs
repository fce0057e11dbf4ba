//! The scalar types. A value of any of them is its bits in a `u128`, with zeros above.

use std::fmt;

use fastrand::Rng;

use self::Ty::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F16,
    F32,
    F64,
}

pub const ALL: &[Ty] = &[Bool, U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F16, F32, F64];
pub const NUMBERS: &[Ty] = &[U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F16, F32, F64];
pub const INTEGERS: &[Ty] = &[U8, U16, U32, U64, U128, I8, I16, I32, I64, I128];
pub const UNSIGNED: &[Ty] = &[U8, U16, U32, U64, U128];
pub const SIGNED: &[Ty] = &[I8, I16, I32, I64, I128];
pub const FLOATS: &[Ty] = &[F16, F32, F64];

impl Ty {
    pub fn name(self) -> &'static str {
        const NAMES: [&str; ALL.len()] = [
            "bool", "u8", "u16", "u32", "u64", "u128", "i8", "i16", "i32", "i64", "i128", "f16",
            "f32", "f64",
        ];
        NAMES[self as usize]
    }

    pub fn bits(self) -> u32 {
        match self {
            Bool => 1,
            U8 | I8 => 8,
            U16 | I16 | F16 => 16,
            U32 | I32 | F32 => 32,
            U64 | I64 | F64 => 64,
            U128 | I128 => 128,
        }
    }

    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | I128)
    }

    pub fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    /// The unsigned integer of a number's width.
    pub fn unsigned(self) -> Ty {
        UNSIGNED[self.bytes().ilog2() as usize]
    }

    pub fn signed(self) -> Ty {
        SIGNED[self.bytes().ilog2() as usize]
    }

    /// How often it is chosen. Code for 128 bits takes long to compile, and has few peepholes.
    pub fn weight(self) -> u32 {
        match self {
            U128 | I128 => 1,
            Bool | U8 | I8 | F16 => 12,
            U16 | I16 | F64 => 16,
            U64 | I64 | F32 => 24,
            U32 | I32 => 32,
        }
    }

    pub fn truncate(self, bits: u128) -> u128 {
        bits & ones(self.bits())
    }

    /// An integer's bits after a cast to `i128`.
    pub fn extend(self, bits: u128) -> i128 {
        let unused = if self.is_signed() { 128 - self.bits() } else { 0 };
        (bits << unused) as i128 >> unused
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.bits() - 1)
    }

    /// An integer's `MIN` and `MAX`.
    pub fn limits(self) -> [i128; 2] {
        match self.is_signed() {
            true => [self.extend(self.sign_bit()), ones(self.bits() - 1) as i128],
            false => [0, ones(self.bits()) as i128],
        }
    }

    pub fn fraction_bits(self) -> u32 {
        match self {
            F16 => 10,
            F32 => 23,
            F64 => 52,
            _ => panic!("{self} is no float"),
        }
    }

    pub fn infinity(self) -> u128 {
        ones(self.bits() - 1) & !ones(self.fraction_bits())
    }

    /// The float that is 2 to this power, or else zero or infinity.
    pub fn power_of_two(self, exponent: i32) -> u128 {
        let largest = (self.infinity() >> self.fraction_bits()) as i32;
        ((largest / 2 + exponent).clamp(0, largest) as u128) << self.fraction_bits()
    }

    pub fn quiet_nan(self) -> u128 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    pub fn is_nan(self, bits: u128) -> bool {
        self.is_float() && bits & !self.sign_bit() > self.infinity()
    }

    /// Rust's text for a value.
    pub fn literal(self, bits: u128) -> String {
        match self.extend(bits) {
            _ if self == Bool => (bits != 0).to_string(),
            _ if self.is_float() => format!("{self}::from_bits({bits:#x})"),
            small @ 0..256 => format!("{small}{self}"),
            negative @ ..0 if self.is_signed() => format!("-{:#x}{self}", negative.unsigned_abs()),
            _ => format!("{bits:#x}{self}"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The lowest `count` bits.
pub fn ones(count: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - count)
}

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

pub fn pick_type(rng: &mut Rng, options: &[Ty]) -> Ty {
    let mut rest = rng.u32(..options.iter().map(|ty| ty.weight()).sum::<u32>());
    for &ty in options {
        match rest.checked_sub(ty.weight()) {
            Some(left) => rest = left,
            None => return ty,
        }
    }
    unreachable!("the number is less than the sum of the weights")
}
