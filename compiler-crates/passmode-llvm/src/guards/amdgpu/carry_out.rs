//! LLVM merges `(x + y) + 0 + carry` into one addition with carry, and likewise for borrows. The
//! sum is the same, but the carry out now counts an overflow of `x + y` too.
//!
//! Any 32 bits of an operand can turn out to be such a sum, the high half of a product for one. So
//! what is computed is hidden from each addition and subtraction whose carry out is wanted.

use std::collections::HashSet;

use super::{calls, opaque};
use crate::Target;
use crate::ir::{Instruction, Module, Opcode, Predicate, Value};

const WITH_CARRY_OUT: [&str; 4] =
    ["llvm.uadd.with.overflow", "llvm.usub.with.overflow", "llvm.uadd.sat", "llvm.usub.sat"];

pub fn run(module: &Module, _: &Target) {
    let instructions = module.instructions();
    let summands: HashSet<_> = instructions.iter().flat_map(|it| summands(*it)).collect();
    for instruction in instructions {
        if summands.contains(&instruction.value()) && may_hold_sum(instruction) {
            opaque::hide_result(instruction);
        }
    }
}

/// The operands of the addition or subtraction whose carry out `instruction` stands for.
fn summands(instruction: Instruction<'_>) -> Vec<Value<'_>> {
    if calls(instruction.value(), &WITH_CARRY_OUT) {
        return instruction.arguments();
    }
    let Some(predicate) = instruction.predicate() else { return Vec::new() };
    let operands = instruction.operands();
    for (left, right) in [(operands[0], operands[1]), (operands[1], operands[0])] {
        let Some(left) = left.as_instruction() else { continue };
        match (predicate, left.opcode()) {
            // `a + b < a`, `a - b > a`
            (_, Opcode::Add | Opcode::Sub) if left.operands().contains(&right) => {
                return left.operands();
            }
            // `a + 1 == 0`
            (Predicate::Eq | Predicate::Ne, Opcode::Add) if right.is_zero() && is_step(left) => {
                return left.operands();
            }
            // `a == MAX`, beside `a + 1`
            (Predicate::Eq | Predicate::Ne, _)
                if right.as_signed() == Some(-1) && is_stepped(left) =>
            {
                return vec![left.value()];
            }
            // `!a < b`
            (_, Opcode::Xor) if left.operand(1).as_signed() == Some(-1) => {
                return vec![left.operand(0), right];
            }
            _ => {}
        }
    }
    Vec::new()
}

fn is_step(addition: Instruction<'_>) -> bool {
    addition.operand(1).as_unsigned() == Some(1)
}

fn is_stepped(instruction: Instruction<'_>) -> bool {
    instruction.users().iter().filter_map(|it| it.defined_by(Opcode::Add)).any(is_step)
}

fn may_hold_sum(instruction: Instruction<'_>) -> bool {
    let Some(bits @ 32..) = instruction.ty().int_bits() else { return false };
    match instruction.opcode() {
        Opcode::Load | Opcode::Phi => false,
        // The lowest word of a wider sum has no carry in, and the others are zero.
        Opcode::ZExt => {
            let limit = if bits > 32 { 32 } else { 1 };
            instruction.operand(0).ty().int_bits() > Some(limit)
        }
        _ => true,
    }
}
