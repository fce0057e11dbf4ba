//! Floats of 16 bits, alone and in pairs. They also work in an ordinary program.

#[cfg(not(target_arch = "nvptx64"))]
pub(crate) mod software;

use core::cmp::Ordering;
use core::fmt;
use core::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::platform::{self, Packed};
use crate::warp::Shuffle;

const SIGNS: u32 = 0x8000_8000;

#[inline(always)]
fn bf16_from_f32(value: f32) -> u16 {
    let bits = value.to_bits();
    if value.is_nan() { 0x7fff } else { ((bits + 0x7fff + (bits >> 16 & 1)) >> 16) as u16 }
}

#[inline(always)]
fn bf16_to_f32(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 16)
}

/// What a single float and a pair have in common. A single one is computed as half a pair.
macro_rules! arithmetic {
    ($name:ident($bits:ty), $one:expr, $apply:path) => {
        impl $name {
            /// Positive zero.
            pub const ZERO: Self = Self(0);
            /// One.
            pub const ONE: Self = Self($one);

            /// The value with these bits.
            #[inline(always)]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// Its bits.
            #[inline(always)]
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            /// `self * b + c`, rounded once.
            #[inline(always)]
            pub fn mul_add(self, b: Self, c: Self) -> Self {
                Self($apply(Packed::MulAdd(self.0.into(), b.0.into(), c.0.into())) as $bits)
            }

            /// The lesser. A NaN is ignored, and -0 is less than +0.
            #[inline(always)]
            pub fn min(self, other: Self) -> Self {
                Self($apply(Packed::Min(self.0.into(), other.0.into())) as $bits)
            }

            /// The greater, likewise.
            #[inline(always)]
            pub fn max(self, other: Self) -> Self {
                Self($apply(Packed::Max(self.0.into(), other.0.into())) as $bits)
            }

            /// The value without its sign.
            #[inline(always)]
            pub fn abs(self) -> Self {
                Self(self.0 & !(SIGNS as $bits))
            }
        }

        impl Neg for $name {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(self.0 ^ SIGNS as $bits)
            }
        }

        // These are exact, and LLVM knows them for the plain operations.
        operator!($name, Add::add, AddAssign::add_assign, |a, b| a.mul_add(Self::ONE, b));
        operator!($name, Sub::sub, SubAssign::sub_assign, |a, b| b.mul_add(-Self::ONE, a));
        operator!($name, Mul::mul, MulAssign::mul_assign, |a, b| a.mul_add(b, -Self::ZERO));

        impl PartialEq for $name {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.to_f32() == other.to_f32()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.to_f32().fmt(f)
            }
        }

        impl Shuffle for $name {
            #[inline(always)]
            fn map_words(self, exchange: impl Fn(u32) -> u32 + Copy) -> Self {
                Self(self.0.map_words(exchange))
            }
        }
    };
}

macro_rules! operator {
    ($name:ident, $trait:ident::$method:ident, $assign:ident::$update:ident, |$a:ident, $b:ident| $result:expr) => {
        impl $trait for $name {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $result
            }
        }

        impl $assign for $name {
            #[inline(always)]
            fn $update(&mut self, other: Self) {
                *self = self.$method(other);
            }
        }
    };
}

macro_rules! format {
    ($(#[$doc:meta])* $single:ident, $pair:ident, $one:literal, $narrow:path, $widen:path, $apply:path) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $single(u16);

        #[doc = concat!("Two [`", stringify!($single), "`], on which one instruction works at once.")]
        ///
        /// The first is in the low bits, and so comes first in memory.
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $pair(u32);

        arithmetic!($single(u16), $one, $apply);
        arithmetic!($pair(u32), $one << 16 | $one, $apply);

        impl $single {
            /// The nearest value, or the even one of two.
            #[inline(always)]
            pub fn from_f32(value: f32) -> Self {
                Self($narrow(value))
            }

            /// The same number.
            #[inline(always)]
            pub fn to_f32(self) -> f32 {
                $widen(self.0)
            }
        }

        impl PartialOrd for $single {
            #[inline(always)]
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f32().partial_cmp(&other.to_f32())
            }
        }

        impl $pair {
            /// Packs two.
            #[inline(always)]
            pub const fn from_array([first, second]: [$single; 2]) -> Self {
                Self((second.0 as u32) << 16 | first.0 as u32)
            }

            /// Unpacks them.
            #[inline(always)]
            pub const fn to_array(self) -> [$single; 2] {
                [$single(self.0 as u16), $single((self.0 >> 16) as u16)]
            }

            /// The same value twice.
            #[inline(always)]
            pub const fn splat(value: $single) -> Self {
                Self::from_array([value; 2])
            }

            /// The nearest values.
            #[inline(always)]
            pub fn from_f32([first, second]: [f32; 2]) -> Self {
                Self::from_array([$single::from_f32(first), $single::from_f32(second)])
            }

            /// The same numbers.
            #[inline(always)]
            pub fn to_f32(self) -> [f32; 2] {
                let [first, second] = self.to_array();
                [first.to_f32(), second.to_f32()]
            }
        }
    };
}

format! {
    /// IEEE's half precision: 11 significant bits, up to 65504.
    F16, F16x2, 0x3c00, platform::f16_from_f32, platform::f16_to_f32, platform::f16x2
}

format! {
    /// The upper half of an `f32`: its range, with 8 significant bits. On NVIDIA's GPUs its
    /// arithmetic needs `sm_80`; its conversions do not.
    Bf16, Bf16x2, 0x3f80, bf16_from_f32, bf16_to_f32, platform::bf16x2
}
