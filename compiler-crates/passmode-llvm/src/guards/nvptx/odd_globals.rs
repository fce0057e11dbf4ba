//! The optimizer splits a static into variables of the types that it is accessed with. For `half`,
//! or an integer such as `i24`, LLVM then prints a declaration that PTX does not have. It prints
//! an array of one as bytes.

use crate::Target;
use crate::ir::{Module, TypeKind};

pub fn run(module: &Module, _: &Target) {
    for global in module.globals() {
        let is_odd = match global.value_type().kind() {
            TypeKind::Int { bits } => !matches!(bits, 1 | 8 | 16 | 32 | 64..),
            TypeKind::Float { bits: 16 } | TypeKind::BFloat => true,
            _ => false,
        };
        if is_odd && let Some(value) = global.initializer() {
            global.redefine(value.ty().const_array(&[value]));
        }
    }
}
