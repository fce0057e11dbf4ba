//! To add a `bool` that is the same in all threads, LLVM takes a mask of threads for the carry, and
//! tests whether any bit is set. But `^` can set the bits of the threads that are not running.

use super::{calls, opaque};
use crate::Target;
use crate::guards::reachable;
use crate::ir::{Instruction, Module, Opcode};

/// LLVM finds a signed overflow as the `^` of two comparisons.
const WITH_XOR: [&str; 2] = ["llvm.sadd.with.overflow", "llvm.ssub.with.overflow"];

pub fn run(module: &Module, _: &Target) {
    let instructions = module.instructions();
    let first = instructions.iter().filter(|it| is_xor(**it)).map(|it| it.value());
    let reached = reachable(first, |value| {
        let is_mask = value.ty().int_bits() == Some(1) && value.operator() != Some(Opcode::Phi);
        if is_mask { value.users() } else { Vec::new() }
    });
    for instruction in instructions {
        let is_extension = matches!(instruction.opcode(), Opcode::ZExt | Opcode::SExt);
        if is_extension && reached.contains(&instruction.value()) {
            opaque::hide_result(instruction);
        }
    }
}

fn is_xor(instruction: Instruction<'_>) -> bool {
    instruction.ty().int_bits() == Some(1)
        && match instruction.opcode() {
            Opcode::Xor => true,
            Opcode::ExtractValue => calls(instruction.operand(0), &WITH_XOR),
            _ => false,
        }
}
