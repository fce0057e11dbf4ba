//! The checks with which `mem::zeroed` and its kin refuse a type.

use rustc_public::abi::{FieldsShape, Scalar};
use rustc_public::mir::mono::Instance;
use rustc_public::ty::Ty;

use crate::error::Result;
use crate::function::Translator;
use crate::layout::Part;

pub enum Validity {
    Accepted,
    Refused,
}

impl Translator<'_> {
    /// An intrinsic that is no such check accepts every type.
    pub(in crate::function) fn validity(
        &mut self,
        check: Instance,
        name: &str,
    ) -> Result<Validity> {
        let filler = match name {
            "assert_inhabited" => None,
            "assert_zero_valid" => Some(0),
            "assert_mem_uninitialized_valid" => Some(1),
            _ => return Ok(Validity::Accepted),
        };
        let ty = *check.args().0[0].expect_ty();
        match filler {
            _ if ty.layout()?.is_uninhabited() => Ok(Validity::Refused),
            Some(byte) => self.validity_when_filled(ty, byte),
            None => Ok(Validity::Accepted),
        }
    }

    /// Like rustc, this does not look into arrays.
    fn validity_when_filled(&mut self, ty: Ty, filler: u8) -> Result<Validity> {
        let layout = self.layout(ty)?;
        let allows = |part: &Part| match part.scalar {
            Scalar::Initialized { valid_range, .. } => {
                valid_range.contains(u128::from_le_bytes([filler; 16]) >> (128 - 8 * part.size()))
            }
            Scalar::Union { .. } => true,
        };
        if !layout.parts.iter().flatten().all(allows) {
            return Ok(Validity::Refused);
        }
        if let FieldsShape::Arbitrary { .. } = layout.shape.fields
            && !layout.is_empty()
        {
            for field in layout.field_types()? {
                if let Validity::Refused = self.validity_when_filled(field, filler)? {
                    return Ok(Validity::Refused);
                }
            }
        }
        Ok(Validity::Accepted)
    }
}
