//! Sets of lanes, and exchanges among them.

use core::ops::{BitAnd, BitOr, Not};

use super::{Shuffle, lane, size};
use crate::platform::{self, Source};

/// A set of a warp's lanes: CUDA's lane mask.
///
/// Its exchanges, such as [`Lanes::sync`], are for a branch that only these lanes take. All of them
/// must reach the same call with the same set. A lane that is not in the set panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lanes(u64);

impl Lanes {
    /// The lanes whose bits are set. Those that the warp does not have are left out.
    #[inline(always)]
    pub fn from_bits(bits: u64) -> Lanes {
        Lanes(bits & u64::MAX >> (u64::BITS - size()))
    }

    /// The lanes whose `vote` is true. The whole warp must reach this call.
    #[inline(always)]
    pub fn voting(vote: bool) -> Lanes {
        Lanes(super::ballot(vote))
    }

    /// The lanes before this thread's.
    #[inline(always)]
    pub fn below() -> Lanes {
        // A shift of 64 bits takes a GPU more instructions.
        Lanes(if size() == 32 { u64::from((1_u32 << lane()) - 1) } else { (1 << lane()) - 1 })
    }

    /// A bit for each lane.
    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// How many there are.
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The lowest.
    #[inline(always)]
    pub fn first(self) -> Option<u32> {
        (self.0 != 0).then(|| self.0.trailing_zeros())
    }

    /// Whether that lane is one of them.
    #[inline(always)]
    pub fn contains(self, lane: u32) -> bool {
        lane < u64::BITS && self.0 >> lane & 1 == 1
    }

    /// PTX leaves an exchange undefined if its mask lacks the lane that makes it.
    #[inline(always)]
    pub(super) fn members(self) -> u64 {
        assert!(self.contains(lane()));
        self.0
    }

    /// As [`sync`](super::sync), among these lanes.
    #[inline(always)]
    pub fn sync(self) {
        platform::sync(self.members());
    }

    /// Those of these lanes whose `vote` is true.
    #[inline(always)]
    pub fn ballot(self, vote: bool) -> Lanes {
        Lanes(platform::ballot(self.members(), vote))
    }

    /// The `value` of `lane`, or an arbitrary number if that is not one of these.
    #[inline(always)]
    pub fn shuffle<T: Shuffle>(self, value: T, lane: u32) -> T {
        let members = self.members();
        value.map_words(|word| platform::shuffle(members, word, Source::Lane, lane))
    }

    /// Those of these lanes whose `value` equals this one's.
    #[inline(always)]
    pub fn match_any(self, value: u32) -> Lanes {
        Lanes(platform::match_any(self.members(), value))
    }
}

impl BitAnd for Lanes {
    type Output = Lanes;

    #[inline(always)]
    fn bitand(self, other: Lanes) -> Lanes {
        Lanes(self.0 & other.0)
    }
}

impl BitOr for Lanes {
    type Output = Lanes;

    #[inline(always)]
    fn bitor(self, other: Lanes) -> Lanes {
        Lanes(self.0 | other.0)
    }
}

impl Not for Lanes {
    type Output = Lanes;

    #[inline(always)]
    fn not(self) -> Lanes {
        Lanes::from_bits(!self.0)
    }
}
