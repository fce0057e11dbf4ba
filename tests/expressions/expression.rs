//! Expressions as trees. One that uses a value twice has its subtree twice.

use std::fmt;

use crate::operations::{self, CAST, IF, Operation};
use crate::types::Ty;

/// What the inputs are called.
pub const INPUTS: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Input(Ty, usize),
    Constant(Ty, u128),
    Apply(&'static Operation, Vec<Expr>),
}

pub fn constant(ty: Ty, value: i128) -> Expr {
    Expr::Constant(ty, ty.truncate(value as u128))
}

pub fn apply(template: &'static str, result: Ty, operands: impl Into<Vec<Expr>>) -> Expr {
    let operands = operands.into();
    let types = operands.iter().map(Expr::ty).collect();
    Expr::Apply(operations::find(template, types, result), operands)
}

impl Expr {
    pub fn ty(&self) -> Ty {
        match self {
            Expr::Input(ty, _) | Expr::Constant(ty, _) => *ty,
            Expr::Apply(operation, _) => operation.result,
        }
    }

    pub fn operands(&self) -> &[Expr] {
        if let Expr::Apply(_, operands) = self { operands } else { &[] }
    }

    /// Itself and all its parts.
    pub fn subtrees(&self) -> Vec<&Expr> {
        let (mut all, mut next) = (vec![self], 0);
        while next < all.len() {
            all.extend(all[next].operands());
            next += 1;
        }
        all
    }

    /// How many operations it has.
    pub fn size(&self) -> usize {
        let Expr::Apply(_, operands) = self else { return 0 };
        1 + operands.iter().map(Expr::size).sum::<usize>()
    }

    /// Each input that it uses, once.
    pub fn inputs(&self) -> Vec<(Ty, usize)> {
        let mut inputs = Vec::new();
        for subtree in self.subtrees() {
            if let Expr::Input(ty, index) = *subtree {
                inputs.push((ty, index));
            }
        }
        inputs.sort_by_key(|input| input.1);
        inputs.dedup();
        inputs
    }

    /// With `new` wherever it has `old`.
    pub fn replace(&self, old: &Expr, new: &Expr) -> Expr {
        match self {
            _ if self == old => new.clone(),
            Expr::Apply(operation, operands) => {
                Expr::Apply(operation, operands.iter().map(|it| it.replace(old, new)).collect())
            }
            leaf => leaf.clone(),
        }
    }

    pub fn cast(self, ty: Ty) -> Expr {
        if self.ty() == ty { self } else { apply(CAST, ty, [self]) }
    }

    pub fn unary(self, template: &'static str) -> Expr {
        apply(template, self.ty(), [self])
    }

    pub fn binary(self, template: &'static str, other: Expr) -> Expr {
        apply(template, self.ty(), [self, other])
    }

    /// The same with a constant of its own type.
    pub fn by(self, template: &'static str, value: i128) -> Expr {
        let other = constant(self.ty(), value);
        self.binary(template, other)
    }

    pub fn test(self, template: &'static str, other: Expr) -> Expr {
        apply(template, Ty::Bool, [self, other])
    }

    pub fn select(self, then: Expr, otherwise: Expr) -> Expr {
        apply(IF, then.ty(), [self, then, otherwise])
    }

    fn as_operand(&self) -> String {
        match self {
            Expr::Apply(operation, _) if operation.is_compound() => format!("({self})"),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Input(_, index) => f.write_str(INPUTS[*index]),
            Expr::Constant(ty, bits) => f.write_str(&ty.literal(*bits)),
            Expr::Apply(operation, operands) => {
                let operands: Vec<_> = operands.iter().map(Expr::as_operand).collect();
                f.write_str(&operation.text(&operands))
            }
        }
    }
}
