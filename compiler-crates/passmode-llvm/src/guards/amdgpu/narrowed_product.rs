//! LLVM multiplies two `f32` and narrows to `f16` with one `v_fma_mixlo_f16` that adds +0, so a
//! product of -0 loses its sign.
//!
//! Turning `fma-mix-insts` off would take all that implies it along: the whole of GFX10 and later.

use super::opaque;
use crate::Target;
use crate::ir::{Module, Opcode};

pub fn run(module: &Module, _: &Target) {
    for narrowing in module.instructions() {
        if narrowing.opcode() != Opcode::FPTrunc || narrowing.ty().float_bits() != Some(16) {
            continue;
        }
        // Much else becomes a product: a power, a choice of products, a negated one.
        let Some(source) = narrowing.operand(0).as_instruction() else { continue };
        if source.ty().float_bits() == Some(32) && source.opcode() != Opcode::Load {
            opaque::hide_result(source);
        }
    }
}
