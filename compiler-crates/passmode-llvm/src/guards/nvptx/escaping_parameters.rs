//! LLVM moves all uses of a kernel's `byval` parameter to the parameter space unless it sees the
//! address escape. It overlooks a comparison and some other uses, and then crashes on them. This
//! lets the address escape there through an integer, which costs no instruction.

use crate::Target;
use crate::guards::reachable;
use crate::ir::{Builder, Module, Opcode, Position, Value};

pub fn run(module: &Module, _: &Target) {
    for kernel in module.functions().into_iter().filter(|it| it.is_kernel()) {
        let mut parameters: Vec<_> = kernel.parameters().into_iter().enumerate().collect();
        parameters.retain(|(index, _)| kernel.has_attribute(Position::Parameter(*index), "byval"));
        let addresses = reachable(parameters.into_iter().map(|(_, it)| it), |address| {
            let mut users = address.users();
            users.retain(|user| user.operator() == Some(Opcode::GetElementPtr));
            users
        });
        if addresses.is_empty() {
            continue;
        }
        for user in kernel.instructions().into_iter().filter(|it| !is_understood(it.value())) {
            for (index, operand) in user.operands().into_iter().enumerate() {
                if addresses.contains(&operand) {
                    let (builder, ty) = (Builder::before(user), operand.ty());
                    let integer = ty.with_scalar(module.int_type(64));
                    let integer = builder.cast(Opcode::PtrToInt, operand, integer);
                    user.set_operand(index, builder.cast(Opcode::IntToPtr, integer, ty));
                }
            }
        }
    }
}

fn is_understood(user: Value<'_>) -> bool {
    use Opcode::*;
    matches!(
        user.operator(),
        Some(Load | Store | GetElementPtr | Call | PtrToInt | AddrSpaceCast | Phi | Select)
    )
}
