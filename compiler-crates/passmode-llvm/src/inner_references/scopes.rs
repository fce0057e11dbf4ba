//! Alias scopes that set apart the accesses through each exclusive reference.
//!
//! With a scope for each reference, every access would list all the others. So the references are
//! numbered, each digit of the numbers has a domain, and each value of that digit a scope, which
//! stands for all references that have it. An access through one of them cannot meet an access
//! through none of them, and two different numbers differ in some digit.

use std::collections::{BTreeMap, BTreeSet};

use super::pointers::Root;
use crate::ir::{Instruction, Metadata, Module};

const RADIX: usize = 16;

pub struct Scopes<'m> {
    numbers: BTreeMap<Root, usize>,
    digits: Vec<Digit<'m>>,
}

struct Digit<'m> {
    weight: usize,
    /// One for each value.
    scopes: Vec<Metadata<'m>>,
}

impl<'m> Scopes<'m> {
    pub fn new(module: &'m Module, exclusive: Vec<Root>) -> Scopes<'m> {
        let (mut digits, mut weight, count) = (Vec::new(), 1, exclusive.len());
        while weight < count || (weight, count) == (1, 1) {
            let domain = module.self_referring_node(&[]);
            let values = 0..count.div_ceil(weight).min(RADIX);
            let scopes = values.map(|_| module.self_referring_node(&[domain])).collect();
            digits.push(Digit { weight, scopes });
            weight *= RADIX;
        }
        Scopes { numbers: exclusive.into_iter().zip(0..).collect(), digits }
    }

    /// Marks an access that goes through one of `roots`.
    pub fn mark(&self, access: Instruction<'m>, roots: &BTreeSet<Root>) {
        let numbers: Vec<_> = roots.iter().filter_map(|root| self.numbers.get(root)).collect();
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for Digit { weight, scopes } in &self.digits {
            for (value, &scope) in scopes.iter().enumerate() {
                let is_own = numbers.iter().any(|&number| number / weight % RADIX == value);
                if is_own { own.push(scope) } else { others.push(scope) }
            }
        }
        if numbers.len() == roots.len() {
            extend_list(access, "alias.scope", own);
        }
        extend_list(access, "noalias", others);
    }
}

/// Adds scopes to those that the access has from inlining.
fn extend_list<'m>(access: Instruction<'m>, kind: &str, scopes: Vec<Metadata<'m>>) {
    if !scopes.is_empty() {
        let mut all = access.metadata(kind).map(Metadata::operands).unwrap_or_default();
        all.extend(scopes);
        access.set_metadata(kind, access.module().node(&all));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// LLVM's rule: in some domain, each scope of the one is in the other's `noalias`.
    fn is_apart(one: Instruction<'_>, other: Instruction<'_>) -> bool {
        let own = one.metadata("alias.scope").map(Metadata::operands).unwrap_or_default();
        let excluded = other.metadata("noalias").map(Metadata::operands).unwrap_or_default();
        own.iter().any(|scope| {
            let mut in_domain = own.iter().filter(|it| it.operands()[1] == scope.operands()[1]);
            in_domain.all(|it| excluded.contains(it))
        })
    }

    #[test]
    fn accesses_are_apart_exactly_if_they_share_no_reference() {
        for count in [1, 2, RADIX, RADIX + 1, RADIX * RADIX + 1, 2000] {
            let field = |index: usize| Root::Field { parameter: 0, offset: 8 * index as u64 };
            let plain = Root::Parameter(1);
            let samples =
                [0, 1, RADIX, RADIX * RADIX, count - 1].map(|it| field(it.min(count - 1)));
            let mut sets: Vec<_> = samples.iter().map(|&it| BTreeSet::from([it])).collect();
            sets.extend([[plain].into(), [plain, samples[0]].into(), samples.into()]);

            let loads = "load i8, ptr %p\n".repeat(sets.len());
            let module = Module::parse(format!("define void @k(ptr %p) {{ {loads} ret void }}"));
            let module = module.unwrap();
            let scopes = Scopes::new(&module, (0..count).map(field).collect());
            let accesses: Vec<_> = module.instructions().into_iter().zip(&sets).collect();
            accesses.iter().for_each(|(access, roots)| scopes.mark(*access, roots));
            module.verify().unwrap();

            for (one, ones) in &accesses {
                let listed = one.metadata("noalias").map_or(0, |list| list.operands().len());
                assert!(listed <= 3 * RADIX);
                for (other, others) in &accesses {
                    let is_apart = is_apart(*one, *other) || is_apart(*other, *one);
                    if !ones.is_disjoint(others) {
                        assert!(!is_apart, "{ones:?} and {others:?} of {count}");
                    } else if ones.len() == 1 && others.len() == 1 {
                        assert!(is_apart, "{ones:?} and {others:?} of {count}");
                    }
                }
            }
        }
    }
}
