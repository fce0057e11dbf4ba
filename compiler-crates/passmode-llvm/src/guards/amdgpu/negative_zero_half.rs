//! LLVM packs an `f16` and a constant zero by clearing the high half, even if that zero is -0.

use super::constant_lanes::has_lane;
use super::opaque;
use crate::Target;
use crate::ir::{Module, Opcode};

pub fn run(module: &Module, _: &Target) {
    for instruction in module.instructions() {
        // A `phi`'s operands are out of sight already.
        if instruction.opcode() == Opcode::Phi {
            continue;
        }
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            let is_half = operand.is_constant() && operand.ty().float_bits() == Some(16);
            if is_half && has_lane(operand, -0.0) {
                opaque::hide_operand(instruction, index);
            }
        }
    }
}
