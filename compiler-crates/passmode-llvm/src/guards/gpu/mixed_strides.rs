//! The LoadStoreVectorizer finds the distance between `p[i]` and `p[j]` from `j - i`, even when the
//! two count in elements of different sizes, and merges accesses that are not neighbours. It does
//! so only for widened indices, so those are multiplied out.

use std::collections::HashMap;

use crate::Target;
use crate::ir::{Builder, Instruction, Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    for function in module.functions() {
        let mut steps = function.instructions();
        steps.retain(|it| {
            it.opcode() == Opcode::GetElementPtr
                && it.ty().is_pointer()
                && it.operand_count() == 2
                && is_widened(it.operand(1))
        });
        // For each base, its one stride, or none if it has several.
        let mut strides = HashMap::new();
        for step in &steps {
            let stride = Some(step.indexed_type().size());
            let known = strides.entry(base(step.operand(0))).or_insert(stride);
            if *known != stride {
                *known = None;
            }
        }
        steps.retain(|step| strides[&base(step.operand(0))].is_none());
        for step in steps {
            count_in_bytes(step);
        }
    }
}

/// Constant offsets are moved behind the index before the vectorizer runs.
fn base(pointer: Value<'_>) -> Value<'_> {
    match pointer.operator() {
        Some(Opcode::GetElementPtr)
            if pointer.operands()[1..].iter().all(|it| it.is_constant()) =>
        {
            base(pointer.operand(0))
        }
        _ => pointer,
    }
}

fn is_widened(index: Value<'_>) -> bool {
    match index.as_instruction().map(Instruction::opcode) {
        Some(Opcode::ZExt | Opcode::SExt) => true,
        Some(Opcode::Add | Opcode::Sub | Opcode::Or) => {
            index.operand(1).is_constant() && is_widened(index.operand(0))
        }
        _ => false,
    }
}

fn count_in_bytes(step: Instruction<'_>) {
    let (index, stride) = (step.operand(1), step.indexed_type().size());
    if stride > 1 {
        let builder = Builder::before(step);
        let bytes = builder.binary(Opcode::Mul, index, index.ty().const_int(stride.into()));
        step.replace_with(builder.offset(step.operand(0), bytes));
    }
}
