//! Exchanges within a warp: the run of [`size`] neighbouring threads that a GPU executes together.
//!
//! Every lane that has not left the kernel must reach the same call. A shuffle from a lane that has
//! left, or that the block does not have, gives an arbitrary number. Lanes, distances and masks are
//! taken modulo [`size`]. For a call that only some lanes reach, see [`Lanes`].

mod lanes;

pub use self::lanes::Lanes;
use crate::platform::{self, EVERY_LANE, Reduction, Source};

/// How many lanes a warp has: 64 on AMD's data centre GPUs, otherwise 32.
#[inline(always)]
pub fn size() -> u32 {
    platform::warp_size()
}

/// The thread's position in its warp.
#[inline(always)]
pub fn lane() -> u32 {
    platform::lane()
}

/// The `value` of that lane.
#[inline(always)]
pub fn shuffle<T: Shuffle>(value: T, lane: u32) -> T {
    value.map_words(|word| platform::shuffle(EVERY_LANE, word, Source::Lane, lane))
}

/// The `value` of the lane `distance` below this one, or this lane's own if there is none.
#[inline(always)]
pub fn shuffle_up<T: Shuffle>(value: T, distance: u32) -> T {
    value.map_words(|word| platform::shuffle(EVERY_LANE, word, Source::Below, distance))
}

/// The `value` of the lane `distance` above this one, or this lane's own if there is none.
#[inline(always)]
pub fn shuffle_down<T: Shuffle>(value: T, distance: u32) -> T {
    value.map_words(|word| platform::shuffle(EVERY_LANE, word, Source::Above, distance))
}

/// The `value` of lane `lane() ^ mask`.
#[inline(always)]
pub fn shuffle_xor<T: Shuffle>(value: T, mask: u32) -> T {
    value.map_words(|word| platform::shuffle(EVERY_LANE, word, Source::Xor, mask))
}

/// A bit for each lane, set if its `vote` is true.
#[inline(always)]
pub fn ballot(vote: bool) -> u64 {
    platform::ballot(EVERY_LANE, vote)
}

/// Whether any lane's `vote` is true.
#[inline(always)]
pub fn any(vote: bool) -> bool {
    ballot(vote) != 0
}

/// Whether every lane's `vote` is true.
#[inline(always)]
pub fn all(vote: bool) -> bool {
    !any(!vote)
}

/// Waits for the warp's other lanes, like CUDA's `__syncwarp`. What they wrote before it, all of
/// them see after it.
#[inline(always)]
pub fn sync() {
    platform::sync(EVERY_LANE);
}

/// The lanes whose `value` equals this one's.
#[inline(always)]
pub fn match_any(value: u32) -> Lanes {
    Lanes::from_bits(platform::match_any(EVERY_LANE, value))
}

/// Combines all lanes' values in pairs, in a fixed order. Every lane gets the same result if
/// `combine` is commutative. The warp must be whole: no lane has left, and the block has them all.
#[inline(always)]
pub fn reduce<T: Shuffle>(mut value: T, combine: impl Fn(T, T) -> T) -> T {
    let mut distance = size() / 2;
    while distance > 0 {
        value = combine(value, shuffle_xor(value, distance));
        distance /= 2;
    }
    value
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident = $reduction:expr;)+) => {
        $(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name<T: Integer>(value: T) -> T {
                value.map_words(|word| platform::reduce(EVERY_LANE, $reduction, word))
            }
        )+

        impl Lanes {$(
            #[doc = concat!("As [`", stringify!($name), "`], among these lanes.")]
            #[inline(always)]
            pub fn $name<T: Integer>(self, value: T) -> T {
                value.map_words(|word| platform::reduce(self.members(), $reduction, word))
            }
        )+}
    };
}

reductions! {
    /// The wrapping sum of the lanes' values.
    reduce_add = Reduction::Add;
    /// The least of the lanes' values.
    reduce_min = if T::SIGNED { Reduction::SignedMin } else { Reduction::Min };
    /// The greatest of the lanes' values.
    reduce_max = if T::SIGNED { Reduction::SignedMax } else { Reduction::Max };
    /// The bits that are set in every lane's value.
    reduce_and = Reduction::And;
    /// The bits that are set in any lane's value.
    reduce_or = Reduction::Or;
    /// The bits that are set in an odd number of the lanes' values.
    reduce_xor = Reduction::Xor;
}

/// `u32` and `i32`, which NVIDIA's GPUs reduce in one instruction. That needs `sm_80`.
pub trait Integer: Shuffle + sealed::Sign {}

impl Integer for u32 {}
impl Integer for i32 {}

mod sealed {
    pub trait Sign {
        const SIGNED: bool;
    }

    impl Sign for u32 {
        const SIGNED: bool = false;
    }

    impl Sign for i32 {
        const SIGNED: bool = true;
    }
}

/// What can be shuffled: numbers, and arrays of them.
pub trait Shuffle: Copy {
    /// Passes each 32-bit word of the value through `exchange`, which may return any bits.
    fn map_words(self, exchange: impl Fn(u32) -> u32 + Copy) -> Self;
}

macro_rules! shuffle_as {
    ($($ty:ty),+ => |$value:ident, $exchange:ident| $body:expr) => {$(
        impl Shuffle for $ty {
            #[inline(always)]
            fn map_words(self, $exchange: impl Fn(u32) -> u32 + Copy) -> Self {
                let $value = self;
                $body
            }
        }
    )+};
}

shuffle_as!(u8, u16, u32, i8, i16, i32 => |value, exchange| exchange(value as u32) as Self);
shuffle_as!(u64, i64, usize, isize => |value, exchange| {
    let (low, high) = (exchange(value as u32), exchange((value as u64 >> 32) as u32));
    (u64::from(high) << 32 | u64::from(low)) as Self
});
shuffle_as!(f32, f64 => |value, exchange| Self::from_bits(value.to_bits().map_words(exchange)));

impl<T: Shuffle, const N: usize> Shuffle for [T; N] {
    #[inline(always)]
    fn map_words(mut self, exchange: impl Fn(u32) -> u32 + Copy) -> Self {
        for element in &mut self {
            *element = element.map_words(exchange);
        }
        self
    }
}
