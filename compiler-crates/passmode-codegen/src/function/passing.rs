//! Between Rust's values and the parameters and results of a `Signature`, in both directions.

use passmode_abi::{Attribute, Captures, Cast, Param, Piece, ReturnForm, Signature, Source};

use super::Translator;
use super::memory::{Operand, Origin, Place};
use crate::error::Result;
use crate::ir::{Access, Type, Value};
use crate::layout::{Layout, align_at};

pub struct Argument {
    pub operand: Operand,
    /// Whether the callee may use the operand's memory as its own.
    pub moved: bool,
}

impl Argument {
    pub fn lent(operand: Operand) -> Argument {
        Argument { operand, moved: false }
    }
}

impl Translator<'_> {
    /// A call's operands, and the return slot if it has one.
    pub(super) fn parameters(
        &mut self,
        signature: &Signature,
        arguments: &[Argument],
        result: &Layout,
        room: Option<&Place>,
    ) -> Result<(Vec<Value>, Option<Place>)> {
        let mut slot = None;
        let values = signature.params.iter().map(|param| match param.source {
            Source::Return => Ok(slot.insert(self.room(result, room)).pointer.clone()),
            Source::Argument(index) => self.parameter(param, &arguments[index]),
        });
        Ok((values.collect::<Result<_>>()?, slot))
    }

    fn parameter(&mut self, param: &Param, argument: &Argument) -> Result<Value> {
        let operand = &argument.operand;
        let part = |this: &mut Self, index: usize| {
            let value = &this.parts(operand)[index];
            this.ir.reinterpret(value, &param.ty)
        };
        Ok(match &param.piece {
            Piece::Whole => self.immediate(operand, &param.ty),
            Piece::First => part(self, 0),
            Piece::Second { .. } => part(self, 1),
            Piece::Cast(cast) => self.pack_cast(operand, cast)?,
            Piece::Padding => Value::undefined(param.ty.clone()),
            Piece::Address => self.argument_address(param, argument)?,
            Piece::Metadata => self.spill(operand)?.metadata.expect("the argument is unsized"),
        })
    }

    fn argument_address(&mut self, param: &Param, argument: &Argument) -> Result<Value> {
        let layout = argument.operand.layout();
        let align = layout.align.max(param.attrs.align().unwrap_or(1));
        let call_copies = param.attrs.iter().any(|it| matches!(it, Attribute::ByVal(_)));
        let only_reads = [Attribute::ReadOnly, Attribute::Captures(Captures::None)];
        let only_reads = only_reads.iter().all(|promise| param.attrs.contains(promise));
        if let Operand::Memory(place) = &argument.operand {
            let is_private = match place.origin {
                Origin::ReadOnly => call_copies || only_reads,
                Origin::Stack | Origin::Pointee => call_copies || argument.moved,
            };
            if layout.shape.is_unsized() || (is_private && place.align >= align) {
                return Ok(place.pointer.clone());
            }
        }
        let copy = Place::new(self.ir.temporary(layout.size, align), layout.clone(), Origin::Stack);
        self.store(&argument.operand, &copy)?;
        Ok(copy.pointer)
    }

    /// The whole operand as one LLVM value.
    fn immediate(&mut self, operand: &Operand, ty: &Type) -> Value {
        match (operand, ty) {
            (Operand::Memory(place), _) if place.layout.parts.is_none() => {
                self.ir.load(Access::Plain, ty.clone(), &place.pointer, place.align)
            }
            (_, Type::Struct(members)) => {
                let parts = self.parts(operand).into_iter().zip(members);
                let parts: Vec<_> = parts.map(|(it, ty)| self.ir.reinterpret(&it, ty)).collect();
                self.ir.aggregate(ty.clone(), &parts)
            }
            _ => {
                let value = self.scalar(operand);
                self.ir.reinterpret(&value, ty)
            }
        }
    }

    fn unpack_immediate(&mut self, value: &Value, layout: &Layout) -> Operand {
        match layout.parts.as_deref() {
            Some([only]) => Operand::scalar(layout, self.ir.reinterpret(value, &only.ty)),
            Some(parts) => {
                let members = parts.iter().enumerate().map(|(index, part)| {
                    let member = self.ir.extract(value, index);
                    self.ir.reinterpret(&member, &part.ty)
                });
                Operand::Parts(layout.clone(), members.collect())
            }
            None => {
                let place = self.temporary(layout.clone());
                self.ir.store(Access::Plain, value, &place.pointer, place.align);
                Operand::Memory(place)
            }
        }
    }

    fn pack_cast(&mut self, operand: &Operand, cast: &Cast) -> Result<Value> {
        let buffer = self.buffer(operand.layout(), cast.size(), cast.align());
        self.store(operand, &buffer)?;
        let registers = cast.parts().map(|part| {
            let pointer = self.ir.advance(&buffer.pointer, part.offset);
            self.ir.load(Access::Plain, part.ty, &pointer, align_at(buffer.align, part.offset))
        });
        let mut registers: Vec<_> = registers.collect();
        Ok(match cast.is_aggregate() {
            true => self.ir.aggregate(cast.ty(), &registers),
            false => registers.remove(0),
        })
    }

    fn unpack_cast(&mut self, value: &Value, cast: &Cast, layout: &Layout) -> Operand {
        let buffer = self.buffer(layout, cast.size(), cast.align());
        for (index, part) in cast.parts().enumerate() {
            let register =
                if cast.is_aggregate() { self.ir.extract(value, index) } else { value.clone() };
            self.store_part(&buffer, part.offset, &register, Access::Plain);
        }
        Operand::Memory(buffer)
    }

    /// The result of a call that has no return slot.
    pub(super) fn returned(
        &mut self,
        form: &ReturnForm,
        value: &Value,
        layout: &Layout,
    ) -> Result<Operand> {
        Ok(match form {
            ReturnForm::Ignore | ReturnForm::Indirect => {
                Operand::Memory(self.temporary(layout.clone()))
            }
            ReturnForm::Whole | ReturnForm::Pair { .. } => self.unpack_immediate(value, layout),
            ReturnForm::Cast(cast) => self.unpack_cast(value, cast, layout),
        })
    }

    /// The operand of this function's `ret`.
    pub(super) fn return_value(&mut self, result: &Operand) -> Result<Option<Value>> {
        let ret = &self.signature.ret;
        Ok(match &ret.form {
            ReturnForm::Ignore | ReturnForm::Indirect => None,
            ReturnForm::Whole | ReturnForm::Pair { .. } => Some(self.immediate(result, &ret.ty)),
            ReturnForm::Cast(cast) => Some(self.pack_cast(result, cast)?),
        })
    }

    /// One of this function's own arguments, and whether its memory lasts for the whole call.
    pub(super) fn received(&mut self, source: Source, layout: &Layout) -> (Operand, bool) {
        let signature = self.signature;
        let mut params = signature.params_of(source).filter(|it| it.1.piece != Piece::Padding);
        let Some((index, first)) = params.next() else {
            return (Operand::Memory(self.temporary(layout.clone())), false);
        };
        let value = Value::parameter(first.ty.clone(), index);
        let second = params.next().map(|(index, it)| Value::parameter(it.ty.clone(), index));
        let operand = match &first.piece {
            Piece::Address => {
                let pointer = self.ir.reinterpret(&value, &Type::PTR);
                let place = Place::new(pointer, layout.clone(), Origin::Stack);
                return (Operand::Memory(Place { metadata: second, ..place }), true);
            }
            Piece::Cast(cast) => self.unpack_cast(&value, cast, layout),
            Piece::First => {
                let parts = [value].into_iter().chain(second).zip(layout.parts.iter().flatten());
                let parts = parts.map(|(value, part)| self.ir.reinterpret(&value, &part.ty));
                Operand::Parts(layout.clone(), parts.collect())
            }
            _ => self.unpack_immediate(&value, layout),
        };
        (operand, false)
    }
}
