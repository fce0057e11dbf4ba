//! If a word of a wide `|` turns out to be all ones only after instructions are selected, LLVM
//! keeps the other operand for the result. Taken apart here, such a word is folded earlier.

use super::words::{self, WORD_BITS};
use crate::Target;
use crate::ir::{Builder, Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    for or in module.instructions() {
        let ty = or.ty();
        if or.opcode() != Opcode::Or || ty.int_bits() == Some(1) {
            continue;
        }
        // LLVM takes a number apart by itself if one operand is constant.
        let is_taken_apart = ty.lanes().is_none() && or.operand(1).is_constant();
        let is_unknown = or.operands().into_iter().all(is_unknown);
        if words::total_bits(ty) <= WORD_BITS || is_taken_apart || is_unknown {
            continue;
        }
        let builder = Builder::before(or);
        let [left, right] = [0, 1].map(|index| {
            // A lane that is poison must not spread to the others.
            let operand = or.operand(index);
            words::split(
                &builder,
                if ty.lanes().is_some() { builder.freeze(operand) } else { operand },
            )
        });
        let merge = |(left, right)| builder.binary(Opcode::Or, left, right);
        let merged: Vec<_> = left.into_iter().zip(right).map(merge).collect();
        or.replace_with(words::join(&builder, &merged, ty));
    }
}

fn is_unknown(value: Value<'_>) -> bool {
    !value.is_constant() && matches!(value.operator(), None | Some(Opcode::Load))
}
