//! The guards for AMDGPU. Where no option or feature turns a faulty rewrite off, they put an
//! [`opaque`] copy in its way.

pub mod carry_out;
mod constant_lanes;
pub mod explicit_instructions;
pub mod fraction_of_infinity;
pub mod idle_lanes;
pub mod integer_pointers;
pub mod lost_saturation;
pub mod narrow_division;
pub mod narrowed_product;
pub mod narrowed_sign;
pub mod negated_median;
pub mod negative_zero_half;
mod opaque;
pub mod or_all_ones;
pub mod packed_shifts;
pub mod scalar_carry;
pub mod select_of_nan;
pub mod sign_bytes;
pub mod stack_choice;
pub mod vector_negation;
mod words;
pub mod zero_minus;
pub mod zeros_of_zero;

use crate::Target;
use crate::ir::Value;

/// Whether the value is the result of one of these intrinsics.
fn calls(value: Value<'_>, intrinsics: &[&str]) -> bool {
    let name = value.as_instruction().and_then(|it| it.intrinsic());
    name.is_some_and(|name| intrinsics.contains(&name.as_str()))
}

/// The older processors also have names such as `fiji`.
fn is_before_gfx9(target: &Target) -> bool {
    !target.cpu.starts_with("gfx9") && !target.cpu.starts_with("gfx1")
}
