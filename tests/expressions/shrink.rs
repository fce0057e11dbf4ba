//! Makes a failing case as small as it can be and still fail.

use crate::batch::Compiler;
use crate::case::Case;
use crate::expression::Expr;
use crate::kernel::Kernels;
use crate::oracle::evaluate;

pub const ALONE: Kernels = Kernels { cases_in_each: 1 };

fn size(case: &Case) -> (usize, usize) {
    (case.expression.size(), case.lanes)
}

/// The cases that are one step smaller, the smallest first.
fn smaller(case: &Case) -> Vec<Case> {
    let (whole, in_lanes) = (&case.expression, case.lanes > 1);
    let inputs: Vec<_> = case.samples.iter().map(|sample| sample.inputs.clone()).collect();
    let mut all = vec![Case::new(whole.clone(), &inputs, false)];
    for part in whole.subtrees().into_iter().filter(|part| part.size() > 0) {
        all.push(Case::new(part.clone(), &inputs, in_lanes));
        for operand in part.operands().iter().filter(|operand| operand.ty() == part.ty()) {
            all.push(Case::new(whole.replace(part, operand), &inputs, in_lanes));
        }
        // A new input takes the part's values.
        let mut inputs = inputs.clone();
        for inputs in &mut inputs {
            inputs.push(evaluate(part, inputs).map_or(0, |value| value.bits(part.ty())));
        }
        let input = Expr::Input(part.ty(), case.inputs.len());
        all.push(Case::new(whole.replace(part, &input), &inputs, in_lanes));
    }
    let mut all: Vec<_> = all.into_iter().flatten().filter(|it| size(it) < size(case)).collect();
    all.sort_by_key(size);
    all
}

/// Gives the smallest case and its symptom, or `None` if the case does not fail alone in a kernel.
pub fn shrink(compiler: &Compiler, case: &Case) -> Option<(Case, String)> {
    let mut candidates = smaller(case);
    candidates.push(case.clone());
    let mut smallest = None;
    while !candidates.is_empty()
        && let Some(failure) = compiler.failures(&candidates, ALONE).into_iter().next()
    {
        let case = candidates.swap_remove(failure.case);
        candidates = smaller(&case);
        smallest = Some((case, failure.symptom));
    }
    smallest
}
