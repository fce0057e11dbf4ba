//! Carries the attributes of references inside by-value kernel arguments to the accesses through
//! them. `docs/parameters.md` has the soundness argument.
//!
//! Which accesses those are shows only once LLVM has inlined the kernel's callees and taken its
//! locals apart, so the pass runs at that point. Whatever it does not recognize it leaves alone.

mod pointers;
mod scopes;

use std::collections::BTreeMap;

use self::pointers::{Pointers, Root};
use self::scopes::Scopes;
use crate::ir::{Function, Instruction, Module, Opcode, Position};

/// What is promised of the references inside one kernel's parameters.
#[derive(Clone, Debug)]
pub struct KernelPromises {
    pub symbol: String,
    /// The parameters that point to the bytes of a by-value argument.
    pub by_value_parameters: Vec<usize>,
    pub references: Vec<Promise>,
}

/// The attributes that a reference would have as a parameter of its own.
#[derive(Clone, Debug, Default)]
pub struct Promise {
    /// The parameter whose memory holds the reference.
    pub parameter: usize,
    /// Where in that memory, in bytes.
    pub offset: u64,
    pub noalias: bool,
    pub readonly: bool,
    pub nonnull: bool,
    pub noundef: bool,
    pub align: Option<u64>,
    pub dereferenceable: Option<u64>,
}

impl Promise {
    fn root(&self) -> Root {
        Root::Field { parameter: self.parameter, offset: self.offset }
    }

    fn is_invariant(&self) -> bool {
        self.noalias && self.readonly
    }

    fn is_exclusive(&self) -> bool {
        self.noalias && !self.readonly
    }
}

/// Whether the pass has enough to add to be worth a second round of optimization.
pub fn are_worthwhile(kernels: &[KernelPromises]) -> bool {
    kernels.iter().flat_map(|kernel| &kernel.references).any(|promise| promise.noalias)
}

pub fn annotate(module: &Module, kernels: &[KernelPromises]) {
    for kernel in kernels {
        if let Some(function) = module.function(&kernel.symbol) {
            annotate_kernel(function, kernel);
        }
    }
}

fn annotate_kernel(function: Function<'_>, kernel: &KernelPromises) {
    let module = function.module();
    let promises: BTreeMap<_, _> = kernel.references.iter().map(|it| (it.root(), it)).collect();
    let exclusive = promises.values().filter(|it| it.is_exclusive()).map(|it| it.root());
    let scopes = Scopes::new(module, exclusive.collect());
    let pointers = Pointers::new(function, &kernel.by_value_parameters);
    let is_invariant = |root: &Root| promises.get(root).is_some_and(|it| it.is_invariant());

    for access in function.instructions() {
        let Some(address) = access.plain_address() else { continue };
        if let Some(promise) = pointers.field_loaded_by(access).and_then(|it| promises.get(&it)) {
            describe_pointer(access, promise);
            // Or LLVM proves this anew for each field, against every store before its load.
            if is_never_written(function, promise.parameter) {
                access.set_metadata("invariant.load", module.node(&[]));
                continue;
            }
        }
        let Some(roots) = pointers.roots(address) else { continue };
        if access.opcode() == Opcode::Load && roots.iter().all(is_invariant) {
            access.set_metadata("invariant.load", module.node(&[]));
        }
        scopes.mark(access, &roots);
    }
}

fn is_never_written(kernel: Function<'_>, parameter: usize) -> bool {
    let has = |attribute| kernel.has_attribute(Position::Parameter(parameter), attribute);
    has("noalias") && has("readonly")
}

/// Says of a loaded pointer what attributes would say of a parameter.
fn describe_pointer(load: Instruction<'_>, promise: &Promise) {
    let module = load.module();
    for (kind, holds) in [("nonnull", promise.nonnull), ("noundef", promise.noundef)] {
        if holds {
            load.set_metadata(kind, module.node(&[]));
        }
    }
    for (kind, bytes) in [("align", promise.align), ("dereferenceable", promise.dereferenceable)] {
        if let Some(bytes) = bytes {
            let bytes = module.int_type(64).const_int(bytes.into());
            load.set_metadata(kind, module.node(&[bytes.to_metadata()]));
        }
    }
}
