//! Values in registers and in memory, and moving them between the two.

use rustc_public::abi::{Primitive, Scalar};

use super::Translator;
use crate::error::Result;
use crate::ir::{self, Access, Fact, MemoryIntrinsic, Value};
use crate::layout::{Layout, Part, Tiling, align_at};
use crate::target::Copies;

/// A typed address.
#[derive(Clone)]
pub struct Place {
    pub pointer: Value,
    /// The length or the vtable of an unsized value.
    pub metadata: Option<Value>,
    /// It is less than the type's within a packed struct.
    pub align: u64,
    pub layout: Layout,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A local, an argument or the return slot.
    Stack,
    /// A constant, or a kernel's parameter. Nothing may write it.
    ReadOnly,
    /// Whatever a pointer of the program points to.
    Pointee,
}

#[derive(Clone)]
pub enum Operand {
    /// One value for each of the layout's parts.
    Parts(Layout, Vec<Value>),
    Memory(Place),
}

impl Place {
    pub fn new(pointer: Value, layout: Layout, origin: Origin) -> Place {
        Place { pointer, metadata: None, align: layout.align, layout, origin }
    }

    /// The pointer, then any metadata.
    pub fn address(&self) -> Vec<Value> {
        [&self.pointer].into_iter().chain(&self.metadata).cloned().collect()
    }

    /// The same bytes as another type.
    pub fn cast(&self, layout: Layout) -> Place {
        Place { layout, ..self.clone() }
    }
}

impl Operand {
    pub fn scalar(layout: &Layout, value: Value) -> Operand {
        Operand::Parts(layout.clone(), vec![value])
    }

    /// The layout must have parts.
    pub fn undefined(layout: Layout) -> Operand {
        let parts = layout.parts.iter().flatten();
        let parts = parts.map(|part| Value::undefined(part.ty.clone())).collect();
        Operand::Parts(layout, parts)
    }

    pub fn layout(&self) -> &Layout {
        match self {
            Operand::Parts(layout, _) => layout,
            Operand::Memory(place) => &place.layout,
        }
    }
}

impl Translator<'_> {
    /// Brings the value into registers if it fits there.
    pub(super) fn load(&mut self, operand: Operand) -> Operand {
        if operand.layout().parts.is_none() {
            return operand;
        }
        Operand::Parts(operand.layout().clone(), self.parts(&operand))
    }

    /// Assumes nothing of the bytes.
    fn load_bits(&mut self, place: &Place, part: &Part, access: Access) -> Value {
        let pointer = self.ir.advance(&place.pointer, part.offset);
        self.ir.load(access, part.ty.clone(), &pointer, align_at(place.align, part.offset))
    }

    pub(super) fn load_part(&mut self, place: &Place, part: &Part, access: Access) -> Value {
        if access != Access::Plain || !self.session.optimizes() {
            return self.load_bits(place, part, access);
        }
        let pointer = self.ir.advance(&place.pointer, part.offset);
        let align = align_at(place.align, part.offset);
        self.ir.load_with(facts(part), part.ty.clone(), &pointer, align)
    }

    pub(super) fn store_part(&mut self, place: &Place, offset: u64, value: &Value, access: Access) {
        if !value.is_undefined() || access != Access::Plain {
            let pointer = self.ir.advance(&place.pointer, offset);
            self.ir.store(access, value, &pointer, align_at(place.align, offset));
        }
    }

    /// The operand's layout must have parts.
    pub(super) fn parts(&mut self, operand: &Operand) -> Vec<Value> {
        match operand {
            Operand::Parts(_, values) => values.clone(),
            Operand::Memory(place) => {
                let Some(parts) = &place.layout.parts else {
                    unreachable!("`{}` has no parts", place.layout.ty)
                };
                parts.iter().map(|part| self.load_part(place, part, Access::Plain)).collect()
            }
        }
    }

    /// The value of a scalar, or the address in a wide pointer.
    pub(super) fn scalar(&mut self, operand: &Operand) -> Value {
        self.parts(operand).swap_remove(0)
    }

    /// Where the operand is, or a temporary that holds it.
    pub(super) fn spill(&mut self, operand: &Operand) -> Result<Place> {
        match operand {
            Operand::Memory(place) => Ok(place.clone()),
            Operand::Parts(..) => self.private_copy(operand),
        }
    }

    pub(super) fn private_copy(&mut self, operand: &Operand) -> Result<Place> {
        let place = self.temporary(operand.layout().clone());
        self.store(operand, &place)?;
        Ok(place)
    }

    /// Writes the operand by its own layout.
    pub(super) fn store(&mut self, operand: &Operand, to: &Place) -> Result {
        self.store_as(operand, to, Access::Plain)
    }

    pub(super) fn store_as(&mut self, operand: &Operand, to: &Place, access: Access) -> Result {
        match operand {
            Operand::Parts(layout, values) => {
                for (part, value) in layout.parts.iter().flatten().zip(values) {
                    self.store_part(to, part.offset, value, access);
                }
            }
            Operand::Memory(from) if from.pointer == to.pointer && access == Access::Plain => {}
            Operand::Memory(from) => self.copy(from, to, access)?,
        }
        Ok(())
    }

    fn copy(&mut self, from: &Place, to: &Place, access: Access) -> Result {
        // Between locals, LLVM removes a `memcpy` more readily than scalar accesses.
        let leaves_stack = [from.origin, to.origin].contains(&Origin::Pointee);
        if self.target.copies == Copies::Avoided
            && leaves_stack
            && let Tiling::Scalars(parts) = self.session.layouts.tiling(&from.layout)?
        {
            // A `memcpy` asks nothing of the bytes, so these loads carry no facts either.
            let values: Vec<_> = parts.iter().map(|it| self.load_bits(from, it, access)).collect();
            for (part, value) in parts.iter().zip(&values) {
                self.store_part(to, part.offset, value, access);
            }
        } else if from.layout.size > 0 {
            let operands = [(&to.pointer, to.align), (&from.pointer, from.align)];
            let bytes = Value::word(from.layout.size);
            self.ir.memory_intrinsic(MemoryIntrinsic::Memcpy, operands, &bytes, access);
        }
        Ok(())
    }
}

/// What the type says of a scalar's values.
fn facts(part: &Part) -> Vec<Fact> {
    let Scalar::Initialized { value, valid_range: range } = part.scalar else { return Vec::new() };
    let max = u128::MAX >> (128 - ir::bits(&part.ty));
    match value {
        Primitive::Int { .. } if range.start != range.end.wrapping_add(1) & max => {
            vec![Fact::Initialized, Fact::Range(range.start, range.end)]
        }
        Primitive::Pointer(_) if !range.contains(0) => vec![Fact::Initialized, Fact::NonNull],
        _ => vec![Fact::Initialized],
    }
}
