//! Before GFX9, a count of the leading or trailing zeros of 64 bits that LLVM moves from scalar to
//! vector registers gives 31 for zero.

use super::{is_before_gfx9, opaque};
use crate::Target;
use crate::ir::{Builder, Module, Predicate};

pub fn run(module: &Module, target: &Target) {
    if !is_before_gfx9(target) {
        return;
    }
    for count in module.instructions() {
        let Some(bits @ 33..) = count.ty().int_bits() else { continue };
        if !matches!(count.intrinsic().as_deref(), Some("llvm.ctlz" | "llvm.cttz")) {
            continue;
        }
        // LLVM would drop a test of the very value that it counts in.
        let (builder, ty) = (Builder::before(count), count.ty());
        let tested = opaque::copy(&builder, count.operand(0));
        let is_zero = builder.icmp(Predicate::Eq, tested, ty.const_zero());
        let counted = builder.copy(count).value();
        count.replace_with(builder.select(is_zero, ty.const_int(bits.into()), counted));
    }
}
