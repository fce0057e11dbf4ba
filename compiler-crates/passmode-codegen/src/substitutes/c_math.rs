//! Substitutes for the functions that have C's names: those of rustc's runtime library, of the
//! crate `libm`, and of `extern` blocks.

use passmode_abi::kernel::Device;
use passmode_manifest::FloatMode;

use super::{Body, Original};
use crate::session::Session;

/// C's name for `double`, LLVM's intrinsic, and the number of arguments. Each has one right result.
#[rustfmt::skip]
const EXACT: [(&str, &str, usize); 10] = [
    ("sqrt", "sqrt", 1), ("fma", "fma", 3), ("floor", "floor", 1), ("ceil", "ceil", 1),
    ("trunc", "trunc", 1), ("round", "round", 1), ("rint", "rint", 1), ("roundeven", "rint", 1),
    ("fabs", "fabs", 1), ("copysign", "copysign", 2),
];
/// The same, where C leaves the sign of a zero open.
const EXTREMES: [(&str, &str, usize); 2] = [("fmin", "minimumnum", 2), ("fmax", "maximumnum", 2)];

#[rustfmt::skip]
const UNARY: [&str; 35] = [
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
    "exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "cbrt", "erf", "erfc",
    "tgamma", "lgamma", "j0", "j1", "y0", "y1", "sinpi", "cospi", "rsqrt", "erfinv", "erfcinv",
    "normcdf",
];
const BINARY: [&str; 3] = ["pow", "atan2", "hypot"];
/// Under `strict` these stay rustc's, so that `%` needs no other library.
const REMAINDERS: [&str; 2] = ["fmod", "remainder"];
/// Those whose `f32` form nvcc's `--use_fast_math` replaces.
const APPROXIMATED: [&str; 10] =
    ["sin", "cos", "tan", "tanh", "exp", "exp10", "log", "log2", "log10", "pow"];

#[derive(Clone, Copy, PartialEq, Eq)]
struct Precision {
    rust: &'static str,
    llvm: &'static str,
    /// Ends the names of C's functions.
    suffix: &'static str,
}

const SINGLE: Precision = Precision { rust: "f32", llvm: "float", suffix: "f" };
const DOUBLE: Precision = Precision { rust: "f64", llvm: "double", suffix: "" };

pub(super) fn body(original: &Original, session: &Session) -> Option<Body> {
    let precision = if original.signature.starts_with("(f32") { SINGLE } else { DOUBLE };
    let Precision { rust, llvm, suffix } = precision;
    let (name, mode) = (original.name.strip_suffix(suffix)?, session.options.float);
    let takes =
        |count| original.signature == format!("({}) -> {rust}", vec![rust; count].join(", "));
    let is_fast = mode == FloatMode::Fast && precision == SINGLE;

    let mut instructions = EXACT.iter().chain(EXTREMES.iter().filter(|_| !original.keeps_bits));
    if let Some(&(_, intrinsic, count)) = instructions.find(|it| it.0 == name && takes(it.2)) {
        let flag = if is_fast && name == "sqrt" { " afn" } else { "" };
        let arguments = arguments(llvm, count);
        let call = format!("%r = call{flag} {llvm} @llvm.{intrinsic}.{rust}({arguments})");
        return Some(format!("{call}\nret {llvm} %r").into());
    }
    if original.keeps_bits || session.planner.device != Device::Nvptx {
        return None;
    }

    // Its result is `%NAME`.
    let call = |name: &str, count| {
        let variant = if is_fast && APPROXIMATED.contains(&name) { "fast_" } else { "" };
        let head = format!("{llvm} @__nv_{variant}{name}{suffix}({})", arguments(llvm, count));
        let declaration = format!("declare {head} nounwind willreturn memory(none)");
        (format!("%{name} = call {head}"), declaration)
    };
    let single = |count| {
        let (call, declaration) = call(name, count);
        Body { text: format!("{call}\nret {llvm} %{name}"), declarations: vec![declaration] }
    };
    let is_binary =
        BINARY.contains(&name) || (REMAINDERS.contains(&name) && mode != FloatMode::Strict);
    let body = if UNARY.contains(&name) && takes(1) {
        single(1)
    } else if is_binary && takes(2) {
        single(2)
    } else {
        // `passmode-llvm` joins the two calls.
        let [sin, cos] = match name {
            "sincos" => ["sin", "cos"],
            "sincospi" => ["sinpi", "cospi"],
            _ => return None,
        };
        let (calls, declarations): (Vec<_>, _) = [call(sin, 1), call(cos, 1)].into_iter().unzip();
        let text = format!("{}\n{}", calls.join("\n"), return_both(original, precision, sin, cos)?);
        Body { text, declarations }
    };
    (session.options.has_libdevice)().then_some(body)
}

fn arguments(ty: &str, count: usize) -> String {
    (0..count).map(|index| format!("{ty} %a{index}")).collect::<Vec<_>>().join(", ")
}

/// As a tuple in Rust, and through pointers in C.
fn return_both(original: &Original, precision: Precision, a: &str, b: &str) -> Option<String> {
    let Precision { rust, llvm, .. } = precision;
    if original.signature == format!("({rust}) -> ({rust}, {rust})") {
        let pair = format!("{{ {llvm}, {llvm} }}");
        return Some(format!(
            "%first = insertvalue {pair} poison, {llvm} %{a}, 0\n\
             %both = insertvalue {pair} %first, {llvm} %{b}, 1\n\
             ret {pair} %both"
        ));
    }
    (original.signature == format!("({rust}, &{rust}, &{rust}) -> ()"))
        .then(|| format!("store {llvm} %{a}, ptr %a1\nstore {llvm} %{b}, ptr %a2\nret void"))
}
