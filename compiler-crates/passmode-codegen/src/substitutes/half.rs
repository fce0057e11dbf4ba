//! Substitutes for the functions of the crate `half`, which computes with integers on a GPU.

use passmode_manifest::FloatMode;

use super::{Body, Original};

// A GPU's conversion gives one NaN for all, and the crate keeps the sign and the payload. Each of
// these computes the crate's as `%nan`.
const NARROWED_NAN: &str = "\
    %bits = bitcast float %a0 to i32\n\
    %high = lshr i32 %bits, 16\n\
    %sign = and i32 %high, 32768\n\
    %shifted = lshr i32 %bits, 13\n\
    %payload = and i32 %shifted, 1023\n\
    %both = or i32 %sign, %payload\n\
    %short = trunc i32 %both to i16\n\
    %nan = or i16 %short, 32256";
const NARROWED_BRAIN_NAN: &str = "\
    %bits = bitcast float %a0 to i32\n\
    %high = lshr i32 %bits, 16\n\
    %short = trunc i32 %high to i16\n\
    %nan = or i16 %short, 64";
const WIDENED_NAN: &str = "\
    %signed = sext i16 %a0 to i32\n\
    %shifted = shl i32 %signed, 13\n\
    %bits = or i32 %shifted, 2143289344\n\
    %nan = bitcast i32 %bits to float";

pub(super) fn body(original: &Original, mode: FloatMode) -> Option<Body> {
    let &Original { name, keeps_bits, .. } = original;
    let arithmetic = |operation: &str| {
        let flag = if mode == FloatMode::Strict { "" } else { " contract" };
        on_both("half", &format!("{operation}{flag} half %x, %y"))
    };
    let text = match (name, &*original.signature) {
        ("f32_to_f16_fallback", "(f32) -> u16") => narrow("half", NARROWED_NAN, keeps_bits),
        ("f32_to_bf16", "(f32) -> u16") => narrow("bfloat", NARROWED_BRAIN_NAN, keeps_bits),
        ("f16_to_f32_fallback", "(u16) -> f32") => {
            let result = give("float", "%r", WIDENED_NAN, keeps_bits);
            format!("%x = bitcast i16 %a0 to half\n%r = fpext half %x to float\n{result}")
        }
        ("bf16_to_f32", "(u16) -> f32") if !keeps_bits => "\
            %wide = zext i16 %a0 to i32\n\
            %bits = shl i32 %wide, 16\n\
            %r = bitcast i32 %bits to float\n\
            ret float %r"
            .into(),
        // The crate rounds to `f32` first, which has digits enough to change nothing.
        ("add_f16_fallback", "(u16, u16) -> u16") => arithmetic("fadd"),
        ("subtract_f16_fallback", "(u16, u16) -> u16") => arithmetic("fsub"),
        ("multiply_f16_fallback", "(u16, u16) -> u16") => arithmetic("fmul"),
        ("min" | "max", "(f16, f16) -> f16") if !keeps_bits => {
            on_both("half", &format!("call half @llvm.{name}imumnum.f16(half %x, half %y)"))
        }
        ("min" | "max", "(bf16, bf16) -> bf16") if !keeps_bits => on_both(
            "bfloat",
            &format!("call bfloat @llvm.{name}imumnum.bf16(bfloat %x, bfloat %y)"),
        ),
        ("eq" | "lt" | "le" | "gt" | "ge", "(&f16, &f16) -> bool") => compare("half", name),
        ("eq" | "lt" | "le" | "gt" | "ge", "(&bf16, &bf16) -> bool") => compare("bfloat", name),
        _ => return None,
    };
    Some(text.into())
}

fn narrow(ty: &str, nan: &str, keeps_bits: bool) -> String {
    let result = give("i16", "%a0", nan, keeps_bits);
    format!("%x = fptrunc float %a0 to {ty}\n%r = bitcast {ty} %x to i16\n{result}")
}

/// Returns `%r`, or if bits are to be kept and the `float` named `wide` is a NaN, the crate's.
fn give(ty: &str, wide: &str, nan: &str, keeps_bits: bool) -> String {
    if !keeps_bits {
        return format!("ret {ty} %r");
    }
    format!(
        "{nan}\n\
         %is_nan = fcmp uno float {wide}, 0.0\n\
         %kept = select i1 %is_nan, {ty} %nan, {ty} %r\n\
         ret {ty} %kept"
    )
}

/// `operation` takes `%x` and `%y`.
fn on_both(ty: &str, operation: &str) -> String {
    format!(
        "%x = bitcast i16 %a0 to {ty}\n\
         %y = bitcast i16 %a1 to {ty}\n\
         %z = {operation}\n\
         %r = bitcast {ty} %z to i16\n\
         ret i16 %r"
    )
}

fn compare(ty: &str, relation: &str) -> String {
    format!(
        "%x = load {ty}, ptr %a0\n\
         %y = load {ty}, ptr %a1\n\
         %r = fcmp o{relation} {ty} %x, %y\n\
         ret i1 %r"
    )
}
