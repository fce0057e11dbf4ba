//! LLVM selects `if x < 0.0 { x } else { 0.0 }` as a minimum, which gives -0 for -0 where the
//! program says +0. It does so only after a strict comparison, so that one is inverted.

use crate::Target;
use crate::ir::{Builder, FloatPredicate, Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    use FloatPredicate::*;
    for select in module.instructions().into_iter().filter(|it| it.opcode() == Opcode::Select) {
        let Some(comparison) = select.operand(0).as_instruction() else { continue };
        let (is_greater, inverse) = match comparison.float_predicate() {
            Some(Ogt) => (true, Ule),
            Some(Ugt) => (true, Ole),
            Some(Olt) => (false, Uge),
            Some(Ult) => (false, Oge),
            _ => continue,
        };
        let (left, right) = (comparison.operand(0), comparison.operand(1));
        let (then, otherwise) = (select.operand(1), select.operand(2));
        let is_maximum = if may_merge(then, left) && may_merge(otherwise, right) {
            is_greater
        } else if may_merge(then, right) && may_merge(otherwise, left) {
            !is_greater
        } else {
            continue;
        };
        let Some(zero) = [left, right].into_iter().find(|it| has_zero(*it)) else { continue };
        // Between the two zeros the program takes `otherwise`, and a GPU's maximum takes +0.
        let takes_positive = |zero_value: f64| zero_value.is_sign_positive() == (otherwise == zero);
        if zero.as_float().map(takes_positive) != Some(is_maximum) {
            select.set_operand(0, Builder::before(select).fcmp(inverse, left, right));
            select.set_operand(1, otherwise);
            select.set_operand(2, then);
        }
    }
}

/// The code generator makes one value of two instructions that compute the same.
fn may_merge<'m>(a: Value<'m>, b: Value<'m>) -> bool {
    match (a.as_instruction(), b.as_instruction()) {
        (Some(a), Some(b)) => a.opcode() == b.opcode(),
        _ => a == b,
    }
}

fn has_zero(value: Value<'_>) -> bool {
    value.as_float() == Some(0.0) || value.elements().into_iter().any(has_zero)
}
