//! From sm_100 on, a pair of 32-bit integers is a type of its own, and LLVM forgets that no
//! instruction swaps its bytes.

use crate::Target;
use crate::ir::{Builder, Module};

pub fn run(module: &Module, _: &Target) {
    for call in module.instructions() {
        let lane_type = call.ty().scalar();
        if call.ty().lanes().is_some()
            && lane_type.int_bits() == Some(32)
            && call.intrinsic().as_deref() == Some("llvm.bswap")
        {
            let builder = Builder::before(call);
            let swap = |lane| builder.intrinsic("llvm.bswap", &[lane_type], &[lane]);
            call.replace_with(builder.map_lanes(call.operand(0), swap));
        }
    }
}
