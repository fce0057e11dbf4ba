//! A math library's generic code calls `core`'s operators on floats, which the float mode relaxes
//! for every caller. It gets these instead.

use super::{Body, Original};

pub(super) fn strict_body(original: &Original) -> Option<Body> {
    let in_place = original.name.strip_suffix("_assign");
    let operation = in_place.unwrap_or(original.name);
    if !matches!(operation, "add" | "sub" | "mul" | "div") {
        return None;
    }
    // The caller's location may follow the operands.
    let takes = |operands: String| original.signature.starts_with(&operands);
    let reference = if in_place.is_some() { "&" } else { "" };
    let mut types = [("f32", "float"), ("f64", "double")].into_iter();
    let (_, ty) = types.find(|(rust, _)| takes(format!("({reference}{rust}, {rust}")))?;
    let text = match in_place {
        None => format!("%r = f{operation} {ty} %a0, %a1\nret {ty} %r"),
        Some(_) => format!(
            "%x = load {ty}, ptr %a0\n\
             %r = f{operation} {ty} %x, %a1\n\
             store {ty} %r, ptr %a0\n\
             ret void"
        ),
    };
    Some(text.into())
}
