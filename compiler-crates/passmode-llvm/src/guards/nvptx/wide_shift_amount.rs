//! PTX's shifts give 0 past the width, so LLVM drops the test from `if n < 64 { x << n } else { 0 }`.
//! But they take only the low 32 bits of `n`. This hides the limit that a wider `n` is tested
//! against, in a `mov` that ptxas folds back.

use std::collections::HashSet;

use crate::Target;
use crate::guards::reachable;
use crate::ir::{Builder, Function, Instruction, Module, Opcode, Predicate, Value};

const AMOUNT_BITS: u32 = 32;
/// Those of the registers that are shifted.
const WIDTHS: [u128; 3] = [16, 32, 64];

pub fn run(module: &Module, _: &Target) {
    for function in module.functions() {
        let mut tests = function.instructions();
        tests.retain(|it| is_wide_test_of_width(*it) && !only_branches(it.value()));
        if tests.is_empty() {
            continue;
        }
        let related = related_to_amounts(function);
        for test in tests.into_iter().filter(|it| related.contains(&it.operand(0))) {
            let builder = Builder::before(test);
            let hidden = builder.map_lanes(test.operand(1), |limit| {
                let word = module.int_type(64);
                let text = format!("mov.b64 \t$0, {};", limit.as_unsigned().unwrap_or_default());
                let hidden = builder.inline_asm(&text, "=l", word, &[]);
                let is_narrower = limit.ty().int_bits() < Some(64);
                builder.cast(
                    if is_narrower { Opcode::Trunc } else { Opcode::ZExt },
                    hidden,
                    limit.ty(),
                )
            });
            test.set_operand(1, hidden);
        }
    }
}

fn is_wide_test_of_width(test: Instruction<'_>) -> bool {
    let to_first_outside = match test.predicate() {
        Some(Predicate::Ult | Predicate::Uge) => 0,
        Some(Predicate::Ugt | Predicate::Ule) => 1,
        _ => return false,
    };
    let Some(limits) = test.operand(1).lane_constants() else { return false };
    limits.iter().any(|limit| WIDTHS.contains(&limit.wrapping_add(to_first_outside)))
        && limits.iter().all(|limit| u64::try_from(*limit).is_ok())
        && !fits_amount(test.operand(0))
}

fn fits_amount(value: Value<'_>) -> bool {
    let bits = value.ty().int_bits().unwrap_or(u32::MAX);
    let constant = || value.operand(1).as_unsigned();
    bits <= AMOUNT_BITS
        || match value.operator() {
            Some(Opcode::ZExt) => fits_amount(value.operand(0)),
            Some(Opcode::And | Opcode::URem) => constant().is_some_and(|it| it >> AMOUNT_BITS == 0),
            Some(Opcode::LShr) => constant() >= Some((bits - AMOUNT_BITS).into()),
            _ => false,
        }
}

/// The code generator makes no `select` of a branch.
fn only_branches(condition: Value<'_>) -> bool {
    condition.users().into_iter().filter_map(Value::as_instruction).all(|user| {
        user.opcode() == Opcode::Br || user.intrinsic().as_deref() == Some("llvm.assume")
    })
}

/// The values that are computed from anything that a shift's amount is computed from. Any of them
/// may turn out to be the amount, once its high bits are dropped.
fn related_to_amounts(function: Function<'_>) -> HashSet<Value<'_>> {
    let mut shifts = function.instructions();
    shifts.retain(|it| matches!(it.opcode(), Opcode::Shl | Opcode::LShr));
    let amounts = shifts.iter().map(|it| it.operand(1)).filter(|it| !it.is_constant());
    reachable(reachable(amounts, inputs), |value| {
        let mut users = value.users();
        users.retain(|user| user.operator() != Some(Opcode::Load));
        users
    })
}

fn inputs(value: Value<'_>) -> Vec<Value<'_>> {
    let mut operands = value.operands();
    operands.retain(|it| value.operator() != Some(Opcode::Load) && !it.is_constant());
    operands
}
