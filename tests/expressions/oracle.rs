//! What rustc makes of an expression. rustc compiles each operation once, alone and unoptimized, so
//! no peephole can join two of them, and a new expression costs no compilation.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use libloading::Library;
use passmode_tests::{rustc, succeeds};

use crate::expression::Expr;
use crate::operations::{self, FEATURES, IF, MOST_OPERANDS, Nans, Operation};
use crate::scratch;
use crate::types::{ALL, Ty};

/// A result that Rust defines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bits(u128),
    /// A NaN whose sign and payload are left open.
    AnyNan,
}

impl Value {
    /// Its bits, or one choice of them.
    pub fn bits(self, ty: Ty) -> u128 {
        match self {
            Value::Bits(bits) => bits,
            Value::AnyNan => ty.quiet_nan(),
        }
    }

    pub fn allows(self, ty: Ty, found: u128) -> bool {
        match self {
            Value::Bits(bits) => found == bits,
            Value::AnyNan => ty.is_nan(found),
        }
    }
}

/// Writes the result, or says that there is none.
type Function = extern "C" fn(&[u128; MOST_OPERANDS], &mut u128) -> bool;

/// Has the patched rustc compile a library for the host, without optimization or overflow checks.
pub fn compile(file: &Path, text: &str) -> Library {
    fs::write(file, text).unwrap();
    let (mut rustc, library) = (rustc(), file.with_extension("so"));
    rustc.arg(file).args(["--edition=2024", "--crate-type=cdylib", "--cap-lints=allow"]);
    succeeds(rustc.args(["-Cdebug-assertions=off", "-Cpanic=abort", "-o"]).arg(&library));
    // SAFETY: the library runs no code of its own as it is loaded.
    unsafe { Library::new(library) }.unwrap()
}

fn source() -> String {
    let fields: String = ALL.iter().map(|ty| format!("{ty}: {ty}, ")).collect();
    let mut text = format!("{FEATURES}\n#[repr(C)] union Slot {{ {fields} }}\n");
    for operation @ Operation { index, operands, result, .. } in operations::all() {
        let names: Vec<_> = (0..).zip(operands).map(|(it, ty)| format!("x[{it}].{ty}")).collect();
        writeln!(
            text,
            "#[unsafe(no_mangle)] extern \"C\" fn f{index}(x: &[Slot; {MOST_OPERANDS}], y: &mut Slot) \
             -> bool {{ unsafe {{ if {} {{ y.{result} = {}; true }} else {{ false }} }} }}",
            operation.requirement(&names),
            operation.text(&names),
        )
        .unwrap();
    }
    text
}

static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let library = Box::leak(Box::new(compile(&scratch().join("operations.rs"), &source())));
    // SAFETY: `source` gives each function this type, and the library is never closed.
    let function = |index| *unsafe { library.get(format!("f{index}").as_bytes()) }.unwrap();
    (0..operations::all().len()).map(function).collect()
});

/// Gives `None` if the expression would panic, or if Rust does not say what it gives.
pub fn evaluate(expression: &Expr, inputs: &[u128]) -> Option<Value> {
    let (operation, operands) = match expression {
        Expr::Input(_, index) => return Some(Value::Bits(inputs[*index])),
        Expr::Constant(_, bits) => return Some(Value::Bits(*bits)),
        Expr::Apply(operation, operands) => (operation, operands),
    };
    if operation.template == IF {
        let holds = evaluate(&operands[0], inputs)? == Value::Bits(1);
        return evaluate(&operands[if holds { 1 } else { 2 }], inputs);
    }
    let (mut arguments, mut result) = ([0; MOST_OPERANDS], 0);
    let mut nan_is_open = operation.nans == Nans::Arithmetic;
    for (index, operand) in operands.iter().enumerate() {
        let value = evaluate(operand, inputs)?;
        if operation.nans == Nans::Bitwise && value == Value::AnyNan {
            if index > 0 || !operation.result.is_float() {
                return None;
            }
            nan_is_open = true;
        }
        arguments[index] = value.bits(operand.ty());
    }
    if !FUNCTIONS[operation.index](&arguments, &mut result) {
        return None;
    }
    let is_open = nan_is_open && operation.result.is_nan(result);
    Some(if is_open { Value::AnyNan } else { Value::Bits(result) })
}
