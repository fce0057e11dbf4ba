//! How poison and provenance go from an instruction's operands to its result.
//!
//! Compilers compute with padding freely and mask it off later, so poison is followed bit by bit.

use crate::program::{Computation, MAX_SOURCES};
use crate::types::low_bits;
use crate::value::{Provenance, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Each bit of the result depends on every bit of the operands.
    Whole,
    /// Unless the third operand has this value, which settles the result.
    Overruled {
        by: u64,
    },
    /// As `Whole`, within each of two packed elements of this width.
    Packed {
        width: u32,
    },
    /// The first operand makes the upper 16 bits, and the second the lower.
    Halves,
    /// The result is the first operand.
    Copy,
    /// Each bit of the result depends on at most one bit of each of the first `data` operands. The
    /// others say which.
    Bitwise {
        data: usize,
    },
    /// An `and` or an `or` with a constant that leaves a pointer in its object.
    Align,
    Not,
    Add,
    Subtract,
    Negate,
    /// The low bits of a product, plus the third operand.
    Product,
    /// The result only rises or only falls with each operand. `sign` is their sign bit, if any.
    Monotonic {
        sign: u64,
    },
    /// The first two operands matter only by whether they are equal.
    Equality,
    /// The third operand chooses between the first two.
    Select,
}

pub type Operands = [Value; MAX_SOURCES];

#[inline(always)]
pub fn is_poisoned(operands: &Operands) -> bool {
    union(operands) != 0
}

impl Computation {
    pub fn apply(&self, operands: &Operands) -> Value {
        let result = self.apply_to_sound(operands);
        if is_poisoned(operands) { self.poisoned(result.bits, operands) } else { result }
    }

    /// The result, were no operand poisoned.
    #[inline(always)]
    pub fn apply_to_sound(&self, operands: &Operands) -> Value {
        let mut provenance = Provenance::NONE;
        if operands.iter().any(|operand| operand.provenance != Provenance::NONE) {
            provenance = self.flow.provenance(operands);
        }
        let bits = (self.function)(operands.map(|operand| operand.bits)) & self.mask;
        Value { provenance, ..Value::of(bits) }
    }

    /// The result, which has these `bits`, of operands of which some are poisoned.
    fn poisoned(&self, bits: u64, operands: &Operands) -> Value {
        let [a, b, c, _] = *operands;
        let all_if = |poison: u64| if poison == 0 { 0 } else { u64::MAX };
        let any = union(operands);
        let poison = match self.flow {
            Flow::Copy => return Value { bits, ..a },
            Flow::Select if c.poison == 0 => return if c.bits != 0 { a } else { b },
            Flow::Select => a.poison | b.poison | (a.bits ^ b.bits),
            Flow::Overruled { by } if c.poison == 0 && c.bits == by => 0,
            Flow::Whole | Flow::Overruled { .. } => u64::MAX,
            Flow::Packed { width } => {
                let low = low_bits(width);
                (all_if(any & low) & low) | (all_if(any & !low) & !low)
            }
            Flow::Halves => (all_if(a.poison) << 16) | (all_if(b.poison) & 0xffff),
            Flow::Bitwise { data } if union(&operands[data..]) != 0 => u64::MAX,
            Flow::Bitwise { .. } | Flow::Align | Flow::Not => self.spread(bits, operands, 0),
            Flow::Add | Flow::Subtract | Flow::Negate => self.spread(bits, operands, 0) | any,
            Flow::Product => {
                let zeros = |factor: Value| (factor.bits | factor.poison).trailing_zeros();
                let lowest = (a.poison.trailing_zeros() + zeros(b))
                    .min(b.poison.trailing_zeros() + zeros(a))
                    .min(c.poison.trailing_zeros());
                !low_bits(lowest)
            }
            Flow::Monotonic { sign } => all_if(self.spread(bits, operands, sign)),
            Flow::Equality => {
                let differ = (a.bits ^ b.bits) & !(a.poison | b.poison) != 0;
                let (mut equal, mut unequal) = (*operands, *operands);
                (equal[0], equal[1]) = (Value::of(0), Value::of(0));
                (unequal[0], unequal[1]) = (Value::of(0), Value::of(1));
                match (a.poison | b.poison, differ) {
                    (0, _) => self.spread(bits, operands, 0),
                    (_, true) => self.spread(bits, &unequal, 0),
                    (_, false) => self.spread(bits, &equal, 0) | self.spread(bits, &unequal, 0),
                }
            }
        };
        Value::derived(bits, poison & self.mask, *operands)
    }

    /// The bits of the result that change as each operand takes its least and its greatest value.
    fn spread(&self, bits: u64, operands: &Operands, sign: u64) -> u64 {
        let mut poisoned = 0;
        for (index, operand) in operands.iter().enumerate() {
            poisoned |= u32::from(operand.poison != 0) << index;
        }
        let mut changed = 0;
        for corner in (0..=poisoned).filter(|corner| corner & !poisoned == 0) {
            let extremes = std::array::from_fn(|index| {
                let Value { bits, poison, .. } = operands[index];
                let fill = if corner >> index & 1 == 1 { !sign } else { sign };
                (bits & !poison) | (fill & poison)
            });
            changed |= ((self.function)(extremes) & self.mask) ^ bits;
        }
        changed
    }
}

#[inline(always)]
fn union(operands: &[Value]) -> u64 {
    operands.iter().fold(0, |poison, operand| poison | operand.poison)
}

impl Flow {
    #[inline(always)]
    fn provenance(self, [a, b, c, _]: &Operands) -> Provenance {
        match self {
            Flow::Copy => a.provenance,
            Flow::Add => a.provenance.plus(b.provenance),
            Flow::Subtract => a.provenance.minus(b.provenance),
            Flow::Not | Flow::Negate => Provenance::NONE.minus(a.provenance),
            Flow::Align if a.provenance.argument().is_some() => a.provenance,
            Flow::Product => c.provenance,
            Flow::Select if c.bits != 0 => a.provenance,
            Flow::Select => b.provenance,
            _ => Provenance::NONE,
        }
    }
}
