//! SIMD intrinsics that compute: each is a scalar operation on every lane, or across them.

use rustc_public::mir::BinOp;

use super::Emitted;
use crate::error::Result;
use crate::function::Translator;
use crate::function::arithmetic::sign_letter;
use crate::function::memory::Operand;
use crate::ir::{BIT, BYTE, Flag, Opcode, Type, Value};
use crate::layout::{Layout, Part};
use crate::target::Math;

fn operator(name: &str) -> Option<BinOp> {
    Some(match name {
        "add" => BinOp::Add,
        "sub" => BinOp::Sub,
        "mul" => BinOp::Mul,
        "div" => BinOp::Div,
        "rem" => BinOp::Rem,
        "shl" => BinOp::ShlUnchecked,
        "shr" => BinOp::ShrUnchecked,
        "and" => BinOp::BitAnd,
        "or" => BinOp::BitOr,
        "xor" => BinOp::BitXor,
        _ => return None,
    })
}

fn comparison(name: &str) -> Option<BinOp> {
    Some(match name {
        "eq" => BinOp::Eq,
        "ne" => BinOp::Ne,
        "lt" => BinOp::Lt,
        "le" => BinOp::Le,
        "gt" => BinOp::Gt,
        "ge" => BinOp::Ge,
        _ => return None,
    })
}

fn math(name: &str) -> Option<Math> {
    let name = if name == "relaxed_fma" { "fmuladd" } else { name };
    Math::named(name).or_else(|| Math::named(name.strip_prefix('f')?))
}

impl Translator<'_> {
    pub(super) fn lane_arithmetic(
        &mut self,
        name: &str,
        args: &[Operand],
        result: &Layout,
    ) -> Result<Emitted> {
        if let Some(name) = name.strip_prefix("reduce_") {
            return self.reduce(name, args, result);
        }
        let signed = self.lane_layout(args[0].layout())?.0.scalar().is_signed();
        let (lane, count) = self.lane_layout(result)?;
        let vectors = args.iter().map(|arg| self.lanes(arg)).collect::<Result<Vec<_>>>()?;
        let mut lanes = Vec::new();
        for index in 0..count {
            let args: Vec<_> = vectors.iter().map(|lanes| lanes[index].clone()).collect();
            match self.lane(name, &args, signed, lane.scalar())? {
                Emitted::Done(value) => lanes.push(value),
                Emitted::NotSupported => return Ok(Emitted::NotSupported),
            }
        }
        Ok(Emitted::Done(self.vector(result, &lanes)))
    }

    fn lane(
        &mut self,
        name: &str,
        args: &[Value],
        signed: bool,
        to: &Part,
    ) -> Result<Emitted<Value>> {
        Ok(Emitted::Done(match (name, args) {
            ("neg", [x]) => self.negate(x),
            ("cast" | "as" | "cast_ptr" | "expose_provenance" | "with_exposed_provenance", [x]) => {
                self.convert(x, signed, to)?
            }
            (_, [a, b]) if let Some(op) = operator(name) => self.scalar_binary(op, signed, a, b)?,
            (_, [a, b]) if let Some(op) = comparison(name) => {
                let holds = self.scalar_binary(op, signed, a, b)?;
                let holds = self.ir.reinterpret(&holds, &BIT);
                self.ir.resize(&holds, to.ty.clone(), true)
            }
            _ if let Some(function) = math(name) => self.math(function, args)?,
            _ => return Ok(self.bit_intrinsic(name, args, to)),
        }))
    }

    fn reduce(&mut self, name: &str, args: &[Operand], result: &Layout) -> Result<Emitted> {
        let name = name.split('_').next().unwrap_or(name);
        if let "all" | "any" = name {
            let opcode = if name == "all" { Opcode::And } else { Opcode::Or };
            let bits = self.mask(&args[0])?.into_iter();
            let bit = bits.reduce(|a, b| self.ir.binary(opcode, Flag::None, &a, &b));
            let byte = self.ir.reinterpret(&bit.expect("a vector has a lane"), &BYTE);
            return Ok(Emitted::Done(Operand::scalar(result, byte)));
        }
        let signed = self.lane_layout(args[0].layout())?.0.scalar().is_signed();
        let mut lanes = self.lanes(&args[0])?;
        let mut total = args.get(1).map_or_else(|| lanes.remove(0), |start| self.scalar(start));
        for lane in lanes {
            total = match (operator(name), &lane.ty) {
                (Some(op), _) => self.scalar_binary(op, signed, &total, &lane)?,
                (None, Type::Float(_)) => match Math::named(&format!("{name}imum_number_nsz")) {
                    Some(function) => self.math(function, &[total, lane])?,
                    None => return Ok(Emitted::NotSupported),
                },
                (None, ty) => {
                    let name = format!("{}{name}", sign_letter(signed));
                    self.ir.intrinsic(&name, Flag::None, ty.clone(), &[&total, &lane])
                }
            };
        }
        Ok(Emitted::Done(Operand::scalar(result, total)))
    }
}
