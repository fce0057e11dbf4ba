//! LLVM counts the leading zeros of 64 bits with a node whose type says 32, and then reasons as if
//! the count were 32 at most: `(x | 1).leading_zeros() / 32` is always 0. This writes out the
//! instruction that it would have selected.

use crate::Target;
use crate::ir::{Builder, Module, Opcode, Predicate, Value};

const REGISTER_BITS: u32 = 64;

pub fn run(module: &Module, _: &Target) {
    for call in module.instructions() {
        if matches!(call.ty().int_bits(), Some(64 | 128))
            && call.intrinsic().as_deref() == Some("llvm.ctlz")
        {
            let builder = Builder::before(call);
            let counts = builder.map_lanes(call.operand(0), |lane| {
                builder.cast(Opcode::ZExt, count(&builder, lane), lane.ty())
            });
            call.replace_with(counts);
        }
    }
}

fn count<'m>(builder: &Builder<'m>, value: Value<'m>) -> Value<'m> {
    let (register, word) =
        (builder.module().int_type(REGISTER_BITS), builder.module().int_type(32));
    if value.ty() == register {
        return builder.inline_asm("clz.b64 \t$0, $1;", "=r,l", word, &[value]);
    }
    let high = builder.binary(Opcode::LShr, value, value.ty().const_int(REGISTER_BITS.into()));
    let [low, high] = [value, high].map(|it| builder.cast(Opcode::Trunc, it, register));
    let past_high =
        builder.binary(Opcode::Add, count(builder, low), word.const_int(REGISTER_BITS.into()));
    let is_empty = builder.icmp(Predicate::Eq, high, register.const_zero());
    builder.select(is_empty, past_high, count(builder, high))
}
