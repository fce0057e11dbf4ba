//! The functions of floats, by the names that rustc, LLVM and C have for them.

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Math {
    /// The name of rustc's intrinsic, without its type.
    pub intrinsic: &'static str,
    pub llvm: &'static str,
    /// The name of the C function for `double`.
    pub c: &'static str,
}

const fn called(name: &'static str) -> Math {
    Math { intrinsic: name, llvm: name, c: name }
}

const FUNCTIONS: [Math; 21] = [
    called("sqrt"),
    called("fma"),
    Math { c: "fma", ..called("fmuladd") },
    called("floor"),
    called("ceil"),
    called("trunc"),
    called("round"),
    Math { intrinsic: "round_ties_even", ..called("rint") },
    called("fabs"),
    called("copysign"),
    Math { intrinsic: "minimum_number_nsz", llvm: "minimumnum", c: "fminimum_num" },
    Math { intrinsic: "maximum_number_nsz", llvm: "maximumnum", c: "fmaximum_num" },
    called("sin"),
    called("cos"),
    called("pow"),
    called("exp"),
    called("exp2"),
    called("log"),
    called("log2"),
    called("log10"),
    Math::INTEGER_POWER,
];

impl Math {
    /// The operator `%`, for which LLVM has an instruction and no intrinsic.
    pub const REMAINDER: Math = called("fmod");
    /// It is libgcc's, and not C's.
    pub const INTEGER_POWER: Math = called("powi");

    /// The function behind an intrinsic such as `sinf32`, `round_ties_even_f64` or `fabs`.
    pub fn named(intrinsic: &str) -> Option<Math> {
        let untyped =
            ["f16", "f32", "f64", "f128"].iter().find_map(|it| intrinsic.strip_suffix(it));
        let name = untyped.unwrap_or(intrinsic).trim_end_matches('_');
        FUNCTIONS.into_iter().find(|function| function.intrinsic == name)
    }
}
