//! LLVM packs two shifted and clamped bytes with `v_ashr_pk`, and counts on zeros above them. But
//! the instruction's result has only 16 bits.
//!
//! Turning `ashr-pk-insts` off would take `gfx950-insts` along, and the waits that gfx950 needs.

use super::{calls, opaque};
use crate::Target;
use crate::ir::{Module, Opcode, Value};

pub fn run(module: &Module, target: &Target) {
    if target.cpu != "gfx950" && !target.cpu.starts_with("gfx125") {
        return;
    }
    for shift in module.instructions() {
        if shift.opcode() == Opcode::AShr && shift.users().into_iter().any(is_limit) {
            opaque::hide_result(shift);
        }
    }
}

fn is_limit(value: Value<'_>) -> bool {
    calls(value, &["llvm.smin", "llvm.smax"])
}
