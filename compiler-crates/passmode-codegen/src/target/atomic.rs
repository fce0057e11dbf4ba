//! Atomic operations, as LLVM has them.

use crate::ir::{self, Access, AtomicOp, Builder, Ordering, Scope, Type, Value};

#[derive(Clone, Copy)]
pub enum Atomic<'a> {
    Load { at: &'a Value, ty: &'a Type, ordering: Ordering },
    Store { at: &'a Value, new: &'a Value, ordering: Ordering },
    ReadModifyWrite { at: &'a Value, op: AtomicOp, by: &'a Value, ordering: Ordering },
    // The orderings are those on success and on failure.
    Exchange { at: &'a Value, old: &'a Value, new: &'a Value, weak: bool, orderings: [Ordering; 2] },
    Fence(Ordering),
}

/// For a target on which LLVM's own instructions are right.
pub(super) fn native(ir: &mut Builder, scope: Scope, atomic: Atomic<'_>) -> Vec<Value> {
    match atomic {
        Atomic::Load { at, ty, ordering } => {
            vec![ir.load(Access::Atomic(scope, ordering), ty.clone(), at, ir::bytes(ty))]
        }
        Atomic::Store { at, new, ordering } => {
            ir.store(Access::Atomic(scope, ordering), new, at, ir::bytes(&new.ty));
            Vec::new()
        }
        Atomic::ReadModifyWrite { at, op, by, ordering } => {
            vec![ir.read_modify_write(op, at, by, scope, ordering)]
        }
        Atomic::Exchange { at, old, new, weak, orderings } => {
            ir.compare_exchange(weak, [at, old, new], scope, orderings).into()
        }
        Atomic::Fence(ordering) => {
            ir.fence(scope, ordering);
            Vec::new()
        }
    }
}
