//! The SLP vectorizer narrows the operand of a `uitofp` down to the width of the float, even if that
//! drops copies of its sign, so `-1_i16 as u64 as f32` is 2³² and not 2⁶⁴.
//!
//! What is safe to convert shows only amid the optimizer, and `usize as f32` is common. So such
//! conversions are rewritten only in a module where some conversion was vectorized.

use crate::Target;
use crate::ir::{Builder, Instruction, Module, Opcode, Predicate};

pub fn is_exposed(module: &Module) -> bool {
    module.instructions().into_iter().any(is_narrowing)
}

pub fn is_suspect(module: &Module) -> bool {
    module.instructions().into_iter().any(|it| {
        it.opcode() == Opcode::UIToFP
            && it.ty().lanes().is_some()
            && int_bits(it) >= it.ty().scalar().float_bits()
    })
}

/// Converts as a signed number. One with its top bit set is halved before and doubled after, and
/// keeps its last bit so that it rounds the same.
pub fn prevent(module: &Module, _: &Target) {
    for conversion in module.instructions().into_iter().filter(|it| is_narrowing(*it)) {
        let (number, float) = (conversion.operand(0), conversion.ty());
        let (builder, one) = (Builder::before(conversion), number.ty().const_int(1));
        let is_large = builder.icmp(Predicate::Slt, number, number.ty().const_zero());
        let half = builder.binary(Opcode::LShr, number, one);
        let half = builder.binary(Opcode::Or, half, builder.binary(Opcode::And, number, one));
        let converted = builder.cast(Opcode::SIToFP, builder.select(is_large, half, number), float);
        let doubled = builder.binary(Opcode::FAdd, converted, converted);
        conversion.replace_with(builder.select(is_large, doubled, converted));
    }
}

fn int_bits(conversion: Instruction<'_>) -> Option<u32> {
    conversion.operand(0).ty().scalar().int_bits()
}

/// The vectorizer starts from scalars only.
fn is_narrowing(it: Instruction<'_>) -> bool {
    it.opcode() == Opcode::UIToFP
        && it.ty().float_bits().is_some_and(|bits| int_bits(it) > Some(bits))
}
