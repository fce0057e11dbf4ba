//! An expression with its inputs and the results that rustc gives for them.

use crate::expression::{Expr, INPUTS};
use crate::oracle::{Value, evaluate};
use crate::types::Ty;

/// How many inputs are tried on an expression. Each gets a thread.
pub const THREADS: usize = 64;

#[derive(Clone)]
pub struct Sample {
    pub inputs: Vec<u128>,
    pub result: Value,
}

#[derive(Clone)]
pub struct Case {
    pub expression: Expr,
    /// The types of the inputs, all of which the expression uses.
    pub inputs: Vec<Ty>,
    pub samples: Vec<Sample>,
    /// On how many neighbours in memory a thread evaluates it. LLVM makes vectors of narrow ones.
    pub lanes: usize,
}

impl Case {
    /// Keeps the inputs for which the result is defined. Gives `None` if there are none, or if a
    /// kernel cannot hold the expression.
    pub fn new(mut expression: Expr, inputs: &[Vec<u128>], in_lanes: bool) -> Option<Case> {
        let used = expression.inputs();
        for (new, &(ty, old)) in used.iter().enumerate() {
            if new != old {
                expression = expression.replace(&Expr::Input(ty, old), &Expr::Input(ty, new));
            }
        }
        let mut samples = Vec::new();
        for inputs in inputs {
            let inputs: Vec<_> = used.iter().map(|(_, index)| inputs[*index]).collect();
            if let Some(result) = evaluate(&expression, &inputs) {
                samples.push(Sample { inputs, result });
            }
        }
        if samples.is_empty() || used.len() > INPUTS.len() {
            return None;
        }
        let inputs: Vec<_> = used.iter().map(|(ty, _)| *ty).collect();
        let is_narrow = expression.ty().bits() <= 16 && inputs.iter().all(|ty| ty.bits() <= 32);
        let lanes = if in_lanes && is_narrow { 4 / expression.ty().bytes() } else { 1 };
        Some(Case { expression, inputs, samples, lanes })
    }

    pub fn sample(&self, thread: usize, lane: usize) -> &Sample {
        &self.samples[(thread + lane) % self.samples.len()]
    }

    /// As a closure.
    pub fn describe(&self) -> String {
        let inputs = INPUTS.iter().zip(&self.inputs).map(|(name, ty)| format!("{name}: {ty}"));
        let lanes =
            if self.lanes > 1 { format!(" in {} lanes", self.lanes) } else { String::new() };
        format!("|{}| {}{lanes}", inputs.collect::<Vec<_>>().join(", "), self.expression)
    }
}
