//! Hides from AMDGPU's code generator how a value was computed, so that no rewrite spans it.

use crate::ir::{Builder, Instruction, Opcode, Value};

/// A copy that survives until registers are allocated, and means nothing more outside a pixel
/// shader. Empty inline assembly would have to choose between a scalar and a vector register.
const OPAQUE_COPY: &str = "llvm.amdgcn.softwqm";
const REGISTER_BITS: u32 = 32;

/// The same number, or vector of numbers.
pub fn copy<'m>(builder: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    builder.map_lanes(value, |scalar| copy_scalar(builder, scalar))
}

fn copy_scalar<'m>(builder: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    let (module, ty) = (builder.module(), value.ty());
    let bits = ty.int_bits().or(ty.float_bits()).expect("the value is a number");
    let (integer, word) = (module.int_type(bits), module.int_type(REGISTER_BITS));
    let words = bits.div_ceil(REGISTER_BITS);
    let padded = module.int_type(words * REGISTER_BITS);
    let whole = builder.cast(Opcode::ZExt, builder.cast(Opcode::BitCast, value, integer), padded);
    let hidden = if words == 1 {
        builder.intrinsic(OPAQUE_COPY, &[word], &[whole])
    } else {
        let registers = builder.cast(Opcode::BitCast, whole, word.vector(words));
        builder.cast(Opcode::BitCast, copy(builder, registers), padded)
    };
    builder.cast(Opcode::BitCast, builder.cast(Opcode::Trunc, hidden, integer), ty)
}

/// Passes the low 32 bits of each lane through `hide`, and leaves the others in sight.
pub fn with_low_word<'m>(
    builder: &Builder<'m>,
    integers: Value<'m>,
    hide: impl Fn(Value<'m>) -> Value<'m>,
) -> Value<'m> {
    builder.map_lanes(integers, |integer| {
        let ty = integer.ty();
        if ty.int_bits() <= Some(REGISTER_BITS) {
            return hide(integer);
        }
        let low = builder.cast(Opcode::Trunc, integer, builder.module().int_type(REGISTER_BITS));
        let shift = ty.const_int(REGISTER_BITS.into());
        let high = builder.binary(Opcode::Shl, builder.binary(Opcode::LShr, integer, shift), shift);
        builder.binary(Opcode::Or, high, builder.cast(Opcode::ZExt, hide(low), ty))
    })
}

pub fn hide_operand(instruction: Instruction<'_>, index: usize) {
    let hidden = copy(&Builder::before(instruction), instruction.operand(index));
    instruction.set_operand(index, hidden);
}

/// Hides a value from all its users, so that it and its copy can share a register.
pub fn hide_result(instruction: Instruction<'_>) {
    let uses = instruction.uses();
    let hidden = copy(&Builder::after(instruction), instruction.value());
    for it in uses {
        let user = it.user.as_instruction().expect("only instructions use an instruction");
        user.set_operand(it.index, hidden);
    }
}
