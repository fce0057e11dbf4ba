//! InferAddressSpaces gives no address space to a pointer that is computed from constants alone,
//! as by `ptr::without_provenance`, and cannot rewrite `llvm.ptrmask`. It crashes when it rewrites
//! a pointer that is computed from either.

use super::pointers::{self, GENERIC};
use crate::Target;
use crate::guards::freezer::Freezer;
use crate::ir::{Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    for function in module.functions() {
        let based = pointers::derived(function, is_base);
        let mut freezer = Freezer::default();
        for user in function.instructions() {
            if user.intrinsic().as_deref() == Some("llvm.ptrmask") {
                freezer.freeze_operand(user, 0);
            }
            if !matches!(user.opcode(), Opcode::Phi | Opcode::Select) || !based.contains(&user) {
                continue;
            }
            for (index, operand) in user.operands().into_iter().enumerate() {
                let is_computed = !operand.is_constant() && !pointers::inputs(operand).is_empty();
                if is_computed && !based.contains(&operand) {
                    freezer.freeze_operand(user, index);
                }
            }
        }
    }
}

/// Whether this is a pointer that has an address space, if only the generic one, by itself.
fn is_base(pointer: Value<'_>) -> bool {
    let inputs = pointers::inputs(pointer);
    if !pointer.is_constant() {
        return inputs.is_empty();
    }
    pointer.ty().address_space() != Some(GENERIC)
        || pointer.as_global().is_some()
        || inputs.into_iter().any(is_base)
}
