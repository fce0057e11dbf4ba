//! LLVM makes `v_fract` of `(x - x.floor()).min(C)`, where `C` is the last float below 1. For an
//! infinite `x` the program gives `C`, and the instruction NaN.

use super::{calls, opaque};
use crate::Target;
use crate::ir::{Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    for difference in module.instructions() {
        if difference.opcode() == Opcode::FSub
            && calls(difference.operand(1), &["llvm.floor"])
            && difference.users().into_iter().any(is_minimum)
        {
            opaque::hide_result(difference);
        }
    }
}

fn is_minimum(value: Value<'_>) -> bool {
    calls(value, &["llvm.minnum", "llvm.minimumnum"])
}
