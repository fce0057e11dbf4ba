//! Hides from AMDGPU's code generator how a value was computed, so that no rewrite spans it.

use super::words::{self, WORD_BITS};
use crate::ir::{Builder, Instruction, Opcode, Value};

/// A copy that survives until registers are allocated, and means nothing more outside a pixel
/// shader. Empty inline assembly would have to choose between a scalar and a vector register.
const OPAQUE_COPY: &str = "llvm.amdgcn.softwqm";

/// The same number, or vector of numbers.
pub fn copy<'m>(builder: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    builder.map_lanes(value, |scalar| {
        let mut words = words::split(builder, scalar);
        for word in &mut words {
            *word = builder.intrinsic(OPAQUE_COPY, &[word.ty()], &[*word]);
        }
        words::join(builder, &words, scalar.ty())
    })
}

/// Passes the low 32 bits of each lane through `hide`, and leaves the others in sight.
pub fn with_low_word<'m>(
    builder: &Builder<'m>,
    integers: Value<'m>,
    hide: impl Fn(Value<'m>) -> Value<'m>,
) -> Value<'m> {
    builder.map_lanes(integers, |integer| {
        let ty = integer.ty();
        if ty.int_bits() <= Some(WORD_BITS) {
            return hide(integer);
        }
        let low = builder.cast(Opcode::Trunc, integer, builder.module().int_type(WORD_BITS));
        let shift = ty.const_int(WORD_BITS.into());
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
