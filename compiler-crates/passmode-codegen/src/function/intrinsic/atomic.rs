//! Atomics and fences, with those that `passmode-device` adds.

use super::Emitted;
use crate::callee::Builtin;
use crate::function::memory::Operand;
use crate::function::{Symbol, Translator};
use crate::ir::{AtomicOp, Ordering, Scope};
use crate::layout::Layout;
use crate::target::Atomic;

/// By the discriminants of `core::intrinsics::AtomicOrdering`.
const ORDERINGS: [Ordering; 5] =
    [Ordering::Relaxed, Ordering::Release, Ordering::Acquire, Ordering::AcqRel, Ordering::SeqCst];

fn operation(name: &str) -> Option<AtomicOp> {
    Some(match name {
        "xchg" => AtomicOp::Exchange,
        "xadd" => AtomicOp::Add,
        "xsub" => AtomicOp::Sub,
        "and" => AtomicOp::And,
        "nand" => AtomicOp::Nand,
        "or" => AtomicOp::Or,
        "xor" => AtomicOp::Xor,
        "max" => AtomicOp::Max,
        "min" => AtomicOp::Min,
        "umax" => AtomicOp::UMax,
        "umin" => AtomicOp::UMin,
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn atomic(
        &mut self,
        name: &str,
        orderings: &[u128],
        args: &[Operand],
        result: &Layout,
    ) -> Emitted {
        let nth = |index: usize| ORDERINGS[orderings[index] as usize];
        let args: Vec<_> = args.iter().map(|arg| self.scalar(arg)).collect();
        let atomic = match (name, &args[..]) {
            ("fence", []) => Atomic::Fence(Scope::System, nth(0)),
            ("singlethreadfence", []) => Atomic::Fence(Scope::Thread, nth(0)),
            ("load", [at]) => Atomic::Load { at, ty: &result.scalar().ty, ordering: nth(0) },
            ("store", [at, new]) => Atomic::Store { at, new, ordering: nth(0) },
            ("cxchg" | "cxchgweak", [at, old, new]) => {
                let (weak, orderings) = (name == "cxchgweak", [nth(0), nth(1)]);
                Atomic::Exchange { at, old, new, weak, orderings }
            }
            (_, [at, by]) if let Some(op) = operation(name) => {
                Atomic::ReadModifyWrite { at, op, by, ordering: nth(0) }
            }
            _ => return Emitted::NotSupported,
        };
        Emitted::Done(self.emit_atomic(atomic, result))
    }

    fn emit_atomic(&mut self, atomic: Atomic<'_>, result: &Layout) -> Operand {
        let values = (self.target.atomic)(&mut self.ir, atomic);
        let values = values.iter().zip(result.parts.iter().flatten());
        let values = values.map(|(value, part)| self.ir.reinterpret(value, &part.ty));
        Operand::Parts(result.clone(), values.collect())
    }

    pub(in crate::function) fn builtin(
        &mut self,
        builtin: Builtin,
        args: &[Operand],
        result: &Layout,
    ) -> Operand {
        match builtin {
            Builtin::ThreadSlot => Operand::scalar(result, self.address_of(Symbol::ThreadSlot)),
            Builtin::AtomicFloatAdd => {
                let (at, by) = (&self.scalar(&args[0]), &self.scalar(&args[1]));
                let (op, ordering) = (AtomicOp::FloatAdd, Ordering::Relaxed);
                self.emit_atomic(Atomic::ReadModifyWrite { at, op, by, ordering }, result)
            }
            Builtin::WorkgroupFence(ordering) => {
                self.emit_atomic(Atomic::Fence(Scope::Workgroup, ordering), result)
            }
        }
    }
}
