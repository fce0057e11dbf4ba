//! In `if x < K || x > K { y } else { K }`, LLVM puts `x` for the last `K`. But `x` may be NaN.

use super::constant_lanes::constant_lanes;
use super::opaque;
use crate::Target;
use crate::ir::{FloatPredicate, Module};

pub fn run(module: &Module, _: &Target) {
    for comparison in module.instructions() {
        if !matches!(comparison.float_predicate(), Some(FloatPredicate::One | FloatPredicate::Ueq))
        {
            continue;
        }
        for index in [0, 1] {
            // LLVM leaves zero and infinity alone, so `is_finite` is not touched.
            if constant_lanes(comparison.operand(index)).iter().any(|lane| lane.is_normal()) {
                opaque::hide_operand(comparison, index);
            }
        }
    }
}
