//! Where locals and temporaries live.

use rustc_public::mir::{self, Local};

use super::Translator;
use super::memory::{Operand, Origin, Place};
use crate::error::{Failure, Result};
use crate::ir::{Lifetime, Value};
use crate::layout::Layout;

#[derive(Clone)]
pub enum Storage {
    /// It is assigned once, and is undefined until then.
    Registers(Operand),
    /// With the stack slot, if the local has one of its own.
    Memory(Place, Option<Value>),
}

/// What an assignment writes to.
pub enum Destination {
    Registers(Local, Layout),
    Memory(Place),
}

impl Destination {
    pub fn layout(&self) -> Layout {
        match self {
            Destination::Registers(_, layout) => layout.clone(),
            Destination::Memory(place) => place.layout.clone(),
        }
    }

    /// Memory in which the value can be built.
    pub fn place(&self) -> Option<&Place> {
        if let Destination::Memory(place) = self { Some(place) } else { None }
    }
}

impl Translator<'_> {
    fn storage(&mut self, local: Local) -> Result<Storage> {
        if let Some(storage) = &self.locals[local] {
            return Ok(storage.clone());
        }
        let layout = self.local_layout(local)?;
        let storage = if self.fits_registers(local, &layout) {
            Storage::Registers(Operand::undefined(layout))
        } else if layout.shape.is_sized() {
            let (slot, pointer) = self.ir.stack_slot(layout.size, layout.align);
            Storage::Memory(Place::new(pointer, layout, Origin::Stack), Some(slot))
        } else {
            return Err(Failure::Unsupported("unsized locals"));
        };
        Ok(self.locals[local].insert(storage).clone())
    }

    pub(super) fn local_layout(&mut self, local: Local) -> Result<Layout> {
        self.layout(self.body.locals()[local].ty)
    }

    fn fits_registers(&self, local: Local, layout: &Layout) -> bool {
        layout.is_empty() || (layout.parts.is_some() && !self.uses[local].needs_memory())
    }

    pub(super) fn local(&mut self, local: Local) -> Result<Operand> {
        Ok(match self.storage(local)? {
            Storage::Registers(operand) => operand,
            Storage::Memory(place, _) => Operand::Memory(place),
        })
    }

    /// Gives a local its first value, which is in memory that outlives the call.
    pub(super) fn adopt(&mut self, local: Local, place: Place) {
        self.locals[local] = Some(match self.fits_registers(local, &place.layout) {
            true => Storage::Registers(self.load(Operand::Memory(place))),
            false => Storage::Memory(place, None),
        });
    }

    pub(super) fn destination(&mut self, place: &mir::Place) -> Result<Destination> {
        if place.projection.is_empty()
            && let Storage::Registers(operand) = self.storage(place.local)?
        {
            return Ok(Destination::Registers(place.local, operand.layout().clone()));
        }
        self.place(place).map(Destination::Memory)
    }

    pub(super) fn put(&mut self, destination: Destination, value: Operand) -> Result {
        match destination {
            Destination::Registers(local, layout) => {
                let parts = self.parts(&value);
                self.locals[local] = Some(Storage::Registers(Operand::Parts(layout, parts)));
                Ok(())
            }
            Destination::Memory(place) => self.store(&value, &place),
        }
    }

    pub(super) fn mark_storage(&mut self, local: Local, edge: Lifetime) -> Result {
        if self.session.optimizes()
            && let Storage::Memory(_, Some(slot)) = self.storage(local)?
        {
            self.ir.mark_lifetime(&slot, edge);
        }
        Ok(())
    }

    /// Memory that lasts until the end of the statement.
    pub(super) fn temporary(&mut self, layout: Layout) -> Place {
        Place::new(self.ir.temporary(layout.size, layout.align), layout, Origin::Stack)
    }

    /// A temporary that also has room for `size` bytes aligned to `align`.
    pub(super) fn buffer(&mut self, layout: &Layout, size: u64, align: u64) -> Place {
        let align = layout.align.max(align);
        let pointer = self.ir.temporary(layout.size.max(size), align);
        Place { align, ..Place::new(pointer, layout.clone(), Origin::Stack) }
    }

    /// `preferred`, or else a temporary.
    pub(super) fn room(&mut self, layout: &Layout, preferred: Option<&Place>) -> Place {
        preferred.cloned().unwrap_or_else(|| self.temporary(layout.clone()))
    }
}
