//! Float operations. Where the target has no exact instructions for one, it
//! calls rustc's runtime library, which is then compiled into the module.

use passmode_abi::kernel::Device;
use passmode_manifest::FloatMode;
use rustc_public::abi::FloatLength::{self, F16, F32, F64, F128};
use rustc_public::mir::BinOp;

use super::Translator;
use super::arithmetic::sign_letter;
use crate::error::Result;
use crate::ir::{self, BYTE, Conversion, Flag, I32, Opcode, Predicate, Type, Value};
use crate::substitutes::needs_every_rounding;
use crate::target::Math;

const I128: Type = Type::Int(128);
const SINGLE: Type = Type::Float(F32);

fn length(ty: &Type) -> FloatLength {
    let Type::Float(length) = ty else { unreachable!("`{ty}` is not a float") };
    *length
}

/// How the runtime library's symbols name a float type.
fn mode(ty: &Type) -> &'static str {
    match length(ty) {
        F16 => "hf",
        F32 => "sf",
        F64 => "df",
        F128 => "tf",
    }
}

impl Translator<'_> {
    fn is_emulated(&self, ty: &Type) -> bool {
        (self.target.emulates)(ty)
    }

    /// Adds to `flag` what the float mode allows. `has_estimate` is for a quotient or a root.
    fn relaxed(&self, flag: Flag, ty: &Type, has_estimate: bool) -> Flag {
        let mode = self.session.options.float;
        if mode == FloatMode::Strict || needs_every_rounding(self.instance) {
            return flag;
        }
        let is_single = matches!(ty, Type::Float(F32));
        let is_gpu = self.session.planner.device != Device::Host;
        match (flag, mode == FloatMode::Fast && has_estimate && is_single && is_gpu) {
            (Flag::None, true) => Flag::Approximate,
            (Flag::None, false) if !has_estimate => Flag::Contract,
            (Flag::Algebraic, true) => Flag::AlgebraicApproximate,
            _ => flag,
        }
    }

    pub(super) fn math(&mut self, function: Math, args: &[Value]) -> Result<Value> {
        let ty = args[0].ty.clone();
        if (self.target.has_math)(function) && !self.is_emulated(&ty) {
            // rustc's `nsz` on `min` and `max` is left out. It lets LLVM change the sign of a zero
            // that is less than the other operand, and Rust allows that only between two zeros.
            let flag = match function.llvm {
                "sqrt" => self.relaxed(Flag::None, &ty, true),
                _ => Flag::None,
            };
            let args: Vec<_> = args.iter().collect();
            return Ok(self.ir.intrinsic(function.llvm, flag, ty, &args));
        }
        let symbol = match length(&ty) {
            F16 => {
                let widen = |arg: &Value| match arg.ty {
                    Type::Float(_) => self.ir.convert(Conversion::FpExt, arg, SINGLE),
                    _ => arg.clone(),
                };
                let args: Vec<_> = args.iter().map(widen).collect();
                let result = self.math(function, &args)?;
                return self.float_to_float(&result, ty);
            }
            _ if function == Math::INTEGER_POWER => format!("__powi{}2", mode(&ty)),
            F32 => format!("{}f", function.c),
            F64 => function.c.into(),
            F128 => format!("{}f128", function.c),
        };
        self.call_runtime(&symbol, args)
    }

    pub(super) fn float_negation(&mut self, value: &Value) -> Value {
        if !self.is_emulated(&value.ty) {
            return self.ir.float_negation(value);
        }
        let bits = self.ir.reinterpret(value, &I128);
        let negated = self.ir.with_constant(Opcode::Xor, &bits, 1 << 127);
        self.ir.reinterpret(&negated, &value.ty)
    }

    /// A comparison gives a `bool`.
    pub(super) fn float_binary(
        &mut self,
        op: BinOp,
        flag: Flag,
        a: &Value,
        b: &Value,
    ) -> Result<Value> {
        let (opcode, name) = match op {
            BinOp::Add => (Opcode::FAdd, "add"),
            BinOp::Sub => (Opcode::FSub, "sub"),
            BinOp::Mul => (Opcode::FMul, "mul"),
            BinOp::Div => (Opcode::FDiv, "div"),
            BinOp::Rem if !(self.target.has_math)(Math::REMAINDER) => {
                return self.math(Math::REMAINDER, &[a.clone(), b.clone()]);
            }
            BinOp::Rem => (Opcode::FRem, "rem"),
            _ => return self.float_comparison(op, a, b),
        };
        let flag = self.relaxed(flag, &a.ty, op == BinOp::Div);
        match self.is_emulated(&a.ty) {
            true => self.call_runtime(&format!("__{name}tf3"), &[a.clone(), b.clone()]),
            false => Ok(self.ir.binary(opcode, flag, a, b)),
        }
    }

    fn float_comparison(&mut self, op: BinOp, a: &Value, b: &Value) -> Result<Value> {
        let (predicate, name) = match op {
            BinOp::Eq => (Predicate::FloatEq, "eq"),
            BinOp::Ne => (Predicate::FloatNe, "ne"),
            BinOp::Lt => (Predicate::FloatLt, "lt"),
            BinOp::Le => (Predicate::FloatLe, "le"),
            BinOp::Gt => (Predicate::FloatGt, "gt"),
            BinOp::Ge => (Predicate::FloatGe, "ge"),
            _ => unreachable!("{op:?} is no operation on floats"),
        };
        if self.is_emulated(&a.ty) {
            let order = self.call_runtime(&format!("__{name}tf2"), &[a.clone(), b.clone()])?;
            let order = self.ir.resize(&order, I32, true);
            return self.scalar_binary(op, true, &order, &Value::constant(I32, 0));
        }
        let holds = self.ir.compare(predicate, a, b);
        Ok(self.ir.reinterpret(&holds, &BYTE))
    }

    pub(super) fn float_to_float(&mut self, value: &Value, ty: Type) -> Result<Value> {
        let (conversion, name) = match ir::bits(&value.ty).cmp(&ir::bits(&ty)) {
            std::cmp::Ordering::Equal => return Ok(value.clone()),
            std::cmp::Ordering::Less => (Conversion::FpExt, "extend"),
            std::cmp::Ordering::Greater => (Conversion::FpTrunc, "trunc"),
        };
        if self.is_emulated(&value.ty) || self.is_emulated(&ty) {
            let symbol = format!("__{name}{}{}2", mode(&value.ty), mode(&ty));
            return self.call_runtime(&symbol, std::slice::from_ref(value));
        }
        Ok(self.ir.convert(conversion, value, ty))
    }

    pub(super) fn int_to_float(&mut self, value: &Value, signed: bool, ty: Type) -> Result<Value> {
        if !self.is_emulated(&value.ty) && !self.is_emulated(&ty) {
            let conversion = if signed { Conversion::SiToFp } else { Conversion::UiToFp };
            return Ok(self.ir.convert(conversion, value, ty));
        }
        // An integer that an `f32` must round is infinite as an `f16`, so nothing rounds twice.
        let through = if length(&ty) == F16 { SINGLE } else { ty.clone() };
        let symbol = format!("__float{}ti{}", if signed { "" } else { "un" }, mode(&through));
        let wide = self.ir.resize(value, I128, signed);
        let float = self.call_runtime(&symbol, &[wide])?;
        self.float_to_float(&float, ty)
    }

    /// For a value that is known to fit.
    pub(super) fn float_to_fitting_int(
        &mut self,
        value: &Value,
        signed: bool,
        ty: Type,
    ) -> Result<Value> {
        if self.is_emulated(&value.ty) || self.is_emulated(&ty) {
            return self.float_to_int(value, signed, ty);
        }
        Ok(self.ir.convert(if signed { Conversion::FpToSi } else { Conversion::FpToUi }, value, ty))
    }

    /// Saturates, as `as` does.
    pub(super) fn float_to_int(&mut self, value: &Value, signed: bool, ty: Type) -> Result<Value> {
        let sign = sign_letter(signed);
        if !self.is_emulated(&value.ty) && !self.is_emulated(&ty) {
            return Ok(self.ir.intrinsic(&format!("fpto{sign}i.sat"), Flag::None, ty, &[value]));
        }
        let value = match length(&value.ty) {
            F16 => self.float_to_float(value, SINGLE)?,
            _ => value.clone(),
        };
        let symbol = format!("__fix{}{}ti", if signed { "" } else { "uns" }, mode(&value.ty));
        let mut wide = self.call_runtime(&symbol, &[value])?;
        let greatest = u128::MAX >> (128 - ir::bits(&ty) + u32::from(signed));
        for (clamp, bound) in [("min", greatest), ("max", if signed { !greatest } else { 0 })] {
            let operands = [&wide, &Value::constant(I128, bound)];
            wide = self.ir.intrinsic(&format!("{sign}{clamp}"), Flag::None, I128, &operands);
        }
        Ok(self.ir.resize(&wide, ty, signed))
    }
}
