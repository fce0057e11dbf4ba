//! Intrinsics that a program declares, and that cannot be compiled.

use crate::ir::{Function, Instruction, Module, Type, TypeKind, Value, ValueKind};
use crate::isolation::isolate;
use crate::{Error, Problem};

/// The functions whose names claim that they are intrinsics.
pub fn declared(module: &Module) -> Vec<Function<'_>> {
    module.functions().into_iter().filter(|it| it.name().starts_with("llvm.")).collect()
}

/// The names of the intrinsics that a call of this one becomes, given its `declare` line. LLVM
/// translates those of its earlier versions, and corrects the types in a name.
///
/// # Errors
///
/// Says that LLVM has no such intrinsic, or has it with another signature.
pub fn resolve_intrinsic(name: &str, declaration: &str) -> Result<Vec<String>, String> {
    let unknown = || format!("LLVM has no intrinsic named `{name}`");
    // Under an ordinary name, LLVM takes the declaration as it is.
    let plain = Module::parse(declaration.replacen("llvm.", "plain.", 1)).map_err(|_| unknown())?;
    let function = *plain.functions().first().ok_or_else(unknown)?;
    let TypeKind::Function { result, .. } = function.signature().kind() else { unreachable!() };
    let caller = caller(name, result, &function.parameters(), "");
    // LLVM takes on trust the signature of an intrinsic that it translates.
    match isolate(|| Ok(declared(&Module::parse(caller)?).iter().map(|it| it.name()).collect())) {
        Ok(names) => Ok(names),
        Err(Error::Parse(_)) if !Module::has_intrinsic(name) => Err(unknown()),
        Err(_) => {
            let declared = function.signature();
            let rest = match plain.intrinsic_signature(name) {
                Some(expected) => format!("but LLVM defines it as `{expected}`"),
                None => "which is not a form that LLVM defines".into(),
            };
            Err(format!("the intrinsic `{name}` is declared as `{declared}`, {rest}"))
        }
    }
}

pub fn problem_at(call: Instruction<'_>, message: String) -> Problem {
    let (function, intrinsic) = (Some(call.function().name()), call.callee().map(|it| it.name()));
    Problem { message, function, intrinsic }
}

/// A module that does nothing but this call.
pub fn probe(call: Instruction<'_>, name: &str) -> String {
    let (layout, triple) = (call.module().data_layout(), call.module().triple());
    let features = call.function().string_attribute("target-features").unwrap_or_default();
    let attributes = format!(r#""target-features"="{features}""#);
    let caller = caller(name, call.ty(), &call.arguments(), &attributes);
    format!("target datalayout = \"{layout}\" target triple = \"{triple}\" {caller}")
}

/// A function that returns what the intrinsic makes of its parameters. Numbers among `arguments`
/// stay numbers, since some intrinsics take nothing else.
fn caller(name: &str, result: Type<'_>, arguments: &[Value<'_>], attributes: &str) -> String {
    let (mut parameters, mut operands) = (Vec::new(), Vec::new());
    for (index, argument) in arguments.iter().enumerate() {
        if let ValueKind::Int | ValueKind::Float = argument.kind() {
            operands.push(argument.to_string());
        } else {
            let parameter = format!("{} %p{index}", argument.ty());
            operands.push(parameter.clone());
            parameters.push(parameter);
        }
    }
    let name: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    let call = format!("call {result} @\"{name}\"({})", operands.join(", "));
    let body = match result.kind() {
        TypeKind::Void => format!("{call} ret void"),
        _ => format!("%result = {call} ret {result} %result"),
    };
    format!("define {result} @probe({}) {attributes} {{ {body} }}", parameters.join(", "))
}
