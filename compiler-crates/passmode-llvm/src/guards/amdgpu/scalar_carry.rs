//! LLVM adds 128 bits as two halves. If only the low half is the same in all threads, that is added
//! in scalar registers, and the high half takes its carry from a register that nothing has set.
//!
//! So the low word of each operand is made to look as if it differed between threads.

use super::opaque;
use crate::Target;
use crate::ir::{Builder, Instruction, Module, Opcode};

pub fn run(module: &Module, _: &Target) {
    for instruction in module.instructions() {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            if operand.ty().int_bits() <= Some(64) || operand.is_constant() || !adds(instruction) {
                continue;
            }
            let builder = Builder::before(instruction);
            let in_vector_register =
                |word| builder.inline_asm("", "=v,0", module.int_type(32), &[word]);
            instruction
                .set_operand(index, opaque::with_low_word(&builder, operand, in_vector_register));
        }
    }
}

/// Whether it is lowered to an addition or a subtraction as wide as its operands.
fn adds(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    match instruction.intrinsic() {
        Some(name) => name == "llvm.abs" || name.contains("add") || name.contains("sub"),
        None => matches!(instruction.opcode(), Add | Sub | SDiv | UDiv | SRem | URem | SIToFP),
    }
}
