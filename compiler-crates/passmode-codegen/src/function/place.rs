//! MIR's places and operands.

use rustc_public::mir::{self, ProjectionElem};
use rustc_public::ty::Ty;

use super::Translator;
use super::memory::{Operand, Origin, Place};
use crate::error::Result;
use crate::ir::{BYTE, Flag, Opcode, Value};
use crate::layout::{Layout, Part, align_at};

impl Translator<'_> {
    pub(super) fn operand(&mut self, operand: &mir::Operand) -> Result<Operand> {
        match operand {
            mir::Operand::Copy(place) | mir::Operand::Move(place) => self.consume(place),
            mir::Operand::Constant(constant) => self.constant(&constant.const_),
            mir::Operand::RuntimeChecks(checks) => {
                let value = Value::constant(BYTE, checks.is_enabled().into());
                Ok(Operand::scalar(&self.layout(Ty::bool_ty())?, value))
            }
        }
    }

    pub(super) fn scalar_operand(&mut self, operand: &mir::Operand) -> Result<Value> {
        self.operand(operand).map(|operand| self.scalar(&operand))
    }

    /// The value in a place.
    pub(super) fn consume(&mut self, place: &mir::Place) -> Result<Operand> {
        let operand = self.project(place)?;
        Ok(self.load(operand))
    }

    /// For a place that is borrowed or written, which the analysis has kept out of registers.
    pub(super) fn place(&mut self, place: &mir::Place) -> Result<Place> {
        let operand = self.project(place)?;
        self.spill(&operand)
    }

    /// Follows the projections, and does not load what they lead to.
    pub(super) fn project(&mut self, place: &mir::Place) -> Result<Operand> {
        let mut current = self.original(place).map_or_else(|| self.local(place.local), Ok)?;
        let mut variant = None;
        for step in &place.projection {
            current = match step {
                ProjectionElem::Downcast(index) => {
                    variant = Some(index.index());
                    continue;
                }
                ProjectionElem::Deref => Operand::Memory(self.dereference(&current)?),
                ProjectionElem::Field(index, ty) => {
                    self.field(&current, variant.take(), *index, *ty)?
                }
                ProjectionElem::OpaqueCast(ty) => {
                    let layout = self.layout(*ty)?;
                    self.transmute(&current, &layout)?
                }
                ProjectionElem::Index(index) => {
                    let (array, index) = (self.spill(&current)?, self.local(*index)?);
                    let index = self.scalar(&index);
                    Operand::Memory(self.element(&array, &index)?)
                }
                ProjectionElem::ConstantIndex { offset, from_end, .. } => {
                    let array = self.spill(&current)?;
                    let index = match from_end {
                        true => self.length_less(&array, *offset),
                        false => Value::word(*offset),
                    };
                    Operand::Memory(self.element(&array, &index)?)
                }
                ProjectionElem::Subslice { from, to, .. } => {
                    let array = self.spill(&current)?;
                    let layout = self.layout(step.ty(array.layout.ty)?)?;
                    let metadata =
                        layout.shape.is_unsized().then(|| self.length_less(&array, from + to));
                    let first = self.element(&array, &Value::word(*from))?;
                    Operand::Memory(Place { metadata, layout, ..first })
                }
            };
        }
        Ok(current)
    }

    pub(super) fn dereference(&mut self, pointer: &Operand) -> Result<Place> {
        let layout = self.layout(pointer.layout().pointee())?;
        let mut parts = self.parts(pointer).into_iter();
        let address = parts.next().expect("a pointer has an address");
        Ok(Place { metadata: parts.next(), ..Place::new(address, layout, Origin::Pointee) })
    }

    /// The length of an array or a slice, without `skipped` elements.
    pub(super) fn length_less(&mut self, array: &Place, skipped: u64) -> Value {
        match &array.metadata {
            None => Value::word((array.layout.shape.fields.count() as u64).wrapping_sub(skipped)),
            Some(length) => {
                self.ir.binary(Opcode::Sub, Flag::NoUnsignedWrap, length, &Value::word(skipped))
            }
        }
    }

    pub(super) fn element(&mut self, array: &Place, index: &Value) -> Result<Place> {
        let layout = self.layout(array.layout.element())?;
        let pointer = self.ir.offset(Flag::InBoundsForward, &array.pointer, layout.size, index);
        let offset = layout.size.wrapping_mul(index.as_constant().map_or(1, |index| index as u64));
        let align = align_at(array.align, offset);
        Ok(Place { pointer, metadata: None, align, layout, origin: array.origin })
    }

    pub(super) fn field(
        &mut self,
        of: &Operand,
        variant: Option<usize>,
        index: usize,
        ty: Ty,
    ) -> Result<Operand> {
        let (layout, offset) = (self.layout(ty)?, of.layout().field_offset(variant, index));
        if let Some(values) = layout.parts.as_ref().and_then(|parts| self.pick(of, offset, parts)) {
            return Ok(Operand::Parts(layout, values));
        }
        let whole = self.spill(of)?;
        Ok(Operand::Memory(match layout.shape.is_sized() {
            true => self.at_offset(&whole, offset, layout),
            false => self.unsized_field(&whole, offset, layout)?,
        }))
    }

    /// Finds the scalars of a value that starts at `offset` among an operand's registers.
    pub(super) fn pick(&mut self, of: &Operand, offset: u64, parts: &[Part]) -> Option<Vec<Value>> {
        let Operand::Parts(layout, values) = of else { return None };
        let pick = |part: &Part| {
            let index = layout.parts.iter().flatten().position(|it| part.coincides(offset, it))?;
            Some(self.ir.reinterpret(&values[index], &part.ty))
        };
        parts.iter().map(pick).collect()
    }

    pub(super) fn at_offset(&mut self, whole: &Place, offset: u64, layout: Layout) -> Place {
        let pointer = self.ir.advance(&whole.pointer, offset);
        let align = align_at(whole.align, offset);
        Place { pointer, metadata: None, align, layout, origin: whole.origin }
    }
}
