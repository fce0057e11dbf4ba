//! The choice of a form for each argument.

use std::collections::HashSet;

use rustc_public::abi::{ArgAbi, LayoutShape, ValueAbi};
use rustc_public::mir::Safety;
use rustc_public::ty::{Abi, Binder, FnSig, GenericArgKind, RigidTy, Ty, TyKind};

use super::{
    Aggregates, ArgumentUse, Device, KernelPlan, MAX_ALIGN, Passing, PlannedArgument, Reason, Slot,
    forbid_added_writes, references,
};
use crate::{
    Attribute, Attributes, Convention, Error, FnAttribute, Lowering, Param, Piece, Return, Rule,
    Signature, Source, Type,
};

/// The most bytes that [`Aggregates::Auto`] passes directly.
const MAX_DIRECT_BYTES: u64 = 64;
/// Where AMDGPU keeps kernel arguments.
const CONSTANT_ADDRESS_SPACE: u32 = 4;

/// Why a kernel has no plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KernelError {
    /// Its Rust ABI cannot be computed.
    #[error(transparent)]
    Abi(#[from] Error),
    /// It returns a value, for which there is no place: a result cannot be `byref`.
    #[error("a kernel cannot return a value: write it through a pointer argument")]
    Returns,
    /// It is variadic: an argument in the place of `...` cannot be `byref`.
    #[error("a kernel cannot be variadic")]
    Variadic,
    /// The argument with this index has no size that is known at compile time.
    #[error("it is unsized")]
    Unsized(usize),
    /// The argument with this index has this alignment.
    #[error("it is aligned to {1} bytes, and the limit is {MAX_ALIGN}")]
    OverAligned(usize, u64),
    /// An argument ends past the device's limit.
    #[error("with it the parameters take {end} bytes, and the limit is {limit}")]
    TooLarge {
        /// The argument's index.
        argument: usize,
        /// Where it ends in the argument buffer.
        end: u64,
        /// [`Device::max_parameter_bytes`]
        limit: u64,
    },
}

impl KernelError {
    /// The index of the argument that the message calls "it".
    pub fn argument(&self) -> Option<usize> {
        match *self {
            KernelError::Unsized(argument)
            | KernelError::OverAligned(argument, _)
            | KernelError::TooLarge { argument, .. } => Some(argument),
            KernelError::Abi(_) | KernelError::Returns | KernelError::Variadic => None,
        }
    }
}

/// Makes [`KernelPlan`]s.
#[derive(Clone, Debug)]
pub struct Planner {
    /// Gives the attributes of scalars and pointers.
    pub lowering: Lowering,
    /// What runs the kernels.
    pub device: Device,
    /// How aggregates are passed on NVPTX.
    pub aggregates: Aggregates,
}

impl Planner {
    /// Plans a kernel with the monomorphic signature `sig`, whatever ABI that names.
    ///
    /// An argument without an entry in `uses` is taken to be written.
    pub fn plan(&self, sig: &FnSig, uses: &[ArgumentUse]) -> Result<KernelPlan, KernelError> {
        if sig.c_variadic {
            return Err(KernelError::Variadic);
        }
        let as_rust = FnSig { abi: Abi::Rust, safety: Safety::Safe, ..sig.clone() };
        let abi = Binder::dummy(as_rust).fn_ptr_abi().map_err(Error::from)?;
        if abi.ret.layout.shape().size.bytes() > 0 {
            return Err(KernelError::Returns);
        }
        let rust = self.lowering.function(&abi)?;
        let mut plan = KernelPlan { signature: self.empty_signature(), arguments: Vec::new() };
        let mut end = 0_u64;
        for (index, arg) in abi.args.iter().enumerate() {
            let shape = arg.layout.shape();
            if shape.is_unsized() {
                return Err(KernelError::Unsized(index));
            }
            let unknown = ArgumentUse { written: true, ..ArgumentUse::default() };
            let usage = uses.get(index).copied().unwrap_or(unknown);
            let (passing, mut reasons) = self.choose(arg, &shape, usage).map_err(Error::from)?;
            let mut params =
                self.params((passing, &reasons), &rust, Source::Argument(index), &shape);
            reasons.extend(forbid_added_writes(&mut params).then_some(Reason::NoAddedWrites));
            if !params.is_empty() && shape.abi_align > MAX_ALIGN {
                return Err(KernelError::OverAligned(index, shape.abi_align));
            }
            let slots = params.iter().map(|_| {
                // The two halves of a wide pointer have one size and alignment.
                let size = (shape.size.bytes() / params.len()) as u64;
                let offset = end.next_multiple_of(shape.abi_align);
                end = offset + size;
                Slot { offset, size, align: shape.abi_align }
            });
            let slots = slots.collect();
            let limit = self.device.max_parameter_bytes();
            if end > limit {
                return Err(KernelError::TooLarge { argument: index, end, limit });
            }
            plan.signature.params.extend(params);
            let mut references = match passing {
                Passing::Nothing | Passing::Scalar | Passing::WidePointer => Vec::new(),
                _ => references::within(&self.lowering, arg.ty)?,
            };
            if passing == Passing::Direct && !references.is_empty() {
                references.clear();
                reasons.push(Reason::ReferencesAsIntegers);
            }
            plan.arguments.push(PlannedArgument {
                ty: arg.ty,
                passing,
                slots,
                references,
                reasons,
            });
        }
        Ok(plan)
    }

    fn empty_signature(&self) -> Signature {
        Signature {
            conv: match self.device {
                Device::Nvptx => Convention::PtxKernel,
                Device::Amdgpu => Convention::AmdgpuKernel,
                Device::Host => Convention::C,
            },
            ret: Return::void(),
            params: Vec::new(),
            variadic_after: None,
            fn_attrs: vec![FnAttribute::NoUnwind],
        }
    }

    fn choose(
        &self,
        arg: &ArgAbi,
        shape: &LayoutShape,
        usage: ArgumentUse,
    ) -> Result<(Passing, Vec<Reason>), rustc_public::Error> {
        let size = shape.size.bytes() as u64;
        match shape.abi {
            _ if size == 0 => return Ok((Passing::Nothing, vec![Reason::ZeroSized])),
            ValueAbi::Scalar(_) => return Ok((Passing::Scalar, vec![Reason::Scalar])),
            ValueAbi::ScalarPair(..) if is_pointer(arg.ty)? => {
                return Ok((Passing::WidePointer, vec![Reason::WidePointer]));
            }
            _ => {}
        }
        let (direct, reason) = match (self.device, self.aggregates) {
            (Device::Amdgpu | Device::Host, _) => (false, Reason::OnlyWay),
            (_, Aggregates::Direct) => (true, Reason::Forced),
            (_, Aggregates::ByVal) => (false, Reason::Forced),
            _ if usage.indexed => (false, Reason::Indexed),
            _ if usage.borrowed || usage.exposed => (false, Reason::Borrowed),
            _ if usage.passed_on && holds_array(arg.ty) => (false, Reason::PassedOn),
            _ if size > MAX_DIRECT_BYTES => (false, Reason::Large),
            _ if holds_pointer(arg.ty) => (false, Reason::HoldsPointer),
            _ => (true, Reason::ReadByField),
        };
        Ok(if direct {
            (Passing::Direct, vec![reason])
        } else if usage.written {
            (Passing::Copied, vec![reason, Reason::Written])
        } else if (usage.borrowed || usage.exposed) && !arg.ty.is_freeze()? {
            (Passing::Copied, vec![reason, Reason::InteriorMutability])
        } else if usage.exposed {
            (Passing::Copied, vec![reason, Reason::Exposed])
        } else {
            (Passing::InPlace, vec![reason])
        })
    }

    fn params(
        &self,
        (passing, reasons): (Passing, &[Reason]),
        rust: &Signature,
        source: Source,
        shape: &LayoutShape,
    ) -> Vec<Param> {
        let (size, align) = (shape.size.bytes() as u64, shape.abi_align);
        match passing {
            Passing::Nothing => Vec::new(),
            Passing::Scalar | Passing::WidePointer => {
                // A parameter occupies whole bytes, and PTX has no one-bit kernel parameters.
                let in_bytes =
                    |ty: &Type| if *ty == Type::Int(1) { Type::Int(8) } else { ty.clone() };
                let params = rust.params_of(source);
                params
                    .map(|(_, param)| Param { ty: in_bytes(&param.ty), ..param.clone() })
                    .collect()
            }
            Passing::Direct => {
                // Integers keep every byte of a union, and `alignstack` keeps the alignment.
                let unit = align.min(8);
                let ty = Type::Int(unit as u32 * 8).array(size / unit);
                let attrs = Attributes::from_iter([Attribute::AlignStack(align)]);
                vec![Param { ty, attrs, source, piece: Piece::Whole }]
            }
            Passing::InPlace | Passing::Copied => {
                let (ty, mut attrs) = self.by_reference(size);
                attrs.insert(Attribute::Align(align));
                let may_stay = passing == Passing::InPlace || reasons.contains(&Reason::Exposed);
                if may_stay && self.device != Device::Amdgpu {
                    attrs.extend(self.never_written());
                }
                vec![Param { ty, attrs, source, piece: Piece::Address }]
            }
        }
    }

    fn by_reference(&self, size: u64) -> (Type, Attributes) {
        let (ty, storage) = match self.device {
            Device::Nvptx => (Type::PTR, Attribute::ByVal(Type::bytes(size))),
            Device::Amdgpu => {
                (Type::Ptr(CONSTANT_ADDRESS_SPACE), Attribute::ByRef(Type::bytes(size)))
            }
            Device::Host => (Type::PTR, Attribute::Dereferenceable(size)),
        };
        (ty, Attributes::from_iter([storage, Attribute::NoUndef]))
    }

    /// What lets LLVM read a parameter where it is, even through a borrow or after a move. These
    /// describe the parameter's own storage, never a pointer within it.
    fn never_written(&self) -> impl Iterator<Item = Attribute> {
        let hints = [Attribute::NoAlias, Attribute::ReadOnly].into_iter();
        let in_place = (self.device == Device::Nvptx).then_some(Attribute::GridConstant);
        let wanted = self.lowering.applies(Rule::ReadOnly);
        hints.chain(in_place).filter(move |_| wanted)
    }
}

/// Whether `ty` is a reference or a raw pointer, or a transparent wrapper or an `Option` of one.
fn is_pointer(ty: Ty) -> Result<bool, rustc_public::Error> {
    match ty.kind().rigid() {
        Some(RigidTy::Ref(..) | RigidTy::RawPtr(..)) => Ok(true),
        Some(RigidTy::Pat(base, _)) => is_pointer(*base),
        Some(RigidTy::Adt(adt, _)) if adt.repr().flags.is_transparent || adt.kind().is_enum() => {
            let size = |ty: Ty| ty.layout().map(|layout| layout.shape().size.bytes());
            let mut fields = parts(ty);
            fields.retain(|field| size(*field) != Ok(0));
            match fields[..] {
                [only] if size(only)? == size(ty)? => is_pointer(only),
                _ => Ok(false),
            }
        }
        _ => Ok(false),
    }
}

fn holds_pointer(ty: Ty) -> bool {
    holds(ty, TyKind::is_any_ptr)
}

fn holds_array(ty: Ty) -> bool {
    holds(ty, TyKind::is_array)
}

/// Looks at each type once: there can be exponentially many ways to it through nested enums.
fn holds(ty: Ty, is_wanted: fn(&TyKind) -> bool) -> bool {
    let (mut pending, mut seen) = (vec![ty], HashSet::from([ty]));
    while let Some(ty) = pending.pop() {
        if is_wanted(&ty.kind()) {
            return true;
        }
        pending.extend(parts(ty).into_iter().filter(|part| seen.insert(*part)));
    }
    false
}

/// The types of the values that are stored within a value of `ty`.
fn parts(ty: Ty) -> Vec<Ty> {
    match ty.kind().rigid() {
        Some(RigidTy::Array(inner, _) | RigidTy::Pat(inner, _)) => vec![*inner],
        Some(RigidTy::Tuple(fields)) => fields.clone(),
        Some(RigidTy::Adt(adt, args)) => {
            let fields = adt.variants_iter().flat_map(|variant| variant.fields());
            fields.map(|field| rustc_public::CrateDefType::ty_with_args(&field, args)).collect()
        }
        // The last generic argument of a closure is the tuple of what it captures.
        Some(RigidTy::Closure(_, args)) => {
            args.0.last().and_then(GenericArgKind::ty).copied().into_iter().collect()
        }
        _ => Vec::new(),
    }
}
