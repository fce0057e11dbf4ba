//! Computing a value at an earlier place than its own.

use std::collections::{HashMap, HashSet};

use crate::analysis::{ControlFlow, Integers, Polynomial};
use crate::ir::{Builder, Flag, Instruction, Opcode, Value};

/// How many instructions one value may take to compute again.
const MAX_COPIES: usize = 64;
pub const FLAGS: [Flag; 6] = [
    Flag::NoUnsignedWrap,
    Flag::NoSignedWrap,
    Flag::Exact,
    Flag::NonNegative,
    Flag::Disjoint,
    Flag::SameSign,
];

/// The place before an instruction.
pub struct Place<'m> {
    pub builder: Builder<'m>,
    before: Instruction<'m>,
    copies: HashMap<Value<'m>, Value<'m>>,
}

/// Whether it can run anywhere, and gives no poison once its flags are gone.
fn is_speculatable(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    let constant = |index| instruction.operand(index).as_unsigned();
    match instruction.opcode() {
        Add | Sub | Mul | And | Or | Xor | ZExt | SExt | Trunc | ICmp => true,
        Select => instruction.ty().int_bits().is_some(),
        Shl | LShr | AShr => constant(1).is_some(),
        UDiv | URem => constant(1).is_some_and(|divisor| divisor != 0),
        Call => Integers::register(instruction).is_some(),
        _ => false,
    }
}

impl<'m> Place<'m> {
    pub fn before(before: Instruction<'m>) -> Place<'m> {
        Place { builder: Builder::before(before), before, copies: HashMap::new() }
    }

    /// The instruction that gives `value`, if that has not run here yet.
    fn missing(&self, value: Value<'m>, flow: &ControlFlow<'m>) -> Option<Instruction<'m>> {
        value.as_instruction().filter(|&instruction| !flow.precedes(instruction, self.before))
    }

    pub fn can_compute(&self, value: Value<'m>, flow: &ControlFlow<'m>) -> bool {
        let (mut pending, mut seen) = (vec![value], HashSet::new());
        while let Some(value) = pending.pop() {
            if let Some(instruction) = self.missing(value, flow)
                && seen.insert(value)
            {
                if seen.len() > MAX_COPIES || !is_speculatable(instruction) {
                    return false;
                }
                pending.extend(instruction.operands());
            }
        }
        true
    }

    /// For a polynomial whose atoms it can compute. Unless that is a constant, the result is a new
    /// instruction of 64 bits.
    pub fn build(
        &mut self,
        polynomial: &Polynomial,
        integers: &Integers<'m>,
        flow: &ControlFlow<'m>,
    ) -> Value<'m> {
        let word = self.builder.module().int_type(64);
        let mut sum = word.const_zero();
        // The constant comes last, so that sums which differ only in it share the rest.
        for (atoms, coefficient) in polynomial.terms().rev() {
            let mut product = word.const_int(1);
            for &atom in atoms {
                let value = self.compute(integers.value(atom).expect("no iteration is left"), flow);
                let cast = if value.ty().is_pointer() { Opcode::PtrToInt } else { Opcode::ZExt };
                product =
                    self.builder.binary(Opcode::Mul, product, self.builder.cast(cast, value, word));
            }
            let term =
                self.builder.binary(Opcode::Mul, product, word.const_int(coefficient as u128));
            sum = self.builder.binary(Opcode::Add, sum, term);
        }
        sum
    }

    /// For a value that it [can compute](Place::can_compute). A flag may rest on a check that has
    /// not been made yet, so copies have none.
    pub fn compute(&mut self, value: Value<'m>, flow: &ControlFlow<'m>) -> Value<'m> {
        let Some(instruction) = self.missing(value, flow) else { return value };
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let operands: Vec<_> =
            instruction.operands().into_iter().map(|it| self.compute(it, flow)).collect();
        let copy = self.builder.copy(instruction);
        for (index, operand) in operands.into_iter().enumerate() {
            copy.set_operand(index, operand);
        }
        for flag in FLAGS {
            copy.set_flag(flag, false);
        }
        self.copies.insert(value, copy.value());
        copy.value()
    }
}
