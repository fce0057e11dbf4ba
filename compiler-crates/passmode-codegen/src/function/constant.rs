//! Constant operands.

use rustc_public::mir::{BasicBlockIdx, CallerLocation};
use rustc_public::ty::{Allocation, MirConst};

use super::memory::{Operand, Origin, Place};
use super::{Symbol, Translator};
use crate::constants::{evaluated, integer};
use crate::error::Result;
use crate::ir::Value;
use crate::layout::Part;

impl Translator<'_> {
    pub(super) fn constant(&mut self, constant: &MirConst) -> Result<Operand> {
        let layout = self.layout(constant.ty())?;
        if layout.is_empty() {
            return Ok(Operand::undefined(layout));
        }
        if let Some(parts) = &layout.parts {
            let memory = evaluated(constant)?;
            let values = parts.iter().map(|part| self.constant_scalar(memory, part)).collect();
            return Ok(Operand::Parts(layout, values));
        }
        let value = self.session.constants.of(constant)?;
        if value.is_undefined {
            return Ok(Operand::Memory(self.temporary(layout)));
        }
        let pointer = self.address_of(Symbol::Constant { value, align: layout.align });
        Ok(Operand::Memory(Place::new(pointer, layout, Origin::ReadOnly)))
    }

    fn constant_scalar(&mut self, memory: &Allocation, part: &Part) -> Value {
        let start = part.offset as usize;
        let bytes = &memory.bytes[start..][..part.size() as usize];
        if bytes.iter().all(Option::is_none) {
            return Value::undefined(part.ty.clone());
        }
        match memory.provenance.ptrs.iter().find(|(offset, _)| *offset == start) {
            Some((_, target)) => {
                self.address_of(Symbol::Allocation(target.0)).displaced(integer(bytes) as u64)
            }
            None => Value::constant(part.ty.clone(), integer(bytes)),
        }
    }

    /// The `&Location` that the terminator of `block` reports.
    pub(super) fn caller_location(&mut self, block: BasicBlockIdx) -> Result<Operand> {
        match self.instance.caller_location(block).expect("the block is this body's") {
            CallerLocation::Constant(location) => self.constant(&location),
            CallerLocation::Inherited => {
                Ok(self.inherited_location.clone().expect("the function tracks its caller"))
            }
        }
    }
}
