//! What the code generator will know of a float, once it has taken vectors apart.

use crate::ir::{Opcode, Value};

/// Enough to see all that is inserted into the longest vector that LLVM makes for AMDGPU.
const STEPS: usize = 64;

/// The constants that `value`, or one of its lanes, may be.
pub fn constant_lanes(value: Value<'_>) -> Vec<f64> {
    let (mut pending, mut found) = (vec![value], Vec::new());
    for _ in 0..STEPS {
        let Some(value) = pending.pop() else { break };
        match value.operator() {
            Some(Opcode::InsertElement | Opcode::ShuffleVector) => {
                pending.extend([value.operand(0), value.operand(1)]);
            }
            _ if value.ty().lanes().is_some() => {
                found.extend(value.elements().into_iter().filter_map(Value::as_float));
            }
            _ => found.extend(value.as_float()),
        }
    }
    found
}

/// Unlike `==`, this tells the two zeros apart.
pub fn has_lane(value: Value<'_>, constant: f64) -> bool {
    constant_lanes(value).iter().any(|lane| lane.to_bits() == constant.to_bits())
}
