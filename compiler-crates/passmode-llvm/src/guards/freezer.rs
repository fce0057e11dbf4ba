//! Most of LLVM's passes do not look through a `freeze`. A later one removes it, or else it becomes
//! no instruction, so it hides a value from the first passes of the code generator for free.

use std::collections::HashMap;

use crate::ir::{Builder, Instruction, Value};

/// Freezes operands within one function, each value once: a `phi` that lists a block twice must
/// have the same value both times.
#[derive(Default)]
pub struct Freezer<'m>(HashMap<Value<'m>, Value<'m>>);

impl<'m> Freezer<'m> {
    pub fn freeze_operand(&mut self, user: Instruction<'m>, index: usize) {
        let value = user.operand(index);
        let freeze = || Builder::where_available(value, user.function()).freeze(value);
        let frozen = self.0.entry(value).or_insert_with(freeze);
        user.set_operand(index, *frozen);
    }
}
