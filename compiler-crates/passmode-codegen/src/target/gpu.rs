//! What NVPTX and AMDGPU have in common.

use rustc_public::abi::FloatLength;

use super::Math;
use crate::ir::{self, Access, Builder, Type, Value, WORD_BYTES};

pub const GLOBAL_SPACE: u32 = 1;
pub const SHARED_SPACE: u32 = 3;

const F128: Type = Type::Float(FloatLength::F128);

/// LLVM gives both GPUs exact instructions for these. The others it lacks or approximates.
/// NVPTX's `frem`, for one, is `x - trunc(x / y) * y`, which is far off for a large quotient:
/// <https://github.com/llvm/llvm-project/pull/224141>.
#[rustfmt::skip]
const EXACT_MATH: [&str; 12] = [
    "sqrt", "fma", "fmuladd", "floor", "ceil", "trunc", "round", "rint", "fabs", "copysign",
    "minimumnum", "maximumnum",
];

pub fn has_math(function: Math) -> bool {
    EXACT_MATH.contains(&function.llvm)
}

pub fn emulates(ty: &Type) -> bool {
    matches!(*ty, F128 | Type::Int(128))
}

/// LLVM itself finds which functions are not convergent. Without `noimplicitfloat`, it turns the
/// bit tests of an emulated `f128` into comparisons that GPUs lack.
pub fn function_attributes(body: &ir::Body) -> &'static str {
    if body.uses_type(&F128) { "convergent noimplicitfloat" } else { "convergent" }
}

/// The `VaList` at `list`, which points into a buffer of the caller's arguments.
pub fn next_slot(ir: &mut Builder, list: &Value) -> Value {
    ir.load(Access::Plain, Type::PTR, list, WORD_BYTES)
}

/// Reads the variadic argument in `slot`, and moves the `VaList` at `list` past it.
pub fn take_slot(ir: &mut Builder, list: &Value, slot: &Value, ty: Type, align: u64) -> Value {
    let next = ir.advance(slot, ir::bytes(&ty).next_multiple_of(align));
    ir.store(Access::Plain, &next, list, WORD_BYTES);
    ir.load(Access::Plain, ty, slot, align)
}
