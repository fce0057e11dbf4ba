//! Where a float changes its type on the way, InstCombine rewrites `if x >= 0.0 { x } else { 0.0 }`
//! with `>`, which gives +0 for -0. It must see that the value it compares is the one it selects,
//! so a fence hides that while the optimizer runs.

use crate::Target;
use crate::ir::{Builder, FloatPredicate, Module, Opcode, Value};

const FENCE: &str = "llvm.arithmetic.fence";

pub fn add_fences(module: &Module, _: &Target) {
    use FloatPredicate::*;
    let instructions = module.instructions();
    if !instructions.iter().any(|it| matches!(it.opcode(), Opcode::FPExt | Opcode::FPTrunc)) {
        return;
    }
    let may_be_zero = |operand: Value<'_>| operand.as_float().is_none_or(|number| number == 0.0);
    for comparison in instructions {
        if let Some(Ogt | Oge | Olt | Ole | Ugt | Uge | Ult | Ule) = comparison.float_predicate()
            && comparison.operands().into_iter().all(may_be_zero)
        {
            let index = usize::from(comparison.operand(0).is_constant());
            let operand = comparison.operand(index);
            let fenced = Builder::before(comparison).intrinsic(FENCE, &[operand.ty()], &[operand]);
            comparison.set_operand(index, fenced);
        }
    }
}

pub fn remove_fences(module: &Module, _: &Target) {
    for function in module.functions() {
        if function.intrinsic().is_some_and(|name| name == FENCE) {
            for call in function.calls() {
                call.replace_with(call.operand(0));
            }
        }
    }
}
