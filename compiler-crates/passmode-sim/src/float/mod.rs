//! IEEE 754 arithmetic in each of PTX's formats and rounding modes.
//!
//! Every format's values are also values of `f64`, which is how operands are passed.

pub mod approximate;
mod exact;

use self::exact::Exact;
use crate::types::low_bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Zero,
    Down,
    Up,
}

impl Rounding {
    pub const NAMES: [(&str, Rounding); 4] = [
        ("rn", Rounding::NearestEven),
        ("rz", Rounding::Zero),
        ("rm", Rounding::Down),
        ("rp", Rounding::Up),
    ];

    pub fn to_integer(self, x: f64) -> f64 {
        match self {
            Rounding::NearestEven => x.round_ties_even(),
            Rounding::NearestAway => x.round(),
            Rounding::Zero => x.trunc(),
            Rounding::Down => x.floor(),
            Rounding::Up => x.ceil(),
        }
    }
}

impl Format {
    pub const F16: Format = Format { exponent_bits: 5, fraction_bits: 10 };
    pub const BF16: Format = Format { exponent_bits: 8, fraction_bits: 7 };
    pub const TF32: Format = Format { exponent_bits: 8, fraction_bits: 10 };
    pub const F32: Format = Format { exponent_bits: 8, fraction_bits: 23 };
    pub const F64: Format = Format { exponent_bits: 11, fraction_bits: 52 };

    pub fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    pub fn infinity(self) -> u64 {
        low_bits(self.exponent_bits) << self.fraction_bits
    }

    pub fn one(self) -> u64 {
        (self.bias() as u64) << self.fraction_bits
    }

    /// The NaN that NVIDIA's GPUs give. It is not the one that processors and compilers prefer.
    pub fn nan(self) -> u64 {
        self.sign_bit() - 1
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign_bit() > self.infinity()
    }

    pub fn is_subnormal(self, bits: u64) -> bool {
        bits & self.infinity() == 0 && bits & !self.sign_bit() != 0
    }

    /// Makes a zero of a subnormal.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign_bit() } else { bits }
    }

    /// Whether every value of `other` is one of this format.
    pub fn contains(self, other: Format) -> bool {
        self.exponent_bits >= other.exponent_bits && self.fraction_bits >= other.fraction_bits
    }

    pub fn decode(self, bits: u64) -> f64 {
        if self == Format::F64 {
            return f64::from_bits(bits);
        }
        if self == Format::F32 {
            return f32::from_bits(bits as u32).into();
        }
        let magnitude = match bits & !self.sign_bit() {
            _ if self.is_nan(bits) => f64::NAN,
            magnitude if magnitude == self.infinity() => f64::INFINITY,
            magnitude => {
                let Exact { significand, exponent, .. } = Exact::decode(self, magnitude);
                significand as f64 * f64::from_bits(((exponent + 1023) as u64) << 52)
            }
        };
        if bits & self.sign_bit() == 0 { magnitude } else { -magnitude }
    }

    pub fn encode(self, x: f64, rounding: Rounding) -> u64 {
        if self == Format::F64 && x.is_nan() {
            // Double precision keeps a NaN's payload, but promises nothing of its sign.
            x.to_bits() | self.sign_bit() | 1 << 51
        } else if self == Format::F64 {
            x.to_bits()
        } else if x.is_nan() {
            self.nan()
        } else if self == Format::F32 && rounding == Rounding::NearestEven {
            (x as f32).to_bits().into()
        } else if x.is_infinite() {
            self.infinity() | if x < 0.0 { self.sign_bit() } else { 0 }
        } else {
            Exact::of(x).round(self, rounding)
        }
    }

    pub fn encode_integer(self, number: i128, rounding: Rounding) -> u64 {
        Exact { negative: number < 0, significand: number.unsigned_abs(), exponent: 0 }
            .round(self, rounding)
    }

    /// Whether the processor's `f64` result, rounded once more, is the right one. For a sum, a
    /// product, a quotient and a root, `f64` has the twice as many bits that this takes.
    fn follows_processor(rounding: Rounding, operands: &[f64]) -> bool {
        rounding == Rounding::NearestEven || operands.iter().any(|x| !x.is_finite())
    }

    pub fn add(self, a: f64, b: f64, rounding: Rounding) -> u64 {
        if Format::follows_processor(rounding, &[a, b]) {
            return self.encode(a + b, rounding);
        }
        Exact::of(a).plus(Exact::of(b), rounding).round(self, rounding)
    }

    pub fn multiply(self, a: f64, b: f64, rounding: Rounding) -> u64 {
        if Format::follows_processor(rounding, &[a, b]) {
            return self.encode(a * b, rounding);
        }
        Exact::of(a).times(Exact::of(b)).round(self, rounding)
    }

    pub fn divide(self, a: f64, b: f64, rounding: Rounding) -> u64 {
        if Format::follows_processor(rounding, &[a, b]) || a == 0.0 || b == 0.0 {
            return self.encode(a / b, rounding);
        }
        Exact::of(a).over(Exact::of(b)).round(self, rounding)
    }

    pub fn square_root(self, a: f64, rounding: Rounding) -> u64 {
        if Format::follows_processor(rounding, &[a]) || a <= 0.0 {
            return self.encode(a.sqrt(), rounding);
        }
        Exact::of(a).square_root().round(self, rounding)
    }

    pub fn multiply_add(self, a: f64, b: f64, c: f64, rounding: Rounding) -> u64 {
        let nearest = rounding == Rounding::NearestEven;
        if nearest && self == Format::F32 {
            self.encode((a as f32).mul_add(b as f32, c as f32).into(), rounding)
        } else if (nearest && self == Format::F64) || [a, b, c].iter().any(|x| !x.is_finite()) {
            self.encode(a.mul_add(b, c), rounding)
        } else {
            Exact::of(a).times(Exact::of(b)).plus(Exact::of(c), rounding).round(self, rounding)
        }
    }
}
