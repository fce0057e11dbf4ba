//! Building structs, enums and arrays.

use rustc_public::mir::AggregateKind;

use super::Translator;
use super::discriminant::tag_of;
use super::memory::{Operand, Place};
use crate::error::Result;
use crate::ir::{Access, BYTE, Flag, MemoryIntrinsic, Opcode, Predicate, Value, WORD, WORD_BYTES};
use crate::layout::{Layout, Part};

impl Translator<'_> {
    pub(super) fn aggregate(
        &mut self,
        kind: &AggregateKind,
        fields: &[Operand],
        layout: &Layout,
        room: Option<&Place>,
    ) -> Result<Operand> {
        // A union's fields all start at 0, so it does not matter which one this is.
        let variant = match kind {
            AggregateKind::RawPtr(..) => {
                let parts = fields.iter().flat_map(|field| self.parts(field)).collect();
                return Ok(Operand::Parts(layout.clone(), parts));
            }
            AggregateKind::Adt(_, variant, ..) => Some(variant.index()),
            _ => None,
        };
        self.record(layout, variant, fields, room)
    }

    /// A value from its fields. Without a variant, a coroutine starts in its first state.
    pub(super) fn record(
        &mut self,
        layout: &Layout,
        variant: Option<usize>,
        fields: &[Operand],
        room: Option<&Place>,
    ) -> Result<Operand> {
        if let Some(values) = self.record_in_registers(layout, variant, fields) {
            return Ok(Operand::Parts(layout.clone(), values));
        }
        let place = self.room(layout, room);
        for (index, field) in fields.iter().enumerate().filter(|it| !it.1.layout().is_empty()) {
            let offset = layout.field_offset(variant, index);
            let target = self.at_offset(&place, offset, field.layout().clone());
            self.store(field, &target)?;
        }
        self.set_discriminant(&place, variant.unwrap_or(0));
        Ok(Operand::Memory(place))
    }

    fn record_in_registers(
        &mut self,
        layout: &Layout,
        variant: Option<usize>,
        fields: &[Operand],
    ) -> Option<Vec<Value>> {
        let parts = layout.parts.as_ref()?;
        let mut values: Vec<_> = parts.iter().map(|it| Value::undefined(it.ty.clone())).collect();
        let mut set = |part: &Part, offset, value: &Value| {
            let index = parts.iter().position(|whole| part.coincides(offset, whole))?;
            values[index] = self.ir.reinterpret(value, &parts[index].ty);
            Some(())
        };
        for (index, field) in fields.iter().enumerate() {
            let Operand::Parts(field, held) = field else { return None };
            for (part, value) in field.parts.iter().flatten().zip(held) {
                set(part, layout.field_offset(variant, index), value)?;
            }
        }
        if let Some((tag, value)) = tag_of(layout, variant.unwrap_or(0)) {
            set(&tag, 0, &value)?;
        }
        Some(values)
    }

    /// An array of copies of `element`.
    pub(super) fn repeat(
        &mut self,
        element: &Operand,
        layout: &Layout,
        room: Option<&Place>,
    ) -> Result<Operand> {
        let array = self.room(layout, room);
        let byte = match element {
            _ if layout.is_empty() => Some(Value::undefined(BYTE)),
            Operand::Parts(_, values) => repeated_byte(values),
            Operand::Memory(_) => None,
        };
        match byte {
            Some(byte) if byte.is_undefined() => {}
            Some(byte) => {
                let operands = [(&array.pointer, array.align), (&byte, 1)];
                let bytes = Value::word(layout.size);
                self.ir.memory_intrinsic(MemoryIntrinsic::Memset, operands, &bytes, Access::Plain);
            }
            None => self.fill(&array, element)?,
        }
        Ok(Operand::Memory(array))
    }

    /// The array must not be empty.
    fn fill(&mut self, array: &Place, element: &Operand) -> Result {
        let counter = self.ir.temporary(WORD_BYTES, WORD_BYTES);
        let (again, done) = (self.ir.new_block(), self.ir.new_block());
        self.ir.store(Access::Plain, &Value::word(0), &counter, WORD_BYTES);
        self.ir.jump(again);
        self.ir.switch_to(again);
        let index = self.ir.load(Access::Plain, WORD, &counter, WORD_BYTES);
        let target = self.element(array, &index)?;
        self.store(element, &target)?;
        let next = self.ir.binary(Opcode::Add, Flag::NoUnsignedWrap, &index, &Value::word(1));
        self.ir.store(Access::Plain, &next, &counter, WORD_BYTES);
        let length = self.length_less(array, 0);
        let more = self.ir.compare(Predicate::Ult, &next, &length);
        self.ir.branch(&more, again, done);
        self.ir.switch_to(done);
        Ok(())
    }
}

/// The byte that a value consists of, where that is plain to see.
fn repeated_byte(values: &[Value]) -> Option<Value> {
    let mut defined = values.iter().filter(|value| !value.is_undefined()).peekable();
    match values {
        [only] if only.ty == BYTE => Some(only.clone()),
        _ if defined.peek().is_none() => Some(Value::undefined(BYTE)),
        _ => defined.all(|value| value.as_constant() == Some(0)).then(|| Value::constant(BYTE, 0)),
    }
}
