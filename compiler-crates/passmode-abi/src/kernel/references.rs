//! References inside a by-value aggregate.
//!
//! Rust's aliasing rules hold for a reference in a nested field of an argument just as for the
//! argument itself, but LLVM has no attribute for a part of a parameter, so rustc says nothing of
//! it. We ask rustc what each would get as an argument of its own.

use rustc_public::CrateDef;
use rustc_public::abi::FieldsShape;
use rustc_public::mir::{Mutability, Safety};
use rustc_public::ty::{
    Abi, AdtDef, Binder, FnSig, GenericArgKind, GenericArgs, Region, RegionKind, RigidTy, Ty,
};

use crate::{Attribute, Attributes, Error, Lowering, Rule};

/// A reference within a kernel's by-value argument, of which rustc promises something.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InnerReference {
    /// Where its address is within the argument, in bytes.
    pub offset: u64,
    /// Its type.
    pub ty: Ty,
    /// What rustc gives the address of an argument of that type.
    pub attrs: Attributes,
}

/// In the order of the fields.
pub(super) fn within(lowering: &Lowering, ty: Ty) -> Result<Vec<InnerReference>, Error> {
    // It holds none, and its size does not limit how many fields it has.
    if ty.layout()?.shape().size.bytes() == 0 {
        return Ok(Vec::new());
    }
    let fields = match ty.kind().rigid() {
        Some(RigidTy::Ref(..)) => {
            let attrs = as_argument(&lowering.clone().without(Rule::Writable), ty)?;
            let reference = (!attrs.is_empty()).then_some(InnerReference { offset: 0, ty, attrs });
            return Ok(Vec::from_iter(reference));
        }
        Some(RigidTy::Adt(adt, args)) if adt.kind().is_struct() => {
            let fields = ty.layout_field_tys()?;
            if withholds(*adt, args, &fields)? { Vec::new() } else { fields }
        }
        Some(RigidTy::Tuple(_) | RigidTy::Closure(..) | RigidTy::Array(..)) => {
            ty.layout_field_tys()?
        }
        _ => Vec::new(),
    };
    let mut found = Vec::new();
    for (index, field) in fields.into_iter().enumerate() {
        let inner = within(lowering, field)?;
        if inner.is_empty() {
            continue;
        }
        let starts: Vec<_> = match ty.layout()?.shape().fields {
            FieldsShape::Array { stride, count } => {
                (0..count).map(|element| element * stride.bytes() as u64).collect()
            }
            FieldsShape::Arbitrary { offsets } => vec![offsets[index].bytes() as u64],
            FieldsShape::Primitive | FieldsShape::Union(_) => Vec::new(),
        };
        for start in starts {
            let moved =
                |it: &InnerReference| InnerReference { offset: start + it.offset, ..it.clone() };
            found.extend(inner.iter().map(moved));
        }
    }
    Ok(found)
}

/// The attributes of the first parameter of a `fn(ty)`.
fn as_argument(lowering: &Lowering, ty: Ty) -> Result<Attributes, Error> {
    let inputs_and_output = vec![ty, Ty::new_tuple(&[])];
    let sig = FnSig { inputs_and_output, c_variadic: false, safety: Safety::Safe, abi: Abi::Rust };
    let signature = lowering.function(&Binder::dummy(sig).fn_ptr_abi()?)?;
    Ok(signature.params.into_iter().next().map(|param| param.attrs).unwrap_or_default())
}

/// Whether a struct is one of the wrappers in `core` that switch the rules off for their contents.
/// rustc shows that by what it makes of the same wrapper around a plain `&bool`.
fn withholds(adt: AdtDef, args: &GenericArgs, fields: &[Ty]) -> Result<bool, Error> {
    let wraps_its_argument =
        matches!((&args.0[..], fields), ([GenericArgKind::Type(arg)], [field]) if arg == field);
    if !wraps_its_argument || !adt.repr().flags.is_transparent || adt.krate().name != "core" {
        return Ok(false);
    }
    let plain = Ty::new_ref(Region { kind: RegionKind::ReErased }, Ty::bool_ty(), Mutability::Not);
    let probe = adt.ty_with_args(&GenericArgs(vec![GenericArgKind::Type(plain)]));
    let attrs = as_argument(&Lowering::for_session(), probe)?;
    Ok(!probe.is_freeze()? || !attrs.contains(&Attribute::NoAlias))
}
