//! Branches and calls.

use super::D;
use super::scope::{Binding, Label};
use super::symbols::Symbol;
use crate::Result;
use crate::program::{Call, Callee, Operation, Pc, Slot};
use crate::syntax::{Constant, Operand};
use crate::types::Type;

fn target(d: D, name: &str) -> Result<Pc> {
    match d.scope.label(name, d.line())? {
        Label::Instruction(pc) => Ok(pc),
        Label::Branches(_) | Label::Callees => d.error(format!("`{name}` labels no instruction")),
    }
}

pub fn bra(d: D) -> Result<Operation> {
    d.flag("uni");
    let name = d.name()?;
    target(d, name).map(Operation::Branch)
}

pub fn brx(d: D) -> Result<Operation> {
    d.require("idx")?;
    d.flag("uni");
    let (index, name) = (d.source(Type::B32)?, d.name()?);
    let Label::Branches(names) = d.scope.label(name, d.line())? else {
        return d.error(format!("`{name}` is no list of branch targets"));
    };
    let targets = names.into_iter().map(|name| target(d, name)).collect::<Result<_>>()?;
    Ok(Operation::IndexedBranch(Box::new((index, targets))))
}

pub fn ret(d: D) -> Result<Operation> {
    d.flag("uni");
    Ok(Operation::Return)
}

pub fn nanosleep(d: D) -> Result<Operation> {
    let ty = d.ty("u32")?;
    d.source(ty).map(|_| Operation::Sleep)
}

pub fn call(d: D) -> Result<Operation> {
    d.flag("uni");
    let (results, name, arguments) = (list(d)?, d.name()?, list(d)?);
    let callee = match d.scope.lookup(name, d.line())? {
        Binding::Symbol(Symbol::Function(index)) => {
            d.scope.uses.callees.insert(index);
            Callee::Direct(index)
        }
        _ => {
            // It names a prototype, a list of functions, or a variable that holds their addresses.
            let callees = d.name()?;
            if d.scope.label(callees, d.line()).is_err() {
                d.scope.lookup(callees, d.line())?;
            }
            d.scope.uses.calls_indirectly = true;
            Callee::Indirect(d.source_of(&Operand::name(name), Type::B64)?)
        }
    };
    let mut call = Call { callee, arguments: Vec::new(), results: Vec::new() };
    for result in results {
        call.results.push(d.scope.slot(d.name_of(result)?, d.line())?);
    }
    for argument in arguments {
        call.arguments.push(match (argument.as_name(), argument) {
            (Some(name), _) => d.scope.slot(name, d.line())?,
            (None, Operand::Constant(Constant::Single(_))) => {
                Slot::Constant(d.source_of(argument, Type::B32)?)
            }
            (None, _) => Slot::Constant(d.source_of(argument, Type::B64)?),
        });
    }
    Ok(Operation::Call(Box::new(call)))
}

/// The operands in parentheses, which may be left out.
fn list<'a, 's>(d: D<'_, 'a, '_, 's>) -> Result<&'s [Operand<'a>]> {
    let Some(Operand::List(list)) = d.rest().first() else { return Ok(&[]) };
    d.operand()?;
    Ok(list)
}
