//! What LLVM may be told of the references inside a kernel's by-value arguments.

use passmode_abi::kernel::{InnerReference, Passing};
use passmode_abi::{Attribute, Piece};
use passmode_llvm::inner_references::{KernelPromises, Promise};

use crate::Kernel;

pub fn promises(kernel: &Kernel) -> KernelPromises {
    let (mut references, mut parameter) = (Vec::new(), 0);
    for argument in &kernel.plan.arguments {
        // The others are not loaded from a parameter's memory.
        if let Passing::InPlace | Passing::Copied = argument.passing {
            references.extend(argument.references.iter().map(|it| promise(parameter, it)));
        }
        parameter += argument.slots.len();
    }
    let parameters = &kernel.plan.signature.params;
    let by_value_parameters =
        (0..parameters.len()).filter(|&index| parameters[index].piece == Piece::Address).collect();
    KernelPromises { symbol: kernel.symbol.clone(), by_value_parameters, references }
}

fn promise(parameter: usize, reference: &InnerReference) -> Promise {
    let mut promise = Promise { parameter, offset: reference.offset, ..Promise::default() };
    for attribute in &reference.attrs {
        match *attribute {
            Attribute::NoAlias => promise.noalias = true,
            Attribute::ReadOnly => promise.readonly = true,
            Attribute::NonNull => promise.nonnull = true,
            Attribute::NoUndef => promise.noundef = true,
            Attribute::Align(bytes) => promise.align = Some(bytes),
            Attribute::Dereferenceable(bytes) => promise.dereferenceable = Some(bytes),
            _ => {}
        }
    }
    promise
}
