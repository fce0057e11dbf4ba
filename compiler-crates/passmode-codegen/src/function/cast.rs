//! `as`, coercions and `transmute`.

use rustc_public::mir::mono::Instance;
use rustc_public::mir::{CastKind, PointerCoercion};
use rustc_public::ty::{ClosureKind, RigidTy};

use super::memory::Operand;
use super::{Symbol, Translator};
use crate::error::Result;
use crate::ir::{self, Type, Value};
use crate::layout::{Layout, Part};

impl Translator<'_> {
    pub(super) fn cast(&mut self, kind: CastKind, from: &Operand, to: &Layout) -> Result<Operand> {
        use PointerCoercion::{ClosureFnPointer, ReifyFnPointer, Unsize};
        let value = match kind {
            CastKind::Transmute | CastKind::Subtype => return self.transmute(from, to),
            CastKind::PointerCoercion(Unsize) => return self.unsize(from, to),
            CastKind::PointerCoercion(ReifyFnPointer(_) | ClosureFnPointer(_)) => {
                let instance = match &from.layout().kind {
                    RigidTy::FnDef(def, args) => Instance::resolve_for_fn_ptr(*def, args)?,
                    RigidTy::Closure(def, args) => {
                        Instance::resolve_closure(*def, args, ClosureKind::FnOnce)?
                    }
                    _ => unreachable!("`{}` is no function", from.layout().ty),
                };
                self.address_of(Symbol::Function(instance))
            }
            CastKind::PointerCoercion(_) | CastKind::PtrToPtr | CastKind::FnPtrToPtr => {
                let mut parts = self.parts(from);
                parts.truncate(to.parts.as_ref().map_or(0, Vec::len));
                return Ok(Operand::Parts(to.clone(), parts));
            }
            CastKind::PointerExposeAddress
            | CastKind::PointerWithExposedProvenance
            | CastKind::IntToInt
            | CastKind::IntToFloat
            | CastKind::FloatToInt
            | CastKind::FloatToFloat => {
                let value = self.scalar(from);
                self.convert(&value, from.layout().scalar().is_signed(), to.scalar())?
            }
        };
        Ok(Operand::scalar(to, value))
    }

    /// `as` between two scalars.
    pub(super) fn convert(&mut self, value: &Value, signed: bool, to: &Part) -> Result<Value> {
        let ty = to.ty.clone();
        match (&value.ty, &ty) {
            (Type::Float(_), Type::Float(_)) => self.float_to_float(value, ty),
            (Type::Float(_), _) => self.float_to_int(value, to.is_signed(), ty),
            (_, Type::Float(_)) => self.int_to_float(value, signed, ty),
            (Type::Ptr(_), Type::Ptr(_)) => Ok(value.clone()),
            _ => {
                let integer = self.ir.reinterpret(value, &Type::Int(ir::bits(&value.ty)));
                let resized = self.ir.resize(&integer, Type::Int(ir::bits(&ty)), signed);
                Ok(self.ir.reinterpret(&resized, &ty))
            }
        }
    }

    pub(super) fn transmute(&mut self, from: &Operand, to: &Layout) -> Result<Operand> {
        if let Some(values) = to.parts.as_ref().and_then(|parts| self.pick(from, 0, parts)) {
            return Ok(Operand::Parts(to.clone(), values));
        }
        let source = from.layout();
        Ok(Operand::Memory(match from {
            Operand::Memory(place) if source.size == to.size => place.cast(to.clone()),
            // The sizes differ only in generic code that never runs for these types.
            _ => {
                let place = self.buffer(to, source.size, source.align);
                self.store(from, &place)?;
                place
            }
        }))
    }
}
