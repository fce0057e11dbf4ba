//! Before GFX9, LLVM folds a constant into a saturating addition or subtraction by taking the
//! instruction's short form, which cannot saturate.

use super::{calls, is_before_gfx9, opaque};
use crate::Target;
use crate::ir::{Module, Opcode};

/// LLVM also makes a saturating subtraction of `x.max(C) - C` and of `C - x.min(C)`.
const MAY_SATURATE: [&str; 4] = ["llvm.uadd.sat", "llvm.usub.sat", "llvm.umax", "llvm.umin"];

pub fn run(module: &Module, target: &Target) {
    if !is_before_gfx9(target) {
        return;
    }
    for call in module.instructions() {
        if !calls(call.value(), &MAY_SATURATE) || call.ty().int_bits() <= Some(16) {
            continue;
        }
        for (index, operand) in call.arguments().into_iter().enumerate() {
            // A lane of a vector may be constant where the whole is not.
            let is_assembled =
                matches!(operand.operator(), Some(Opcode::InsertElement | Opcode::ShuffleVector));
            if operand.is_constant() || is_assembled {
                opaque::hide_operand(call, index);
            }
        }
    }
}
