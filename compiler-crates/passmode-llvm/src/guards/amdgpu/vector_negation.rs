//! LLVM negates a pair of `f32` with an addition, which changes a signaling NaN.

use crate::Target;
use crate::ir::{Builder, Module, Opcode};

pub fn run(module: &Module, _: &Target) {
    for negation in module.instructions() {
        if negation.opcode() == Opcode::FNeg && negation.ty().lanes().is_some() {
            // Negated lanes still fold into packed arithmetic.
            let builder = Builder::before(negation);
            negation.replace_with(builder.map_lanes(negation.operand(0), |it| builder.fneg(it)));
        }
    }
}
