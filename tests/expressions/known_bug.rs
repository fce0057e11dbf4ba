//! The inputs that could meet the known failure `faults::widened_choice_of_a_zero`: where a float
//! changes its type, LLVM's optimizer may take the wrong one of two zeros that were compared. They
//! are left out, so that whatever the sweep reports is new. This file goes with that failure.

use crate::expression::Expr;
use crate::operations::CAST;
use crate::oracle::{Value, evaluate};

const ORDERINGS: [&str; 5] =
    ["$0 < $1", "$0 <= $1", "$0 > $1", "$0 >= $1", "$T::clamp($0, $1, $2)"];

fn is_float_operation(expression: &Expr, templates: &[&str]) -> bool {
    let Expr::Apply(operation, _) = expression else { return false };
    operation.operands[0].is_float() && templates.contains(&operation.template)
}

pub fn comparisons_at_risk(expression: &Expr) -> Vec<&Expr> {
    let mut parts = expression.subtrees();
    let converts = parts.iter().any(|it| it.ty().is_float() && is_float_operation(it, &[CAST]));
    parts.retain(|it| converts && is_float_operation(it, &ORDERINGS));
    parts
}

pub fn compares_unlike_zeros(comparison: &Expr, inputs: &[u128]) -> bool {
    let operands = comparison.operands();
    let has = |bits| operands.iter().any(|it| evaluate(it, inputs) == Some(Value::Bits(bits)));
    has(0) && has(operands[0].ty().sign_bit())
}
