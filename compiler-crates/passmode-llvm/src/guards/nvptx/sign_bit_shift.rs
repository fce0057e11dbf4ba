//! LLVM turns a widened `shl nsw x, n` into `mul.wide.s` by `1 << n`, which is negative when that
//! is the sign bit. Without `nsw`, it leaves the shift.

use crate::Target;
use crate::ir::{Flag, Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    for shift in module.instructions() {
        if shift.opcode() == Opcode::Shl
            && let Some(bits @ (16 | 32)) = shift.ty().int_bits()
            && !is_below(shift.operand(1), u128::from(bits) - 1)
        {
            shift.set_flag(Flag::NoSignedWrap, false);
        }
    }
}

/// The code generator may find an amount to be constant that is not so yet.
fn is_below(amount: Value<'_>, limit: u128) -> bool {
    amount.lane_constants().is_some_and(|lanes| lanes.iter().all(|lane| *lane < limit))
}
