//! LLVM reads what a kernel never writes with `ld.global.nc`, even for a volatile load, which is
//! then volatile no more, or an atomic one, on which it crashes. Such a load stays generic.

use super::pointers;
use crate::Target;
use crate::ir::{Builder, Function, Module, Opcode, Position, Value};

pub fn run(module: &Module, _: &Target) {
    for load in module.instructions() {
        if load.opcode() != Opcode::Load || load.plain_address().is_some() {
            continue;
        }
        let origins = pointers::origins([load.operand(0)]);
        if origins.into_iter().any(|it| is_read_only(it, load.function())) {
            load.set_operand(0, Builder::before(load).freeze(load.operand(0)));
        }
    }
}

fn is_read_only<'m>(pointer: Value<'m>, function: Function<'m>) -> bool {
    if let Some(global) = pointer.as_global() {
        return global.is_immutable();
    }
    let Some(index) = function.parameters().iter().position(|it| *it == pointer) else {
        return false;
    };
    let has = |keyword| function.has_attribute(Position::Parameter(index), keyword);
    function.is_kernel() && has("noalias") && has("readonly")
}
