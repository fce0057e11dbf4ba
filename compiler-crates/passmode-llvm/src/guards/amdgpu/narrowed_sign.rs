//! When a vector of `f16` copies its signs from narrowed `f64`, LLVM skips the narrowing and then
//! reads the wrong bit for the sign.

use super::opaque;
use crate::Target;
use crate::ir::Module;

pub fn run(module: &Module, _: &Target) {
    for call in module.instructions() {
        let is_halves = call.ty().lanes().is_some() && call.ty().float_bits() == Some(16);
        if is_halves && call.intrinsic().as_deref() == Some("llvm.copysign") {
            opaque::hide_operand(call, 1);
        }
    }
}
