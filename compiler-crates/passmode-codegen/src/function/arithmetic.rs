//! Unary and binary operators. Those of floats are in `float`.

use rustc_public::mir::{BinOp, UnOp};
use rustc_public::ty::RigidTy;

use super::Translator;
use super::memory::Operand;
use crate::error::Result;
use crate::ir::{self, BIT, BYTE, Flag, Opcode, Predicate, Type, Value};

fn integer_predicate(op: BinOp, signed: bool) -> Option<Predicate> {
    let (if_signed, if_unsigned) = match op {
        BinOp::Eq => (Predicate::Eq, Predicate::Eq),
        BinOp::Ne => (Predicate::Ne, Predicate::Ne),
        BinOp::Lt => (Predicate::Slt, Predicate::Ult),
        BinOp::Le => (Predicate::Sle, Predicate::Ule),
        BinOp::Gt => (Predicate::Sgt, Predicate::Ugt),
        BinOp::Ge => (Predicate::Sge, Predicate::Uge),
        _ => return None,
    };
    Some(if signed { if_signed } else { if_unsigned })
}

/// The letter by which LLVM's intrinsics tell signed from unsigned.
pub fn sign_letter(signed: bool) -> char {
    if signed { 's' } else { 'u' }
}

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: UnOp, operand: &Operand) -> Vec<Value> {
        let mut parts = self.parts(operand);
        let value = parts.remove(0);
        vec![match op {
            UnOp::PtrMetadata => return parts,
            UnOp::Neg => self.negate(&value),
            UnOp::Not if operand.layout().kind != RigidTy::Bool => {
                self.ir.with_constant(Opcode::Xor, &value, u128::MAX)
            }
            // Constants stay so, which keeps the dead side of a branch out of the module.
            UnOp::Not => match value.as_constant() {
                Some(truth) => Value::constant(BYTE, truth ^ 1),
                None => self.ir.with_constant(Opcode::Xor, &value, 1),
            },
        }]
    }

    pub(super) fn negate(&mut self, value: &Value) -> Value {
        match value.ty {
            Type::Float(_) => self.float_negation(value),
            _ => {
                let zero = Value::constant(value.ty.clone(), 0);
                self.ir.binary(Opcode::Sub, Flag::None, &zero, value)
            }
        }
    }

    pub(super) fn binary(&mut self, op: BinOp, a: &Operand, b: &Operand) -> Result<Value> {
        let (left, right) = (self.parts(a), self.parts(b));
        if op == BinOp::Offset {
            let stride = self.layout(a.layout().pointee())?.size;
            let flag = match b.layout().scalar().is_signed() {
                true => Flag::InBounds,
                false => Flag::InBoundsForward,
            };
            return Ok(self.ir.offset(flag, &left[0], stride, &right[0]));
        }
        if left.len() == 1 {
            return self.scalar_binary(op, a.layout().scalar().is_signed(), &left[0], &right[0]);
        }
        // Wide pointers compare by address, then by metadata.
        let same_address = self.ir.compare(Predicate::Eq, &left[0], &right[0]);
        let by_address = self.scalar_binary(op, false, &left[0], &right[0])?;
        let by_metadata = self.scalar_binary(op, false, &left[1], &right[1])?;
        Ok(self.ir.select(&same_address, &by_metadata, &by_address))
    }

    /// A comparison gives a `bool`.
    pub(super) fn scalar_binary(
        &mut self,
        op: BinOp,
        signed: bool,
        a: &Value,
        b: &Value,
    ) -> Result<Value> {
        if let Type::Float(_) = a.ty {
            return self.float_binary(op, Flag::None, a, b);
        }
        if let Some(predicate) = integer_predicate(op, signed) {
            let holds = self.ir.compare(predicate, a, b);
            return Ok(self.ir.reinterpret(&holds, &BYTE));
        }
        let by_sign = |if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
        let no_wrap = if signed { Flag::NoSignedWrap } else { Flag::NoUnsignedWrap };
        let (opcode, flag) = match op {
            BinOp::Add => (Opcode::Add, Flag::None),
            BinOp::Sub => (Opcode::Sub, Flag::None),
            BinOp::Mul => (Opcode::Mul, Flag::None),
            BinOp::AddUnchecked => (Opcode::Add, no_wrap),
            BinOp::SubUnchecked => (Opcode::Sub, no_wrap),
            BinOp::MulUnchecked => (Opcode::Mul, no_wrap),
            BinOp::Div => (by_sign(Opcode::SDiv, Opcode::UDiv), Flag::None),
            BinOp::Rem => (by_sign(Opcode::SRem, Opcode::URem), Flag::None),
            BinOp::BitAnd => (Opcode::And, Flag::None),
            BinOp::BitOr => (Opcode::Or, Flag::None),
            BinOp::BitXor => (Opcode::Xor, Flag::None),
            BinOp::Shl | BinOp::ShlUnchecked => (Opcode::Shl, Flag::None),
            BinOp::Shr | BinOp::ShrUnchecked => (by_sign(Opcode::AShr, Opcode::LShr), Flag::None),
            BinOp::Cmp => {
                let name = format!("{}cmp", sign_letter(signed));
                return Ok(self.ir.intrinsic(&name, Flag::None, BYTE, &[a, b]));
            }
            _ => unreachable!("{op:?} is no operation on two integers"),
        };
        // Only the operands of a shift can differ in width.
        let mut b = self.ir.resize(b, a.ty.clone(), false);
        if matches!(op, BinOp::Shl | BinOp::Shr) {
            b = self.ir.with_constant(Opcode::And, &b, (ir::bits(&a.ty) - 1).into());
        }
        Ok(self.ir.binary(opcode, flag, a, &b))
    }

    /// The wrapped result, and whether it overflowed.
    pub(super) fn checked(&mut self, op: BinOp, a: &Operand, b: &Operand) -> Vec<Value> {
        let signed = a.layout().scalar().is_signed();
        let (a, b) = (self.scalar(a), self.scalar(b));
        let (result, overflowed) = match (op, signed) {
            // LLVM's own form of this one, which it can reason about.
            (BinOp::Sub, false) => (
                self.ir.binary(Opcode::Sub, Flag::None, &a, &b),
                self.ir.compare(Predicate::Ult, &a, &b),
            ),
            _ => {
                let opcode = match op {
                    BinOp::Add => Opcode::Add,
                    BinOp::Sub => Opcode::Sub,
                    _ => Opcode::Mul,
                };
                let name = format!("{}{opcode}.with.overflow", sign_letter(signed));
                let ty = Type::Struct(vec![a.ty.clone(), BIT]);
                let pair = self.ir.intrinsic(&name, Flag::None, ty, &[&a, &b]);
                (self.ir.extract(&pair, 0), self.ir.extract(&pair, 1))
            }
        };
        vec![result, self.ir.reinterpret(&overflowed, &BYTE)]
    }
}
