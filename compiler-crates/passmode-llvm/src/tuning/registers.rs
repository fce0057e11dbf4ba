//! Takes a kernel's iterators apart, and gets its arrays off the stack.
//!
//! An iterator's `next` makes an `Option`, which its caller at once tests. Jump threading joins the
//! two, but LLVM leaves it out on GPUs, and the loop then has no known length.
//!
//! An iterator over an array keeps its position beside the elements. LLVM must first free that to
//! learn how long the loop is, then unroll, and only then can it free the elements. Each step takes
//! a round of its simplification, and a call that gets the array's address stops them all.

use std::collections::HashSet;

use crate::Result;
use crate::ir::{Attribute, Function, Instruction, Module, Opcode, Position, TypeKind, Value};
use crate::machine::Machine;

const MAX_ROUNDS: usize = 4;
/// A thread has 255 registers of 4 bytes.
const MAX_ARRAY_BYTES: u64 = 1024;
/// The instructions to which inlining may bring a kernel.
const MAX_KERNEL_SIZE: usize = 12_000;

pub fn run(module: &mut Module, machine: &Machine, simplify: &str) -> Result<()> {
    let mut last_size = 0;
    for _ in 0..MAX_ROUNDS {
        let (before, mut has_arrays) = (size(module), false);
        Machine::run_generic_passes(module, "function(jump-threading)")?;
        for kernel in module.functions().into_iter().filter(|function| function.is_kernel()) {
            let instructions = kernel.instructions();
            let arrays: Vec<_> =
                instructions.iter().copied().filter(|&it| is_small_array(it)).collect();
            inline_borrowers(&arrays, instructions.len());
            has_arrays |= !arrays.is_empty();
        }
        if size(module) == before && (!has_arrays || before == last_size) {
            break;
        }
        last_size = before;
        machine.run_passes(module, simplify)?;
    }
    Ok(())
}

fn size(module: &Module) -> usize {
    module.instructions().len()
}

fn is_small_array(instruction: Instruction<'_>) -> bool {
    instruction.opcode() == Opcode::Alloca && instruction.allocated_type().size() <= MAX_ARRAY_BYTES
}

/// Has the calls inlined that get an address within one of `arrays`.
fn inline_borrowers(arrays: &[Instruction<'_>], mut kernel_size: usize) {
    let mut pending: Vec<Value<'_>> = arrays.iter().map(|array| array.value()).collect();
    let mut seen = HashSet::new();
    while let Some(address) = pending.pop() {
        for user in address.users().into_iter().filter_map(Value::as_instruction) {
            if !seen.insert(user) {
                continue;
            }
            if let Some(callee) = user.callee().filter(|&callee| may_be_inlined(callee)) {
                kernel_size += callee.instructions().len();
                if kernel_size <= MAX_KERNEL_SIZE {
                    user.add_call_attribute(Position::Function, Attribute::Keyword("alwaysinline"));
                }
            } else if user.opcode() != Opcode::Load
                && matches!(user.ty().kind(), TypeKind::Pointer { .. })
            {
                pending.push(user.value());
            }
        }
    }
}

fn may_be_inlined(function: Function<'_>) -> bool {
    let has = |keyword| function.has_attribute(Position::Function, keyword);
    !function.is_declaration() && has("norecurse") && !has("noinline") && !has("cold")
}
