//! LLVM traces where each byte of an `or` comes from, to make one `v_perm_b32` of it. It takes the
//! bytes that a signed shift fills with the sign for zeros, or for bytes of the shift's operand.
//!
//! No option turns that off. So whatever may become a signed shift is hidden, if its bytes are
//! moved to where they may be packed with others.

use super::opaque;
use crate::Target;
use crate::guards::reachable;
use crate::ir::{Instruction, Module, Opcode, Type};

pub fn run(module: &Module, _: &Target) {
    let instructions = module.instructions();
    let packers = instructions.iter().filter(|it| may_pack(**it)).flat_map(|it| {
        // A vector of narrow lanes is itself packed, once its lanes are computed.
        it.operands().into_iter().chain([it.value()])
    });
    let packed = reachable(packers, |value| match value.as_instruction() {
        Some(instruction) if moves_bytes(instruction) => value.operands(),
        _ => Vec::new(),
    });
    for instruction in instructions {
        if packed.contains(&instruction.value()) && fills_with_sign(instruction) {
            opaque::hide_result(instruction);
        }
    }
}

fn is_narrow(ty: Type<'_>) -> bool {
    matches!(ty.int_bits().or(ty.float_bits()), Some(8..32))
}

/// Whether it is, or may be lowered to, an `or` of bytes.
fn may_pack(instruction: Instruction<'_>) -> bool {
    let ty = instruction.ty();
    match instruction.opcode() {
        Opcode::Or => true,
        // Neighbouring stores are merged later.
        Opcode::Store => is_narrow(instruction.operand(0).ty()),
        Opcode::Shl | Opcode::LShr | Opcode::AShr if ty.int_bits() > Some(64) => true,
        // Once the lanes are apart, their operands may turn out to share no bit.
        Opcode::Add | Opcode::Xor if ty.lanes().is_some() => true,
        _ if ty.lanes().is_some() && is_narrow(ty) => true,
        _ => matches!(instruction.intrinsic().as_deref(), Some("llvm.fshl" | "llvm.fshr")),
    }
}

fn moves_bytes(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    match instruction.opcode() {
        Trunc | ZExt | SExt | BitCast | Freeze => true,
        ExtractElement | InsertElement | ShuffleVector => true,
        Shl | LShr | AShr | And | Mul | UDiv | URem => instruction.operand(1).is_constant(),
        _ => instruction.intrinsic().as_deref() == Some("llvm.bswap"),
    }
}

fn fills_with_sign(instruction: Instruction<'_>) -> bool {
    // A single byte has no other to fill.
    instruction.ty().int_bits() > Some(8)
        && match instruction.opcode() {
            Opcode::AShr | Opcode::SDiv => instruction.operand(1).is_constant(),
            Opcode::SExt => instruction.operand(0).ty().int_bits() > Some(1),
            _ => false,
        }
}
