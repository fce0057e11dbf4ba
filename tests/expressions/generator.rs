//! Seeded expressions, and inputs that suit them.

use fastrand::Rng;

use crate::case::{Case, THREADS};
use crate::expression::{Expr, INPUTS, apply};
use crate::types::{ALL, Ty, pick, pick_type};
use crate::{edges, operations};

/// How many operations an expression may have. A peephole sees only a few.
const SIZES: std::ops::RangeInclusive<usize> = 2..=14;

pub struct Generator {
    pub rng: Rng,
    inputs: Vec<Ty>,
    /// The expression's parts so far, which it may use again.
    parts: Vec<Expr>,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        // Neighbouring seeds would give `Rng` related streams.
        let rng = Rng::with_seed(Rng::with_seed(seed).u64(..));
        Generator { rng, inputs: Vec::new(), parts: Vec::new() }
    }

    /// An expression that has a defined result for many inputs, and not always the same.
    pub fn case(&mut self) -> Case {
        loop {
            self.inputs.clear();
            self.parts.clear();
            let (ty, depth) = (self.ty(ALL), self.pick(&[1, 2, 2, 2, 3]));
            let expression = self.compound(ty, depth);
            if !SIZES.contains(&expression.size()) {
                continue;
            }
            let (inputs, lanes) = (self.input_values(&expression), self.chance(30));
            if let Some(case) = Case::new(expression, &inputs, lanes)
                && case.samples.len() >= THREADS / 4
                && case.samples.iter().any(|it| it.result != case.samples[0].result)
            {
                return case;
            }
        }
    }

    fn input_values(&mut self, expression: &Expr) -> Vec<Vec<u128>> {
        let mut constants = Vec::new();
        for subtree in expression.subtrees() {
            if let Expr::Constant(ty, bits) = *subtree {
                constants.push((ty, bits));
            }
        }
        let mut all = vec![Vec::new(); THREADS];
        for values in &mut all {
            for &ty in &self.inputs {
                let rng = &mut self.rng;
                let model = match rng.u8(..10) {
                    0..=2 if !constants.is_empty() => Some(pick(rng, &constants)),
                    3 if !values.is_empty() => {
                        let earlier = rng.usize(..values.len());
                        Some((self.inputs[earlier], values[earlier]))
                    }
                    _ => None,
                };
                values.push(match model {
                    Some((of, bits)) if of == ty || !(of.is_float() || ty.is_float()) => {
                        edges::near(rng, ty, of.extend(bits))
                    }
                    _ => edges::value(rng, ty),
                });
            }
        }
        all
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        pick(&mut self.rng, options)
    }

    pub fn ty(&mut self, options: &[Ty]) -> Ty {
        pick_type(&mut self.rng, options)
    }

    pub fn constant(&mut self, ty: Ty) -> Expr {
        Expr::Constant(ty, edges::value(&mut self.rng, ty))
    }

    pub fn input(&mut self, ty: Ty) -> Expr {
        let known: Vec<_> = (0..self.inputs.len()).filter(|it| self.inputs[*it] == ty).collect();
        let is_full = self.inputs.len() == INPUTS.len();
        if !known.is_empty() && (is_full || self.chance(25)) {
            return Expr::Input(ty, self.pick(&known));
        }
        if !is_full {
            self.inputs.push(ty);
            return Expr::Input(ty, self.inputs.len() - 1);
        }
        let index = self.rng.usize(..INPUTS.len());
        let other = Expr::Input(self.inputs[index], index);
        match other.ty() {
            Ty::Bool => other.cast(Ty::U8).cast(ty),
            of if ty == Ty::Bool => apply("$0 > $1", ty, [other, self.constant(of)]),
            _ => other.cast(ty),
        }
    }

    /// An operand of something at `depth`. It is no constant.
    pub fn variable(&mut self, ty: Ty, depth: u8) -> Expr {
        let earlier: Vec<_> =
            (0..self.parts.len()).filter(|it| self.parts[*it].ty() == ty).collect();
        if !earlier.is_empty() && self.chance(20) {
            let index = self.pick(&earlier);
            return self.parts[index].clone();
        }
        if depth > 1 && (ty == Ty::Bool || self.chance(55)) {
            return self.compound(ty, depth - 1);
        }
        self.input(ty)
    }

    pub fn operand(&mut self, ty: Ty, depth: u8) -> Expr {
        if ty != Ty::Bool && self.chance(35) { self.constant(ty) } else { self.variable(ty, depth) }
    }

    fn compound(&mut self, ty: Ty, depth: u8) -> Expr {
        let expression =
            if self.chance(50) { self.idiom(ty, depth) } else { self.single(ty, depth) };
        self.parts.push(expression.clone());
        expression
    }

    /// Any one operation, with at least one operand that is no constant.
    fn single(&mut self, ty: Ty, depth: u8) -> Expr {
        let operation = operations::choose(&mut self.rng, ty);
        let variable = if self.chance(80) { 0 } else { self.rng.usize(..operation.operands.len()) };
        let mut operands = Vec::new();
        for (index, &ty) in operation.operands.iter().enumerate() {
            let make = if index == variable { Self::variable } else { Self::operand };
            operands.push(make(self, ty, depth));
        }
        Expr::Apply(operation, operands)
    }
}
