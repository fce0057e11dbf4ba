//! 16-bit floats for a processor that lacks them. Each result is rounded once, to nearest even.

use crate::platform::Packed;

const SIGN: u16 = 0x8000;
/// The one that NVIDIA's GPUs make.
const NAN: u16 = 0x7fff;

#[derive(Clone, Copy)]
pub struct Format {
    fraction_bits: u32,
    bias: i32,
}

#[cfg(not(target_arch = "amdgpu"))]
pub const F16: Format = Format { fraction_bits: 10, bias: 15 };
pub const BF16: Format = Format { fraction_bits: 7, bias: 127 };

#[inline]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl Format {
    #[inline]
    fn infinity(self) -> u16 {
        ((2 * self.bias + 1) as u16) << self.fraction_bits
    }

    #[inline]
    pub fn widen(self, bits: u16) -> f32 {
        let magnitude = bits & !SIGN;
        let value = if magnitude > self.infinity() {
            f32::NAN
        } else if magnitude == self.infinity() {
            f32::INFINITY
        } else {
            // Subnormal numbers have the same unit as the least normal ones.
            let binade = (magnitude >> self.fraction_bits).max(1);
            let units = magnitude - ((binade - 1) << self.fraction_bits);
            let unit = power_of_two(i32::from(binade) - self.bias - self.fraction_bits as i32);
            (f64::from(units) * unit) as f32
        };
        if bits & SIGN == 0 { value } else { -value }
    }

    #[inline]
    pub fn round(self, value: f64) -> u16 {
        if value.is_nan() {
            return NAN;
        }
        let sign = if value.is_sign_negative() { SIGN } else { 0 };
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(1 - self.bias);
        if exponent > self.bias {
            return sign | self.infinity();
        }
        // The last bit of this sum is worth one unit of the result, so the addition rounds for us.
        let scale = power_of_two(exponent + 52 - self.fraction_bits as i32);
        let units = (value.abs() + scale).to_bits() as u16;
        sign | ((((exponent + self.bias - 1) as u16) << self.fraction_bits) + units)
    }

    #[inline]
    fn mul_add(self, [a, b, c]: [u16; 3]) -> u16 {
        let [a, b, c] = [a, b, c].map(|bits| f64::from(self.widen(bits)));
        // The product is exact, and Knuth's TwoSum gives what the sum loses.
        let product = a * b;
        let sum = product + c;
        let from_c = sum - product;
        let lost = (product - (sum - from_c)) + (c - from_c);
        // An inexact sum is made odd, so that it cannot be taken for a tie.
        let mut bits = sum.to_bits();
        if sum.is_finite() && lost != 0.0 && bits & 1 == 0 {
            bits = if (lost > 0.0) == (sum > 0.0) { bits + 1 } else { bits - 1 };
        }
        self.round(f64::from_bits(bits))
    }

    /// The one that is no NaN, or else `a` if the two are in this order. -0 is less than +0.
    #[inline]
    fn choose(self, a: u16, b: u16, order: core::cmp::Ordering) -> u16 {
        match (self.widen(a), self.widen(b)) {
            (x, y) if x.is_nan() && y.is_nan() => NAN,
            (x, y) if y.is_nan() || (!x.is_nan() && x.total_cmp(&y) == order) => a,
            _ => b,
        }
    }

    #[inline]
    pub fn apply(self, operation: Packed) -> u32 {
        let one = |shift: u32| {
            let part = |word: u32| (word >> shift) as u16;
            let result = match operation {
                Packed::MulAdd(a, b, c) => self.mul_add([a, b, c].map(part)),
                Packed::Min(a, b) => self.choose(part(a), part(b), core::cmp::Ordering::Less),
                Packed::Max(a, b) => self.choose(part(a), part(b), core::cmp::Ordering::Greater),
            };
            u32::from(result) << shift
        };
        one(0) | one(16)
    }
}
