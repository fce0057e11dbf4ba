//! rustc's layouts, in the form that the translator uses.

use std::collections::HashMap;
use std::rc::Rc;

use passmode_abi::second_scalar_offset;
use rustc_public::abi::{
    FieldsShape, IntegerLength, LayoutShape, Primitive, Scalar, ValueAbi, VariantsShape,
};
use rustc_public::ty::{RigidTy, Ty, TyKind};

use crate::error::{Failure, Result};
use crate::ir::{self, Type};

/// The most scalars that [`Layouts::tiling`] gives.
const MOST_TILES: usize = 32;

pub type Layout = Rc<TypeLayout>;

pub struct TypeLayout {
    pub ty: Ty,
    /// For a pattern type, that of its base.
    pub kind: RigidTy,
    pub shape: LayoutShape,
    pub size: u64,
    pub align: u64,
    /// The zero, one or two scalars that make up a value, or `None` if it is kept in memory.
    pub parts: Option<Vec<Part>>,
}

/// A scalar within a value. A `bool` is an `i8` here.
#[derive(Clone)]
pub struct Part {
    pub scalar: Scalar,
    pub ty: Type,
    pub offset: u64,
}

impl Part {
    pub fn new(scalar: Scalar, offset: u64) -> Part {
        Part { scalar, ty: Type::of_stored_scalar(scalar), offset }
    }

    pub fn size(&self) -> u64 {
        ir::bytes(&self.ty)
    }

    pub fn is_signed(&self) -> bool {
        let (Scalar::Initialized { value, .. } | Scalar::Union { value }) = self.scalar;
        matches!(value, Primitive::Int { signed: true, .. })
    }

    /// Whether the two cover the same bytes, if this one's value starts at `base` in the other's.
    pub fn coincides(&self, base: u64, other: &Part) -> bool {
        base + self.offset == other.offset && self.size() == other.size()
    }
}

impl TypeLayout {
    fn new(ty: Ty) -> Result<TypeLayout> {
        let shape = ty.layout()?.shape();
        let kind = match ty.kind() {
            TyKind::RigidTy(RigidTy::Pat(base, _)) => base.kind(),
            other => other,
        };
        let TyKind::RigidTy(kind) = kind else { unreachable!("bodies are monomorphic") };
        let size = shape.size.bytes() as u64;
        let parts = match shape.abi {
            ValueAbi::Scalar(only) => Some(vec![Part::new(only, 0)]),
            ValueAbi::ScalarPair(a, b) => {
                Some(vec![Part::new(a, 0), Part::new(b, second_scalar_offset(a, b))])
            }
            ValueAbi::Aggregate { sized: true } if size == 0 => Some(Vec::new()),
            ValueAbi::Aggregate { .. } | ValueAbi::Vector { .. } => None,
            ValueAbi::ScalableVector { .. } => {
                return Err(Failure::Unsupported("scalable vectors"));
            }
        };
        Ok(TypeLayout { ty, kind, size, align: shape.abi_align, shape, parts })
    }

    /// The one scalar that this type consists of.
    pub fn scalar(&self) -> &Part {
        match self.parts.as_deref() {
            Some([only]) => only,
            _ => unreachable!("`{}` is not a scalar", self.ty),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0 && self.shape.is_sized()
    }

    /// Where a field starts. A variant without values may have no layout; the code that names
    /// its fields never runs.
    pub fn field_offset(&self, variant: Option<usize>, field: usize) -> u64 {
        let offsets = match (&self.shape.variants, variant, &self.shape.fields) {
            (VariantsShape::Multiple { variants, .. }, Some(index), _) => &variants[index].offsets,
            (_, _, FieldsShape::Arbitrary { offsets }) => offsets,
            (_, _, FieldsShape::Array { stride, .. }) => return (stride.bytes() * field) as u64,
            (_, _, FieldsShape::Primitive | FieldsShape::Union(_)) => return 0,
        };
        offsets.get(field).map_or(0, |offset| offset.bytes() as u64)
    }

    /// The types of the fields of a struct, a tuple or a closure.
    pub fn field_types(&self) -> Result<Vec<Ty>> {
        Ok(self.ty.layout_field_tys()?)
    }

    /// The type that a pointer, a reference or a `Box` points to.
    pub fn pointee(&self) -> Ty {
        match &self.kind {
            RigidTy::Ref(_, pointee, _) | RigidTy::RawPtr(pointee, _) => *pointee,
            other => TyKind::RigidTy(other.clone()).builtin_deref(true).expect("a pointer").ty,
        }
    }

    /// The type of the elements of an array or a slice.
    pub fn element(&self) -> Ty {
        match &self.kind {
            RigidTy::Array(element, _) | RigidTy::Slice(element) => *element,
            _ => unreachable!("`{}` has no elements", self.ty),
        }
    }

    /// The limit that `repr(packed)` puts on the alignment of the fields.
    pub fn packing(&self) -> Option<u64> {
        if let RigidTy::Adt(adt, _) = &self.kind { adt.repr().pack } else { None }
    }
}

/// The alignment of the address `offset` bytes after one that is aligned to `align`.
pub fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

/// Every question to `rustc_public` converts its answer anew, so each is asked once.
#[derive(Default)]
pub struct Layouts(HashMap<Ty, Layout>);

impl Layouts {
    pub fn of(&mut self, ty: Ty) -> Result<Layout> {
        if let Some(layout) = self.0.get(&ty) {
            return Ok(layout.clone());
        }
        let layout = Rc::new(TypeLayout::new(ty)?);
        self.0.insert(ty, layout.clone());
        Ok(layout)
    }

    /// A small value as scalars.
    pub fn tiling(&mut self, layout: &Layout) -> Result<Tiling> {
        let mut own = Vec::new();
        if let Search::GaveUp = self.scalars(layout, 0, &mut own)? {
            return Ok(Tiling::Opaque);
        }
        own.sort_by_key(|part| part.offset);
        let (mut tiles, mut end) = (Vec::new(), 0);
        for next in own.into_iter().map(Some).chain([None]) {
            let gap_end = next.as_ref().map_or(layout.size, |part| part.offset);
            while end < gap_end && tiles.len() <= MOST_TILES {
                tiles.push(filler(end, gap_end));
                end += tiles[tiles.len() - 1].size();
            }
            if let Some(part) = next {
                end += part.size();
                tiles.push(part);
            }
        }
        Ok(if tiles.len() <= MOST_TILES { Tiling::Scalars(tiles) } else { Tiling::Opaque })
    }

    /// Adds the scalars of a value at `base`.
    fn scalars(&mut self, layout: &Layout, base: u64, found: &mut Vec<Part>) -> Result<Search> {
        if let Some(parts) = &layout.parts {
            found.extend(parts.iter().map(|part| Part::new(part.scalar, base + part.offset)));
            return Ok(if found.len() <= MOST_TILES { Search::Complete } else { Search::GaveUp });
        }
        let is_enum = matches!(&layout.kind, RigidTy::Adt(adt, _) if adt.kind().is_enum());
        let is_record = matches!(layout.shape.variants, VariantsShape::Single { .. }) && !is_enum;
        if !is_record || matches!(layout.shape.fields, FieldsShape::Union(_)) {
            return Ok(Search::GaveUp);
        }
        let types = layout.field_types()?;
        for (index, ty) in types.iter().cycle().take(layout.shape.fields.count()).enumerate() {
            let (field, offset) = (self.of(*ty)?, base + layout.field_offset(None, index));
            if let Search::GaveUp = self.scalars(&field, offset, found)? {
                return Ok(Search::GaveUp);
            }
        }
        Ok(Search::Complete)
    }
}

pub enum Tiling {
    /// They cover every byte, in order: the value's own, and integers for its padding.
    Scalars(Vec<Part>),
    /// The value is large, or holds a union or an enum that is kept in memory.
    Opaque,
}

enum Search {
    Complete,
    GaveUp,
}

/// The widest aligned integer, of at most four bytes, that fits from `start` to `end`.
fn filler(start: u64, end: u64) -> Part {
    let fits = |length: &IntegerLength| {
        let bytes = length.bits() as u64 / 8;
        start.is_multiple_of(bytes) && start + bytes <= end
    };
    let length = [IntegerLength::I32, IntegerLength::I16].into_iter().find(fits);
    let value = Primitive::Int { length: length.unwrap_or(IntegerLength::I8), signed: false };
    Part::new(Scalar::Union { value }, start)
}
