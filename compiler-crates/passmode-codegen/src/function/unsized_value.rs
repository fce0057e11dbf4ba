//! Slices, `dyn` values and the structs that end in one.

use rustc_public::mir::alloc::GlobalAlloc;
use rustc_public::ty::RigidTy;

use super::memory::{Operand, Place};
use super::{Symbol, Translator};
use crate::error::{Failure, Result};
use crate::ir::{Fact, Flag, Opcode, Type, Value, WORD, WORD_BYTES};
use crate::layout::Layout;

/// The entries that every vtable starts with.
pub const VTABLE_DROP: usize = 0;
pub const VTABLE_SIZE: usize = 1;
pub const VTABLE_ALIGN: usize = 2;

impl Translator<'_> {
    pub(super) fn vtable_entry(&mut self, vtable: &Value, index: usize, ty: Type) -> Value {
        let pointer = self.ir.advance(vtable, index as u64 * WORD_BYTES);
        self.ir.load_with(vec![Fact::Invariant], ty, &pointer, WORD_BYTES)
    }

    /// The last field of a struct or a tuple, and where it starts if its alignment is static.
    fn tail(&mut self, layout: &Layout) -> Result<(Layout, u64)> {
        let fields = layout.field_types()?;
        let last = fields.len() - 1;
        Ok((self.layout(fields[last])?, layout.field_offset(None, last)))
    }

    /// The alignment of a value, within a struct that is packed to `limit` if there is one.
    pub(super) fn align_of(
        &mut self,
        layout: &Layout,
        metadata: Option<&Value>,
        limit: Option<u64>,
    ) -> Result<Value> {
        let align = match (&layout.kind, metadata) {
            (RigidTy::Dynamic(..), Some(vtable)) => self.vtable_entry(vtable, VTABLE_ALIGN, WORD),
            (RigidTy::Adt(..) | RigidTy::Tuple(_), Some(vtable)) if vtable.ty != WORD => {
                let (tail, _) = self.tail(layout)?;
                let of_tail = self.align_of(&tail, metadata, layout.packing())?;
                self.ir.intrinsic("umax", Flag::None, WORD, &[&of_tail, &Value::word(layout.align)])
            }
            _ => return Ok(Value::word(layout.align.min(limit.unwrap_or(u64::MAX)))),
        };
        Ok(match limit {
            Some(limit) => {
                self.ir.intrinsic("umin", Flag::None, WORD, &[&align, &Value::word(limit)])
            }
            None => align,
        })
    }

    pub(super) fn size_of(&mut self, layout: &Layout, metadata: Option<&Value>) -> Result<Value> {
        Ok(match (&layout.kind, metadata) {
            _ if layout.shape.is_sized() => Value::word(layout.size),
            (_, None) => return Err(Failure::Unsupported("the size of an `extern` type")),
            (RigidTy::Dynamic(..), Some(vtable)) => self.vtable_entry(vtable, VTABLE_SIZE, WORD),
            (RigidTy::Str, Some(length)) => length.clone(),
            (RigidTy::Slice(element), Some(length)) => {
                let stride = Value::word(self.layout(*element)?.size);
                self.ir.binary(Opcode::Mul, Flag::NoUnsignedWrap, length, &stride)
            }
            _ => {
                // The tail's size is a multiple of its alignment, so one rounding serves for both.
                let (tail, offset) = self.tail(layout)?;
                let size = self.size_of(&tail, metadata)?;
                let end = self.ir.with_constant(Opcode::Add, &size, offset.into());
                let align = self.align_of(layout, metadata, None)?;
                self.round_up(&end, &align)
            }
        })
    }

    fn round_up(&mut self, value: &Value, align: &Value) -> Value {
        let slack = self.ir.with_constant(Opcode::Sub, align, 1);
        let padded = self.ir.binary(Opcode::Add, Flag::NoUnsignedWrap, value, &slack);
        let mask = self.negate(align);
        self.ir.binary(Opcode::And, Flag::None, &padded, &mask)
    }

    pub(super) fn unsized_field(
        &mut self,
        whole: &Place,
        offset: u64,
        of: Layout,
    ) -> Result<Place> {
        let metadata = whole.metadata.clone();
        let align = self.align_of(&of, metadata.as_ref(), whole.layout.packing())?;
        if offset == 0 || align.as_constant().is_some() {
            return Ok(Place { metadata, ..self.at_offset(whole, offset, of) });
        }
        let offset = self.round_up(&Value::word(offset), &align);
        let pointer = self.ir.offset(Flag::InBoundsForward, &whole.pointer, 1, &offset);
        let align = whole.align.min(of.align);
        Ok(Place { pointer, metadata, align, layout: of, origin: whole.origin })
    }

    /// Coerces a pointer, or a struct around one.
    pub(super) fn unsize(&mut self, from: &Operand, to: &Layout) -> Result<Operand> {
        if let RigidTy::Adt(..) = to.kind {
            let mut fields = Vec::new();
            let types = from.layout().field_types()?.into_iter().zip(to.field_types()?);
            for (index, (old, new)) in types.enumerate() {
                let (field, layout) = (self.field(from, None, index, old)?, self.layout(new)?);
                fields.push(if layout.is_empty() {
                    Operand::undefined(layout)
                } else if old == new {
                    self.load(field)
                } else {
                    self.unsize(&field, &layout)?
                });
            }
            return self.record(to, None, &fields, None);
        }
        let (old, new) = (self.dereference(from)?, self.layout(to.pointee())?);
        let metadata = self.new_metadata(old.layout, new, old.metadata)?;
        Ok(Operand::Parts(to.clone(), vec![old.pointer, metadata]))
    }

    fn new_metadata(
        &mut self,
        mut old: Layout,
        mut new: Layout,
        had: Option<Value>,
    ) -> Result<Value> {
        while let RigidTy::Adt(..) | RigidTy::Tuple(_) = new.kind {
            (old, new) = (self.tail(&old)?.0, self.tail(&new)?.0);
        }
        Ok(match (&new.kind, had) {
            (RigidTy::Dynamic(..), Some(vtable)) => match old.ty.supertrait_vtable_slot(new.ty)? {
                Some(index) => self.vtable_entry(&vtable, index, Type::PTR),
                None => vtable,
            },
            (RigidTy::Dynamic(..), None) => {
                let vtable = GlobalAlloc::VTable(old.ty, new.ty.kind().trait_principal());
                self.address_of(Symbol::Allocation(
                    vtable.vtable_allocation().expect("it is a vtable"),
                ))
            }
            _ => Value::word(old.shape.fields.count() as u64),
        })
    }
}
