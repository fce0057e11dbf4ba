//! From an address to the object that it reaches, or to a finding.

use std::ops::Range;

use super::{Executor, Outcome, Stop};
use crate::memory::{self, Extent, Owner};
use crate::race::Word;
use crate::types::Space;
use crate::value::{Provenance, Value};
use crate::{Kind, Place};

/// An address that has been told from its window.
#[derive(Clone, Copy)]
pub struct Pointer {
    /// Global, shared, local or parameter.
    pub space: Space,
    pub address: u64,
    pub provenance: Provenance,
}

/// A pointer, and the object within which at least one byte of its access lies.
#[derive(Clone)]
pub struct Location {
    pub pointer: Pointer,
    pub object: Range<u64>,
    /// What makes an offset in the object's store of an address.
    pub shift: u64,
    pub is_writable: bool,
}

impl Location {
    /// Of the `size` bytes at `address`, those within the object.
    pub fn inside(&self, address: u64, size: u64) -> Range<u64> {
        address.max(self.object.start)..(address + size).min(self.object.end)
    }

    pub fn holds(&self, size: u64) -> bool {
        let address = self.pointer.address;
        self.inside(address, size) == (address..address + size)
    }

    pub fn advanced(&self, bytes: u64) -> Location {
        let pointer = Pointer { address: self.pointer.address + bytes, ..self.pointer };
        Location { pointer, ..self.clone() }
    }
}

impl Pointer {
    pub fn new(space: Space, Value { bits, provenance, .. }: Value) -> Pointer {
        let (space, address) = match (space, Space::of_generic(bits)) {
            (Space::Generic, within) | (Space::Global, within @ (Space::Parameter, _)) => within,
            (Space::Constant, _) => (Space::Global, bits.wrapping_add(space.window())),
            // A function's parameter whose address is taken lies on the stack.
            (Space::Parameter, _) if memory::LOCAL.contains(&bits) => (Space::Local, bits),
            _ => (space, bits),
        };
        Pointer { space, address, provenance }
    }

    /// The word, if other threads can reach it.
    pub fn word(self, block: u32) -> Option<Word> {
        let address = self.address & !7;
        match self.space {
            Space::Global => Some(Word { block: None, address }),
            Space::Shared => Some(Word { block: Some(block), address }),
            _ => None,
        }
    }
}

impl Executor<'_, '_> {
    #[inline(always)]
    pub(super) fn locate(&mut self, lane: usize, pointer: Pointer, size: u64) -> Outcome<Location> {
        let Some(location) = self.object(lane, pointer) else {
            return Err(self.out_of_bounds(lane, pointer, size));
        };
        let (Range { start, end }, address) = (&location.object, pointer.address);
        if address >= *end || address.saturating_add(size) <= *start || start == end {
            return Err(self.out_of_bounds(lane, pointer, size));
        }
        if address & (size - 1) != 0 {
            let detail =
                format!("the address of {size} bytes is {} past a multiple", address % size);
            return Err(self.finding_at(Kind::Misaligned, lane, pointer, detail).into());
        }
        Ok(location)
    }

    #[inline(always)]
    fn object(&mut self, lane: usize, pointer: Pointer) -> Option<Location> {
        let extents = match pointer.space {
            Space::Shared => &self.grid.shared,
            Space::Local => &self.thread(lane).variables,
            Space::Parameter => &self.grid.job.kernel.parameters,
            _ => return self.global_object(pointer),
        };
        let extent = Extent::preceding(extents, pointer.address)?;
        let shift = (extent.offset as u64).wrapping_sub(extent.address);
        let is_writable = pointer.space != Space::Parameter;
        Some(Location { pointer, object: extent.address..extent.end(), shift, is_writable })
    }

    #[inline(always)]
    fn global_object(&self, pointer: Pointer) -> Option<Location> {
        let allocation = self.grid.global.near(pointer.address)?;
        let mut object = allocation.address..allocation.address + allocation.size();
        if let Some(argument) = self.grid.argument_of(pointer) {
            let Range { start, end } = self.grid.arguments[argument];
            object = object.start.max(start)..object.end.min(end).max(object.start.max(start));
        }
        let is_writable = !matches!(allocation.owner, Owner::Variable { is_constant: true, .. });
        Some(Location { pointer, object, shift: 0, is_writable })
    }

    #[cold]
    pub(super) fn out_of_bounds(&mut self, lane: usize, pointer: Pointer, size: u64) -> Stop {
        let Pointer { space, address, .. } = pointer;
        let (mut finding, adjective) =
            (self.finding(Kind::OutOfBounds, lane, ""), space.adjective());
        let meant = match Space::of_generic(address) {
            (Space::Global, _) => Space::owning(address).filter(|&meant| meant != space),
            (window, within) => Space::owning(within).filter(|&meant| meant == window),
        };
        finding.detail = match (
            self.describe(lane, pointer).or_else(|| self.wrapped(lane, pointer)),
            meant,
        ) {
            (Some((place, length)), None) => {
                finding.place = Some(place);
                format!("it has {length} bytes, and this access of {size} is not within them")
            }
            (_, Some(meant)) => format!(
                "{address:#x} is no {adjective} address, but looks like a {} one: is a `cvta` missing?",
                meant.adjective()
            ),
            _ if space == Space::Global && self.grid.global.was_freed(address) => {
                format!("the memory at {address:#x} has been freed")
            }
            _ => format!("nothing lies at the {adjective} address {address:#x}"),
        };
        finding.into()
    }

    /// An index of 32 bits that has wrapped around takes a shared address far out of its window.
    fn wrapped(&self, lane: usize, pointer: Pointer) -> Option<(Place, u64)> {
        let generic = pointer.address.wrapping_add(pointer.space.window());
        let (far, space) = (generic.wrapping_sub(Space::Shared.window()), Space::Shared);
        let near = far & space.address_mask();
        let (mut place, size) = self.describe(lane, Pointer { space, address: near, ..pointer })?;
        place.offset = place.offset.wrapping_add((far - near).cast_signed());
        (size > 0).then_some((place, size))
    }

    /// The object that a pointer was meant to reach, and its size.
    pub(super) fn describe(&self, lane: usize, pointer: Pointer) -> Option<(Place, u64)> {
        let extents = match pointer.space {
            _ if Space::owning(pointer.address) != Some(pointer.space) => {
                return self.grid.describe_global(pointer);
            }
            Space::Shared if self.grid.shared.len() > 1 && self.grid.shared[0].size == 0 => {
                // Unless the pointer is meant for it, there is no dynamic variable to blame.
                let is_meant = pointer.address < self.grid.shared[0].address + memory::SHARED_GAP;
                &self.grid.shared[usize::from(!is_meant)..]
            }
            Space::Shared => &self.grid.shared,
            Space::Local => &self.block.threads[usize::from(self.actor(lane).thread)].variables,
            _ => &self.grid.job.kernel.parameters,
        };
        let extent = Extent::nearest(extents, pointer.address)?;
        let name = self.grid.job.program.names[extent.name].clone();
        Some((place(name, extent.address, pointer), extent.size))
    }
}

fn place(name: String, start: u64, pointer: Pointer) -> Place {
    Place { name, offset: pointer.address.wrapping_sub(start).cast_signed() }
}

impl super::Grid<'_> {
    /// The argument to which a global pointer is held.
    fn argument_of(&self, pointer: Pointer) -> Option<usize> {
        let argument = pointer.provenance.argument().filter(|&it| it < self.arguments.len())?;
        // An offset that was computed from pointers can seem to be one. It is then added to the
        // address of a variable or of the heap, which has no provenance to cancel that.
        let owner = self.global.near(pointer.address).map(|allocation| &allocation.owner);
        owner.is_none_or(|owner| *owner == Owner::Host).then_some(argument)
    }

    pub(super) fn describe_global(&self, pointer: Pointer) -> Option<(Place, u64)> {
        if pointer.space != Space::Global {
            return None;
        }
        let (address, allocation) = (pointer.address, self.global.near(pointer.address));
        let is_beside = |&argument: &usize| {
            let own = self.global.near(self.arguments[argument].start);
            own.zip(allocation).is_some_and(|(own, near)| own.address == near.address)
        };
        let distance = |&argument: &usize| {
            let Range { start, end } = self.arguments[argument];
            start.saturating_sub(address).max(address.saturating_add(1).saturating_sub(end))
        };
        let nearest = || (0..self.arguments.len()).filter(is_beside).min_by_key(distance);
        if let Some(index) = self.argument_of(pointer).or_else(nearest) {
            let (argument, start) =
                (&self.job.launch.arguments[index], self.arguments[index].start);
            return Some((place(argument.name.clone(), start, pointer), argument.size));
        }
        let allocation = allocation?;
        let name = match &allocation.owner {
            Owner::Variable { name, .. } => name.clone(),
            Owner::Heap => "memory from malloc".into(),
            Owner::Host => format!("the buffer at {:#x}", allocation.address),
        };
        Some((place(name, allocation.address, pointer), allocation.size()))
    }
}
