//! LLVM splits a shift of 128 bits into shifts of 64 that may go past the width, since PTX's give 0
//! there. But its later combines take it that no shift does, and conclude that the low half of
//! `1 << n` is never 0. This makes the split first, with a test on each shift. LLVM then drops the
//! tests at a point where that is safe.

use crate::Target;
use crate::ir::{Builder, Instruction, Module, Opcode, Predicate, Value};

const HALF_BITS: u32 = 64;

pub fn run(module: &Module, _: &Target) {
    for shift in module.instructions() {
        if matches!(shift.opcode(), Opcode::Shl | Opcode::LShr | Opcode::AShr)
            && shift.ty() == module.int_type(2 * HALF_BITS)
            && shift.operand(1).as_unsigned().is_none()
        {
            shift.replace_with(in_halves(shift));
        }
    }
}

fn in_halves(shift: Instruction<'_>) -> Value<'_> {
    use Opcode::*;
    let (builder, module, whole) = (Builder::before(shift), shift.module(), shift.ty());
    let (half, word) = (module.int_type(HALF_BITS), module.int_type(32));
    let (width, to_high) = (word.const_int(HALF_BITS.into()), whole.const_int(HALF_BITS.into()));
    let low = builder.cast(Trunc, shift.operand(0), half);
    let high = builder.cast(Trunc, builder.binary(LShr, shift.operand(0), to_high), half);
    let amount = builder.cast(Trunc, shift.operand(1), word);

    let plain = |opcode, value, by| builder.binary(opcode, value, builder.cast(ZExt, by, half));
    let is_within = |by| builder.icmp(Predicate::Ult, by, width);
    let or_zero = |opcode, value, by| {
        builder.select(is_within(by), plain(opcode, value, by), half.const_zero())
    };
    // Bits move from the half `from` into the half `to`.
    let (from, to, onward, back) =
        if shift.opcode() == Shl { (low, high, Shl, LShr) } else { (high, low, LShr, Shl) };
    let carried = or_zero(back, from, builder.binary(Sub, width, amount));
    let new_to = builder.select(
        is_within(amount),
        builder.binary(Or, plain(onward, to, amount), carried),
        plain(shift.opcode(), from, builder.binary(Sub, amount, width)),
    );
    let new_from = if shift.opcode() == AShr {
        let last = word.const_int((HALF_BITS - 1).into());
        plain(AShr, from, builder.intrinsic("llvm.umin", &[word], &[amount, last]))
    } else {
        or_zero(onward, from, amount)
    };

    let (low, high) = if shift.opcode() == Shl { (new_from, new_to) } else { (new_to, new_from) };
    let high = builder.binary(Shl, builder.cast(ZExt, high, whole), to_high);
    builder.binary(Or, high, builder.cast(ZExt, low, whole))
}
