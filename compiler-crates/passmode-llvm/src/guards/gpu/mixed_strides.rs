//! The LoadStoreVectorizer finds the distance between `p[i]` and `p[j]` from `j - i`, even when the
//! two count in elements of different sizes, and merges accesses that are not neighbours. It does
//! so only for widened indices, so those are multiplied out.

use std::collections::{HashMap, HashSet};

use crate::Target;
use crate::guards::reachable;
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
        let mut by_base: HashMap<_, Vec<_>> = HashMap::new();
        for step in &steps {
            by_base.entry(base(step.operand(0))).or_default().push(*step);
        }
        let confusable: HashSet<_> = by_base.values().flat_map(|it| confusable(it)).collect();
        for step in steps.into_iter().filter(|it| confusable.contains(it)) {
            count_in_bytes(step);
        }
    }
}

/// Of the steps from one base, those whose index may lie a constant away from one of another stride.
fn confusable<'m>(steps: &[Instruction<'m>]) -> Vec<Instruction<'m>> {
    let stride = |step: &Instruction<'_>| step.indexed_type().size();
    if steps.iter().all(|step| stride(step) == stride(&steps[0])) {
        return Vec::new();
    }
    let mut users: HashMap<_, Vec<_>> = HashMap::new();
    for step in steps {
        for variable in variables(step.operand(1)) {
            users.entry(variable).or_default().push(*step);
        }
    }
    users.retain(|_, steps| steps.iter().any(|step| stride(step) != stride(&steps[0])));
    users.into_values().flatten().collect()
}

/// What an index is computed from. Loop counters can run in step, so every `phi` is `None`.
fn variables(index: Value<'_>) -> impl Iterator<Item = Option<Value<'_>>> {
    let parts = reachable([index], |value| match value.operator() {
        Some(Opcode::Load | Opcode::Phi) => Vec::new(),
        _ => value.operands().into_iter().filter(|it| !it.is_constant()).collect(),
    });
    parts.into_iter().map(|part| Some(part).filter(|it| it.operator() != Some(Opcode::Phi)))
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
