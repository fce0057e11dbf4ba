//! Outside a kernel, the address of a local is the stack pointer plus an offset. LLVM computes that
//! between a comparison and the choice that reads it, and so overwrites the comparison's flag.

use super::opaque;
use crate::Target;
use crate::ir::{Builder, Module, Opcode, Value};

pub fn run(module: &Module, _: &Target) {
    for select in module.instructions() {
        if select.opcode() != Opcode::Select || select.function().is_kernel() {
            continue;
        }
        for index in [1, 2] {
            let address = select.operand(index);
            if !is_of_local(address) {
                continue;
            }
            if !address.ty().is_pointer() {
                opaque::hide_operand(select, index);
                continue;
            }
            let builder = Builder::before(select);
            let integer = module.int_type(8 * address.ty().size() as u32);
            let hidden = opaque::copy(&builder, builder.cast(Opcode::PtrToInt, address, integer));
            select.set_operand(index, builder.cast(Opcode::IntToPtr, hidden, address.ty()));
        }
    }
}

fn is_of_local(mut address: Value<'_>) -> bool {
    use Opcode::*;
    while let Some(GetElementPtr | AddrSpaceCast | PtrToInt | Trunc | Freeze) = address.operator() {
        address = address.operand(0);
    }
    address.operator() == Some(Alloca)
}
