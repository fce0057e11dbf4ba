//! Warns of parameters through which a kernel without `unsafe` can go wrong.

use std::collections::HashSet;

use passmode_codegen::Kernel;
use rustc_public::diagnostics::Diagnostic;
use rustc_public::mir::{Mutability, Safety};
use rustc_public::ty::{RigidTy, Ty, TyKind};
use rustc_public::{CrateDef, CrateDefType};

pub fn warn(kernels: &[Kernel]) {
    kernels.iter().for_each(warn_of);
}

fn warn_of(kernel: &Kernel) {
    let Some((def, _)) = kernel.instance.ty().kind().fn_def() else { return };
    // The author of an `unsafe fn` has said that there are conditions.
    if !def.krate().is_local || def.fn_sig().value.safety == Safety::Unsafe {
        return;
    }
    let arguments = kernel.arguments.iter().zip(&kernel.plan.arguments);
    let lasting = def.static_references().unwrap_or_default();
    for (index, (argument, planned)) in arguments.enumerate() {
        let warn = |problem: &str, help: &str| {
            let subject = format!("the argument `{}` of `{}`", argument.name, kernel.name);
            Diagnostic::warning(format!("{subject} {problem}"))
                .with_span(argument.span)
                .with_help(None, help)
                .with_note(None, "a kernel that means to do this can be an `unsafe fn`")
                .emit();
        };
        if lasting.get(index).is_some_and(|references| !references.is_empty()) {
            let problem =
                "is borrowed for `'static`, so the kernel can keep it after its memory is freed";
            warn(problem, "take it for any lifetime");
        }
        if let Some(ty) = racy_reference(planned.ty) {
            let problem = format!(
                "gives all threads the same `{ty}`, whose target is not `Sync`, so they can race"
            );
            warn(&problem, "take atomics, or an `Output`");
        }
    }
}

/// A shared reference in a value of this type, through which threads can race.
fn racy_reference(ty: Ty) -> Option<Ty> {
    let (mut pending, mut seen) = (vec![ty], HashSet::new());
    while let Some(ty) = pending.pop() {
        let TyKind::RigidTy(rigid) = ty.kind() else { continue };
        match rigid {
            _ if !seen.insert(ty) => {}
            RigidTy::Ref(_, referent, Mutability::Not) if is_racy(referent) => return Some(ty),
            RigidTy::Adt(adt, args) => {
                let fields = adt.variants_iter().flat_map(|variant| variant.fields());
                pending.extend(fields.map(|field| field.ty_with_args(&args)));
            }
            RigidTy::Tuple(fields) => pending.extend(fields),
            RigidTy::Array(element, _) => pending.push(element),
            _ => {}
        }
    }
    None
}

/// Whether safe code can write to a shared value without synchronizing.
fn is_racy(ty: Ty) -> bool {
    match ty.kind().rigid() {
        Some(RigidTy::Slice(element) | RigidTy::Array(element, _)) => is_racy(*element),
        // Every access to a bare `UnsafeCell` is `unsafe`.
        Some(RigidTy::Adt(adt, _)) if adt.is_unsafe_cell() => false,
        _ => ty.is_freeze() == Ok(false) && ty.is_sync() == Ok(false),
    }
}
