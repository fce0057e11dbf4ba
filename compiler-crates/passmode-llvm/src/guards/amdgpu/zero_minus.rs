//! LLVM folds `0.0 - x` into its user as `-x`, which is -0 where it should be +0.

use super::constant_lanes::has_lane;
use super::opaque;
use crate::Target;
use crate::ir::{Module, Opcode};

pub fn run(module: &Module, _: &Target) {
    for instruction in module.instructions() {
        // A sum becomes a difference if its other operand is cheap to negate.
        let addends: &[usize] = match (instruction.opcode(), instruction.intrinsic().as_deref()) {
            (Opcode::FSub, _) => &[0],
            (Opcode::FAdd, _) => &[0, 1],
            (_, Some("llvm.fma" | "llvm.fmuladd")) => &[2],
            _ => continue,
        };
        if addends.iter().any(|index| has_lane(instruction.operand(*index), 0.0)) {
            opaque::hide_result(instruction);
        }
    }
}
