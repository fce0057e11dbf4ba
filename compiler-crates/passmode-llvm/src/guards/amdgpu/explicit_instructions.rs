//! A guard that turns an instruction off must not take it from a function that asks for it by
//! name. Such a function gets it back, and what LLVM would wrongly merge into it is hidden instead.

use super::{calls, opaque};
use crate::Target;
use crate::compiler::TARGET_FEATURES;
use crate::ir::{Attribute, Module, Opcode, Position};

pub const NO_DOT4: &str = "-dot7-insts";
pub const NO_BITOP3: &str = "-bitop3-insts";

pub fn keep_dot4(module: &Module, _: &Target) {
    keep(module, &["llvm.amdgcn.udot4", "llvm.amdgcn.udot8"], NO_DOT4, &[Opcode::Mul]);
}

pub fn keep_bitop3(module: &Module, _: &Target) {
    keep(module, &["llvm.amdgcn.bitop3"], NO_BITOP3, &[Opcode::And, Opcode::Or, Opcode::Xor]);
}

fn keep(module: &Module, intrinsics: &[&str], turned_off: &str, merged: &[Opcode]) {
    for function in module.functions() {
        let instructions = function.instructions();
        if !instructions.iter().any(|it| calls(it.value(), intrinsics)) {
            continue;
        }
        let features = function.string_attribute(TARGET_FEATURES).unwrap_or_default();
        let features: Vec<_> = features.split(',').filter(|it| *it != turned_off).collect();
        let features = features.join(",");
        function.add_attribute(Position::Function, Attribute::String(TARGET_FEATURES, &features));
        for instruction in instructions {
            if merged.contains(&instruction.opcode()) && instruction.ty().int_bits() > Some(1) {
                opaque::hide_result(instruction);
            }
        }
    }
}
