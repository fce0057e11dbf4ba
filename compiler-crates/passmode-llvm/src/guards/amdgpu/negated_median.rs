//! LLVM makes `v_med3` of `x.max(LOW).min(HIGH)`, and negates that by negating its operands. For a
//! NaN the instruction gives the least of the others, which is then the wrong one.

use super::constant_lanes::constant_lanes;
use super::{calls, opaque};
use crate::Target;
use crate::ir::{Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    for minimum in module.instructions() {
        if !is_limit(minimum.value()) {
            continue;
        }
        // A negation turns a minimum into a maximum, so any two limits count.
        for operand in minimum.arguments() {
            if is_limit(operand.defined_by(Opcode::FNeg).map_or(operand, |it| it.operand(0))) {
                opaque::hide_result(minimum);
            }
        }
    }
}

/// Whether it is the lesser or the greater of some value and a constant.
fn is_limit(value: Value<'_>) -> bool {
    calls(value, &["llvm.minnum", "llvm.maxnum", "llvm.minimumnum", "llvm.maximumnum"])
        && value.operands().into_iter().any(|it| !constant_lanes(it).is_empty())
}
