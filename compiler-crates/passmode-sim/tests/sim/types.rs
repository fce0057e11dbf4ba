//! PTX's types, and the bits of their values.

use fastrand::Rng;

/// An IEEE 754 binary format, by the widths of its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub exponent: u32,
    pub fraction: u32,
}

impl Format {
    pub const F16: Format = Format { exponent: 5, fraction: 10 };
    pub const BF16: Format = Format { exponent: 8, fraction: 7 };
    pub const F32: Format = Format { exponent: 8, fraction: 23 };
    pub const F64: Format = Format { exponent: 11, fraction: 52 };

    pub fn sign(self) -> u64 {
        1 << (self.exponent + self.fraction)
    }

    pub fn infinity(self) -> u64 {
        mask(self.exponent) << self.fraction
    }

    pub fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    /// The value as `significand * 2^exponent`. Infinity is the power of two after the largest number.
    pub fn parts(self, bits: u64) -> (i64, i32) {
        let biased = (self.magnitude(bits) >> self.fraction) as i32;
        let hidden = u64::from(biased != 0) << self.fraction;
        let significand = (bits & mask(self.fraction) | hidden) as i64;
        let exponent = biased.max(1) - mask(self.exponent - 1) as i32 - self.fraction as i32;
        (if bits & self.sign() == 0 { significand } else { -significand }, exponent)
    }

    pub fn decode(self, bits: u64) -> f64 {
        if self == Format::F64 {
            return f64::from_bits(bits);
        }
        let (significand, exponent) = self.parts(self.magnitude(bits));
        let magnitude = if self.is_nan(bits) {
            f64::NAN
        } else if self.magnitude(bits) == self.infinity() {
            f64::INFINITY
        } else {
            significand as f64 * 2f64.powi(exponent)
        };
        if bits & self.sign() == 0 { magnitude } else { -magnitude }
    }

    /// Rounds toward zero.
    pub fn encode(self, value: f64) -> u64 {
        let mut bits = 0;
        for bit in (0..self.exponent + self.fraction).rev() {
            if self.decode(bits | 1 << bit) <= value.abs() {
                bits |= 1 << bit;
            }
        }
        if value.is_sign_negative() { bits | self.sign() } else { bits }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Predicate,
    Unsigned,
    Signed,
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub class: Class,
    /// Of one half, if the type is packed.
    pub bits: u32,
    pub packed: bool,
}

impl Type {
    pub const PREDICATE: Type = Type { class: Class::Predicate, bits: 1, packed: false };
    pub const U32: Type = Type { class: Class::Unsigned, bits: 32, packed: false };

    pub fn named(name: &str) -> Option<Type> {
        let scalar = name.trim_end_matches("x2");
        let (class, bits) = match scalar {
            "pred" => return Some(Type::PREDICATE),
            "f16" => (Class::Float(Format::F16), 16),
            "bf16" => (Class::Float(Format::BF16), 16),
            "f32" | "tf32" => (Class::Float(Format::F32), 32),
            "f64" => (Class::Float(Format::F64), 64),
            _ => match scalar.split_at_checked(1)? {
                ("b" | "u", bits) => (Class::Unsigned, bits.parse().ok()?),
                ("s", bits) => (Class::Signed, bits.parse().ok()?),
                _ => return None,
            },
        };
        Some(Type { class, bits, packed: scalar != name })
    }

    /// The width of the register that holds it: a byte lives in 16 bits.
    pub fn register_bits(self) -> u32 {
        if self.packed { 32 } else { self.bits.max(16) }
    }

    pub fn format(self) -> Format {
        let Class::Float(format) = self.class else { panic!("{self:?} is not a float") };
        format
    }

    /// The least and the greatest integer.
    pub fn range(self) -> (i128, i128) {
        match self.class {
            Class::Signed => (-(1 << (self.bits - 1)), (1 << (self.bits - 1)) - 1),
            _ => (0, (1 << self.bits) - 1),
        }
    }

    pub fn integer(self, bits: u64) -> i128 {
        let value = i128::from(bits & mask(self.bits));
        if value > self.range().1 { value - (1 << self.bits) } else { value }
    }

    /// Favours the values at which arithmetic goes wrong: ends of ranges, and runs of equal bits.
    pub fn sample(self, rng: &mut Rng) -> u64 {
        let Class::Float(format) = self.class else { return pattern(rng, self.bits) };
        let one = mask(format.exponent - 1);
        let exponent = match rng.u8(..4) {
            0 => pattern(rng, format.exponent),
            1 => rng.u64(one - 2..=one + 2),
            _ => rng.u64(one - 12..=one + u64::from(format.fraction) + 4),
        };
        let sign = if rng.bool() { format.sign() } else { 0 };
        sign | exponent << format.fraction | pattern(rng, format.fraction)
    }
}

fn pattern(rng: &mut Rng, bits: u32) -> u64 {
    let random = rng.u64(..);
    let pattern = match rng.u8(..6) {
        0 => rng.i64(-2..=2) as u64,
        1 => (1u64 << rng.u32(..bits)).wrapping_add_signed(rng.i64(-1..=1)),
        2 => (1u64 << (bits - 1)).wrapping_add_signed(rng.i64(-1..=1)),
        3 => random << rng.u32(..bits),
        4 => (random & mask(bits)) >> rng.u32(..bits),
        _ => random,
    };
    pattern & mask(bits)
}

pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}
