//! Where everything lies, and the bytes themselves.
//!
//! No two spaces share an address, and each has a window of its own among the generic addresses, so
//! a missing `cvta` reaches nothing. Objects lie far apart, so neither does running off one's end.

mod bytes;
mod global;
mod pointers;

use std::ops::Range;

pub use self::bytes::{Bytes, Private};
pub use self::global::{Global, Owner};
pub use self::pointers::Pointers;
use crate::types::Space;

pub const SHARED: Range<u64> = 0x0100_0000..0x4000_0000;
pub const LOCAL: Range<u64> = 0x4000_0000..0x7000_0000;
pub const PARAMETERS: Range<u64> = 0x7000_0000..0x8000_0000;
/// Where every `.extern .shared` array starts.
pub const DYNAMIC_SHARED: u64 = SHARED.start;
/// More than all the shared memory that a block can have.
pub const SHARED_GAP: u64 = 0x4_1300;
/// Between two local variables, or two parameters.
pub const GAP: u64 = 256;

const WINDOW_BYTES: u64 = 1 << 32;
const WINDOWS: [Space; 3] = [Space::Shared, Space::Local, Space::Parameter];
const FUNCTIONS: u64 = 4 * WINDOW_BYTES;
const FUNCTION_BYTES: u64 = 16;
/// Constants are in global memory, at addresses that differ by this.
const CONSTANT_SHIFT: u64 = 1 << 62;

impl Space {
    /// What `cvta` adds to an address in this space to make it generic.
    pub fn window(self) -> u64 {
        match WINDOWS.iter().position(|&space| space == self) {
            Some(index) => (index as u64 + 1) * WINDOW_BYTES,
            None if self == Space::Constant => CONSTANT_SHIFT.wrapping_neg(),
            None => 0,
        }
    }

    /// The bits that an address in this space has. A null pointer does not survive `cvta.to`.
    pub fn address_mask(self) -> u64 {
        if WINDOWS.contains(&self) { WINDOW_BYTES - 1 } else { u64::MAX }
    }

    /// The space in whose window a generic address lies, and the address within that space.
    pub fn of_generic(address: u64) -> (Space, u64) {
        match WINDOWS.get((address / WINDOW_BYTES).wrapping_sub(1) as usize) {
            Some(&space) => (space, address % WINDOW_BYTES),
            None => (Space::Global, address),
        }
    }

    /// The space whose own addresses look like this one.
    pub fn owning(address: u64) -> Option<Space> {
        [(SHARED, Space::Shared), (LOCAL, Space::Local), (PARAMETERS, Space::Parameter)]
            .into_iter()
            .find_map(|(range, space)| range.contains(&address).then_some(space))
    }
}

pub fn function_address(index: usize) -> u64 {
    FUNCTIONS + index as u64 * FUNCTION_BYTES
}

pub fn function_at(address: u64) -> Option<usize> {
    let offset = address.checked_sub(FUNCTIONS)?;
    offset.is_multiple_of(FUNCTION_BYTES).then_some((offset / FUNCTION_BYTES) as usize)
}

/// A variable in shared, local or parameter memory.
#[derive(Clone, Copy)]
pub struct Extent {
    pub address: u64,
    pub size: u64,
    /// Where its bytes start in their store.
    pub offset: usize,
    /// Its position in [`Program::names`](crate::program::Program::names).
    pub name: usize,
}

impl Extent {
    pub fn end(&self) -> u64 {
        self.address + self.size
    }

    /// The last of `extents`, which are sorted, that does not start after `address`.
    pub fn preceding(extents: &[Extent], address: u64) -> Option<&Extent> {
        extents[..extents.partition_point(|extent| extent.address <= address)].last()
    }

    /// The one that `address` is in or is nearest to.
    pub fn nearest(extents: &[Extent], address: u64) -> Option<&Extent> {
        extents.iter().min_by_key(|extent| {
            extent.address.saturating_sub(address).max(address.saturating_sub(extent.end()))
        })
    }
}
