//! Intrinsics that a program declares, and that cannot be compiled.

use crate::ir::{Function, Instruction, Module, ValueKind};
use crate::{Arch, Error, Problem, Result, Target};

/// The second word in the name of an intrinsic that belongs to one kind of processor.
const NVPTX: &[&str] = &["nvvm"];
const AMDGPU: &[&str] = &["amdgcn", "r600"];
const OTHERS: &[&str] = &[
    "aarch64",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "ppc",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

/// The functions whose names claim that they are intrinsics.
pub fn declared(module: &Module) -> Vec<Function<'_>> {
    module.functions().into_iter().filter(|it| it.name().starts_with("llvm.")).collect()
}

/// Whether LLVM reads this line, `declare …`, as the intrinsic called `name`. It renames those of
/// its earlier versions, and corrects the types in a name.
pub fn is_declaration_of(declaration: &str, name: &str) -> bool {
    Module::parse(declaration).is_ok_and(|module| module.function(name).is_some())
}

/// Refuses calls of intrinsics that LLVM does not have, or has for another target. The code
/// generator would crash on some, and leave others as calls of functions that do not exist.
pub fn check(module: &Module, target: &Target) -> Result<()> {
    let foreign: &[_] = match target.arch {
        Arch::Nvptx => &[AMDGPU, OTHERS],
        Arch::Amdgpu => &[NVPTX, OTHERS],
        Arch::Host => &[NVPTX, AMDGPU],
    };
    let mut problems = Vec::new();
    for function in declared(module) {
        let name = function.name();
        let family = name.split('.').nth(1).unwrap_or_default();
        let message = if function.intrinsic().is_none() {
            format!("LLVM has no intrinsic named `{name}`")
        } else if foreign.iter().any(|families| families.contains(&family)) {
            format!("`{name}` is an intrinsic of another target than {}", target.triple)
        } else {
            continue;
        };
        if let Some(call) = function.calls().first() {
            problems.push(problem_at(*call, message));
        }
    }
    if problems.is_empty() { Ok(()) } else { Err(Error::Intrinsics(problems)) }
}

pub fn problem_at(call: Instruction<'_>, message: String) -> Problem {
    let (function, intrinsic) = (Some(call.function().name()), call.callee().map(|it| it.name()));
    Problem { message, detail: None, function, intrinsic }
}

/// A module that does nothing but this call, with the numbers that it has as arguments.
pub fn probe(call: Instruction<'_>, intrinsic: Function<'_>) -> String {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (index, argument) in call.arguments().into_iter().enumerate() {
        if let ValueKind::Int | ValueKind::Float = argument.kind() {
            arguments.push(argument.to_string());
        } else {
            parameters.push(format!("{} %p{index}", argument.ty()));
            arguments.extend(parameters.last().cloned());
        }
    }
    let (module, ty, name) = (call.module(), call.ty(), intrinsic.name());
    let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
    let features = call.function().string_attribute("target-features").unwrap_or_default();
    let (bind, result) =
        if ty == module.void_type() { ("", "") } else { ("%result = ", "%result") };
    format!(
        r#"target datalayout = "{}"
        target triple = "{}"
        define {ty} @probe({parameters}) "target-features"="{features}" {{
            {bind}call {ty} @"{name}"({arguments})
            ret {ty} {result}
        }}"#,
        module.data_layout(),
        module.triple(),
    )
}
