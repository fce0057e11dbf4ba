//! LLVM divides in floats if both operands are known to fit 24 bits, and in 32 bits if they fit
//! those. The float quotient can be one too large, `MIN / -1` overflows the narrower type, and
//! an unsigned operand is taken to be small if its high bits are all ones.
//!
//! Both the pass on IR and instruction selection do this, so turning the former off is not enough.
//! Neither narrows a division if the low 32 bits of one operand are unknown.

use super::opaque;
use crate::Target;
use crate::ir::{Builder, Instruction, Module, Opcode, Position, Value};

/// Floats divide unsigned numbers of this size exactly.
const EXACT_BITS: u32 = 16;

pub fn run(module: &Module, _: &Target) {
    for division in module.instructions() {
        let is_signed = match division.opcode() {
            Opcode::SDiv | Opcode::SRem => true,
            Opcode::UDiv | Opcode::URem => false,
            _ => continue,
        };
        let bits = division.ty().int_bits().expect("a quotient is an integer");
        // A wider division becomes a loop of shifts.
        if bits > 64 || (bits <= EXACT_BITS && !is_signed) || becomes_product(division, bits) {
            continue;
        }
        let builder = Builder::before(division);
        let wide_bits = if bits <= EXACT_BITS { bits } else { bits.next_multiple_of(32) };
        let wide = division.ty().with_scalar(module.int_type(wide_bits));
        let extend = if is_signed { Opcode::SExt } else { Opcode::ZExt };
        let mut operands = [0, 1].map(|index| builder.cast(extend, division.operand(index), wide));

        // A constant divisor stays in sight, since LLVM may still replace that division. So do the
        // high 32 bits, since an unsigned division that is known to need none is narrowed rightly.
        // To hide a loaded value costs least: little is known of it.
        let index = if operands[1].is_constant() || is_loaded(operands[0]) { 0 } else { 1 };
        operands[index] =
            opaque::with_low_word(&builder, operands[index], |it| opaque::copy(&builder, it));
        let result = builder.binary(division.opcode(), operands[0], operands[1]);
        division.replace_with(builder.cast(Opcode::Trunc, result, division.ty()));
    }
}

fn is_loaded(value: Value<'_>) -> bool {
    let value = value.defined_by(Opcode::Freeze).map_or(value, |it| it.operand(0));
    value.operator() == Some(Opcode::Load)
}

fn becomes_product(division: Instruction<'_>, bits: u32) -> bool {
    let Some(divisor) = division.operand(1).as_signed() else { return false };
    let is_shift = divisor > 0 && divisor.count_ones() == 1;
    is_shift || (bits <= 32 && !division.function().has_attribute(Position::Function, "minsize"))
}
