//! rustc's intrinsics. One that is not handled here is compiled from its fallback body.

mod atomic;
mod bits;
mod pointer;
mod simd;
mod simd_lanes;
mod validity;

use rustc_public::mir::BinOp;
use rustc_public::mir::mono::Instance;
use rustc_public::ty::{GenericArgKind, TyConstKind};

pub use self::validity::Validity;
use super::memory::Operand;
use super::{Symbol, Translator};
use crate::error::Result;
use crate::ir::{BIT, BYTE, Flag, Type, Value};
use crate::layout::Layout;
use crate::target::Math;

/// What came of trying to translate an intrinsic.
pub enum Emitted<T = Operand> {
    /// With its result.
    Done(T),
    NotSupported,
}

/// The instance's constant generic arguments, such as an atomic's orderings.
fn constant_arguments(instance: Instance) -> Result<Vec<u128>> {
    let values = instance.args().0.into_iter().filter_map(|arg| match arg {
        GenericArgKind::Const(constant) => match constant.kind() {
            TyConstKind::Value(_, bytes) => Some(bytes.read_uint()),
            _ => None,
        },
        _ => None,
    });
    Ok(values.collect::<std::result::Result<_, _>>()?)
}

/// The operation and the assumptions of `fadd_fast` and its kin.
fn relaxed_float_operation(name: &str) -> Option<(BinOp, Flag)> {
    let (op, flag) = name.split_once('_')?;
    let flag = match flag {
        "fast" => Flag::Fast,
        "algebraic" => Flag::Algebraic,
        _ => return None,
    };
    let op = match op {
        "fadd" => BinOp::Add,
        "fsub" => BinOp::Sub,
        "fmul" => BinOp::Mul,
        "fdiv" => BinOp::Div,
        "frem" => BinOp::Rem,
        _ => return None,
    };
    Some((op, flag))
}

impl Translator<'_> {
    pub(super) fn intrinsic(
        &mut self,
        instance: Instance,
        name: &str,
        args: &[Operand],
        result: &Layout,
    ) -> Result<Emitted> {
        if let Some(name) = name.strip_prefix("atomic_") {
            return Ok(self.atomic(name, &constant_arguments(instance)?, args, result));
        }
        if let Some(name) = name.strip_prefix("simd_") {
            return self.simd(name, &constant_arguments(instance)?, args, result);
        }
        if let done @ Emitted::Done(_) = self.pointer_intrinsic(name, args, result)? {
            return Ok(done);
        }
        let values = match (name, args) {
            // A check that fails has become a panic already.
            ("assert_inhabited" | "assert_zero_valid" | "assert_mem_uninitialized_valid", _)
            | ("cold_path", _) => Vec::new(),
            ("is_val_statically_known", _) => vec![Value::constant(BYTE, 0)],
            ("black_box", [value]) => return self.black_box(value).map(Emitted::Done),
            ("breakpoint", _) => {
                self.ir.intrinsic("debugtrap", Flag::None, Type::Void, &[]);
                Vec::new()
            }
            ("select_unpredictable", [condition, Operand::Parts(_, a), Operand::Parts(_, b)]) => {
                let condition = self.scalar(condition);
                let condition = self.ir.reinterpret(&condition, &BIT);
                a.iter().zip(b).map(|(a, b)| self.ir.select(&condition, a, b)).collect()
            }
            ("catch_unwind", [function, data, _]) => {
                let (function, data) = (self.scalar(function), self.scalar(data));
                self.call_with_pointer(&function, data);
                vec![Value::constant(result.scalar().ty.clone(), 0)]
            }
            ("va_arg", [list]) => {
                let list = self.scalar(list);
                vec![(self.target.va_arg)(&mut self.ir, &list, result.scalar().ty.clone())]
            }
            ("gpu_launch_sized_workgroup_mem", _) => {
                let align = self.layout(result.pointee())?.align;
                vec![self.address_of(Symbol::DynamicShared { align })]
            }
            ("amdgpu_dispatch_ptr", _) => {
                let packet =
                    self.ir.intrinsic("amdgcn.dispatch.ptr", Flag::None, Type::Ptr(4), &[]);
                vec![self.ir.reinterpret(&packet, &Type::PTR)]
            }
            _ => match self.numeric_intrinsic(name, args, result)? {
                Emitted::Done(value) => vec![value],
                Emitted::NotSupported => return Ok(Emitted::NotSupported),
            },
        };
        Ok(Emitted::Done(Operand::Parts(result.clone(), values)))
    }

    /// Those from scalars to a scalar.
    fn numeric_intrinsic(
        &mut self,
        name: &str,
        args: &[Operand],
        result: &Layout,
    ) -> Result<Emitted<Value>> {
        let is_scalar = |layout: &Layout| layout.parts.as_ref().is_some_and(|it| it.len() == 1);
        if !is_scalar(result) || args.is_empty() || !args.iter().all(|it| is_scalar(it.layout())) {
            return Ok(Emitted::NotSupported);
        }
        let values: Vec<_> = args.iter().map(|arg| self.scalar(arg)).collect();
        let result = result.scalar();
        if let Some(function) = Math::named(name) {
            self.math(function, &values).map(Emitted::Done)
        } else if let Some((op, flag)) = relaxed_float_operation(name) {
            self.float_binary(op, flag, &values[0], &values[1]).map(Emitted::Done)
        } else if name == "float_to_int_unchecked" {
            self.float_to_fitting_int(&values[0], result.is_signed(), result.ty.clone())
                .map(Emitted::Done)
        } else {
            Ok(self.bit_intrinsic(name, &values, result))
        }
    }

    fn black_box(&mut self, value: &Operand) -> Result<Operand> {
        let place = self.private_copy(value)?;
        self.ir.black_box(&place.pointer);
        Ok(Operand::Memory(place))
    }
}
