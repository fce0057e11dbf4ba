//! LLVM negates a pair of `f32` with an addition, which changes a signaling NaN. And if it has put
//! a vector together from words, it may take that for an `f64` and negate only the last lane.

use crate::Target;
use crate::ir::{Builder, Module, Opcode};

pub fn run(module: &Module, _: &Target) {
    for negation in module.instructions() {
        let (Opcode::FNeg, Some(lanes)) = (negation.opcode(), negation.ty().lanes()) else {
            continue;
        };
        // Negated lanes still fold into packed arithmetic.
        let builder = Builder::before(negation);
        let mut vector = negation.ty().poison();
        for lane in 0..lanes {
            let negated = builder.fneg(builder.extract_lane(negation.operand(0), lane));
            vector = builder.insert_lane(vector, lane, negated);
        }
        negation.replace_with(vector);
    }
}
