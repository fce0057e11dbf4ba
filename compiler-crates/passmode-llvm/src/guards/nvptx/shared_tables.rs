//! The optimizer turns a `switch` that chooses among constants into a table. Addresses in shared
//! memory are not known when a module is loaded, so no table can hold them. Reading such a table
//! becomes choosing among its entries.

use super::pointers::{self, SHARED};
use crate::Target;
use crate::ir::{Builder, Global, Instruction, Module, Opcode, Predicate, Value};

pub fn run(module: &Module, _: &Target) {
    for table in module.globals().into_iter().filter(|it| it.name().starts_with("switch.table")) {
        let Some(initializer) = table.initializer() else { continue };
        let entries = initializer.elements();
        if !pointers::origins(entries.clone())
            .iter()
            .any(|it| it.ty().address_space() == Some(SHARED))
        {
            continue;
        }
        let addresses = pointers::dependents([table.value()]);
        for load in module.instructions() {
            if load.opcode() == Opcode::Load && addresses.contains(&load.operand(0)) {
                choose(load, table, &entries);
            }
        }
        table.redefine(initializer.ty().const_zero());
    }
}

fn choose<'m>(load: Instruction<'m>, table: Global<'m>, entries: &[Value<'m>]) {
    let (builder, address, stride) = (Builder::before(load), load.operand(0), load.ty().size());
    let index = address.defined_by(Opcode::GetElementPtr).filter(|step| {
        step.operand_count() == 2
            && step.operand(0) == table.value()
            && step.indexed_type().size() == stride
    });
    let index = index.map(|step| step.operand(1));
    // Loads from several tables may have been merged into one, which then still serves the others.
    let mut chosen = if index.is_some() { entries[0] } else { builder.copy(load).value() };
    for (number, entry) in (0..).zip(entries) {
        let is_this = match index {
            Some(_) if number == 0 => continue,
            Some(index) => builder.icmp(Predicate::Eq, index, index.ty().const_int(number)),
            None => {
                let bytes = load.module().int_type(64).const_int(number * u128::from(stride));
                builder.icmp(Predicate::Eq, address, builder.offset(table.value(), bytes))
            }
        };
        chosen = builder.select(is_this, *entry, chosen);
    }
    load.replace_with(chosen);
}
