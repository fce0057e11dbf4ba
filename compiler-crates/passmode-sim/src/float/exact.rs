//! Finite numbers with more bits than any format has, so that a result is rounded only once.

use super::{Format, Rounding};
use crate::types::low_bits;

/// `significand × 2^exponent`. Where bits were lost, far below any format's last, the lowest is set.
#[derive(Clone, Copy)]
pub struct Exact {
    pub negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Exact {
    pub fn of(x: f64) -> Exact {
        Exact::decode(Format::F64, x.to_bits())
    }

    pub fn decode(format: Format, bits: u64) -> Exact {
        let biased = ((bits & format.infinity()) >> format.fraction_bits) as i32;
        let hidden = u64::from(biased != 0) << format.fraction_bits;
        Exact {
            negative: bits & format.sign_bit() != 0,
            significand: (bits & low_bits(format.fraction_bits) | hidden).into(),
            exponent: biased.max(1) - format.bias() - format.fraction_bits as i32,
        }
    }

    /// The same number, which is not zero, with its highest bit at 125.
    fn normalized(self) -> Exact {
        let shift = self.significand.leading_zeros() - 2;
        let (significand, exponent) = (self.significand << shift, self.exponent - shift as i32);
        Exact { significand, exponent, ..self }
    }

    pub fn times(self, other: Exact) -> Exact {
        Exact {
            negative: self.negative != other.negative,
            significand: self.significand * other.significand,
            exponent: self.exponent + other.exponent,
        }
    }

    /// `rounding` decides only the sign of a zero.
    pub fn plus(self, other: Exact, rounding: Rounding) -> Exact {
        let mut sum = match (self.significand, other.significand) {
            (0, _) => other,
            (_, 0) => self,
            _ => {
                let mut terms = [self.normalized(), other.normalized()];
                terms.sort_by_key(|term| (term.exponent, term.significand));
                let [small, large] = terms;
                let shift = large.exponent.abs_diff(small.exponent);
                let kept = small.significand.unbounded_shr(shift);
                let kept = kept | u128::from(kept.unbounded_shl(shift) != small.significand);
                let significand = match small.negative == large.negative {
                    true => large.significand + kept,
                    false => large.significand - kept,
                };
                Exact { significand, ..large }
            }
        };
        if sum.significand == 0 && self.negative != other.negative {
            sum.negative = rounding == Rounding::Down;
        }
        sum
    }

    /// Neither is zero.
    pub fn over(self, divisor: Exact) -> Exact {
        let dividend = self.normalized();
        let inexact = !dividend.significand.is_multiple_of(divisor.significand);
        Exact {
            negative: self.negative != divisor.negative,
            significand: (dividend.significand / divisor.significand) | u128::from(inexact),
            exponent: dividend.exponent - divisor.exponent,
        }
    }

    /// It is positive.
    pub fn square_root(self) -> Exact {
        let Exact { significand, exponent, .. } = self.normalized();
        let square = significand << (exponent & 1);
        let root = square.isqrt();
        let significand = root | u128::from(root * root != square);
        Exact { negative: false, significand, exponent: exponent >> 1 }
    }

    pub fn round(self, format: Format, rounding: Rounding) -> u64 {
        let sign = if self.negative { format.sign_bit() } else { 0 };
        if self.significand == 0 {
            return sign;
        }
        // The exponent of the result's highest bit, which a subnormal lacks, and of its lowest.
        let highest = (self.exponent + self.significand.ilog2() as i32).max(1 - format.bias());
        let lowest = highest - format.fraction_bits as i32;
        let (kept, half, rest) = match u32::try_from(lowest - self.exponent - 1) {
            Ok(shift) => {
                let with_half = self.significand.unbounded_shr(shift);
                let rest = with_half.unbounded_shl(shift) != self.significand;
                (with_half >> 1, with_half & 1 == 1, rest)
            }
            Err(_) => (self.significand << (self.exponent - lowest), false, false),
        };
        let outwards = match rounding {
            Rounding::NearestEven | Rounding::NearestAway => true,
            Rounding::Zero => false,
            Rounding::Down => self.negative,
            Rounding::Up => !self.negative,
        };
        let increment = match rounding {
            Rounding::NearestEven => half && (rest || kept & 1 == 1),
            Rounding::NearestAway => half,
            Rounding::Zero | Rounding::Down | Rounding::Up => outwards && (half || rest),
        };
        // The hidden bit, and a carry out of the fraction, each add one to the exponent.
        let below = ((highest + format.bias() - 1) as u128) << format.fraction_bits;
        let magnitude = below + kept + u128::from(increment);
        sign | magnitude.min((format.infinity() - u64::from(!outwards)).into()) as u64
    }
}
