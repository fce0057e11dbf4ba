//! Where a pointer that is made of a number is chosen beside a real one, InferAddressSpaces moves
//! it to the real one's address space. A constant does not come back from there the same, and on
//! any other the pass crashes. AMDGPU runs it amid the optimizer, which would remove a `freeze`.

use std::collections::HashMap;

use crate::Target;
use crate::ir::{Builder, Module, Opcode, Value};

const FLAT: u32 = 0;
/// It gives its argument, and goes only just before instructions are selected.
const IDENTITY: &str = "llvm.strip.invariant.group";

pub fn run(module: &Module, _: &Target) {
    for function in module.functions() {
        // A `phi` that lists a block twice must have the same value both times.
        let mut hidden = HashMap::new();
        for user in function.instructions() {
            if matches!(user.opcode(), Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::ICmp) {
                continue;
            }
            for (index, pointer) in user.operands().into_iter().enumerate() {
                if is_made_of_number(pointer) {
                    let identity = hidden.entry(pointer).or_insert_with(|| {
                        let builder = Builder::where_available(pointer, function);
                        builder.intrinsic(IDENTITY, &[pointer.ty()], &[pointer])
                    });
                    user.set_operand(index, *identity);
                }
            }
        }
    }
}

fn is_made_of_number(pointer: Value<'_>) -> bool {
    pointer.ty() == pointer.module().pointer_type(FLAT)
        && match pointer.operator() {
            Some(Opcode::IntToPtr) => true,
            Some(Opcode::GetElementPtr) => pointer.operand(0).is_zero(),
            _ => false,
        }
}
