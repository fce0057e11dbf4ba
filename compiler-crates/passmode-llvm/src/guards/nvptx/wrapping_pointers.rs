//! `wrapping_add` and `map_addr` may take a pointer far from its allocation. LLVM does that
//! arithmetic within the window, and the address loses its high bits on the way out. Where the
//! address can be seen, the arithmetic stays generic.

use super::pointers::{self, Windowed};
use crate::Target;
use crate::ir::{Builder, Module, Opcode};

pub fn run(module: &Module, _: &Target) {
    for function in module.functions() {
        let mut steps = function.instructions();
        steps.retain(|it| it.opcode() == Opcode::GetElementPtr && !it.is_in_bounds());
        if steps.is_empty() {
            continue;
        }
        let windowed = Windowed::of(function);
        // Within one window, addresses compare as they do outside it.
        let seen = pointers::seen(function, |comparison| {
            !comparison.operands().into_iter().all(|it| windowed.contains(it))
        });
        steps.retain(|step| windowed.contains(step.value()) && seen.contains(step));
        pointers::keep_accesses_in_window(&steps);
        for step in steps {
            step.set_operand(0, Builder::before(step).freeze(step.operand(0)));
        }
    }
}
