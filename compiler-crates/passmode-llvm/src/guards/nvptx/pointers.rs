//! Follows pointers as LLVM's InferAddressSpaces does. That pass takes a generic pointer which is
//! computed only from those of one address space, and computes it in that space. It stops at a
//! `freeze`.

use std::collections::HashSet;

use crate::guards::reachable;
use crate::ir::{Function, Instruction, Opcode, Position, Value};

pub const GENERIC: u32 = 0;
pub const SHARED: u32 = 3;

/// The pointers that this one is computed from.
pub fn inputs(pointer: Value<'_>) -> Vec<Value<'_>> {
    match pointer.operator() {
        _ if pointer.ty().address_space().is_none() => Vec::new(),
        Some(Opcode::GetElementPtr | Opcode::AddrSpaceCast) => vec![pointer.operand(0)],
        Some(Opcode::Select) => vec![pointer.operand(1), pointer.operand(2)],
        Some(Opcode::Phi) => pointer.operands(),
        _ => Vec::new(),
    }
}

/// These pointers, and all that they are computed from.
pub fn origins<'m>(pointers: impl IntoIterator<Item = Value<'m>>) -> HashSet<Value<'m>> {
    reachable(pointers, inputs)
}

/// The instructions of a function that are computed from a pointer which `is_origin` accepts.
pub fn derived<'m>(
    function: Function<'m>,
    is_origin: impl Fn(Value<'m>) -> bool,
) -> HashSet<Value<'m>> {
    let instructions = function.instructions().into_iter().map(Instruction::value);
    let first = instructions.filter(|it| inputs(*it).into_iter().any(&is_origin));
    reachable(first, |pointer| {
        let mut users = pointer.users();
        users.retain(|user| inputs(*user).contains(&pointer));
        users
    })
}

/// The generic pointers of a function that may be moved to a window: shared memory, the stack or
/// the parameters. Only an address inside a window survives the way there and back.
pub struct Windowed<'m> {
    parameters: HashSet<Value<'m>>,
    derived: HashSet<Value<'m>>,
}

impl<'m> Windowed<'m> {
    pub fn of(function: Function<'m>) -> Windowed<'m> {
        let is_byval = |index| function.has_attribute(Position::Parameter(index), "byval");
        let parameters = function.parameters().into_iter().enumerate();
        let parameters = parameters.filter(|it| is_byval(it.0)).map(|it| it.1).collect();
        let mut windowed = Windowed { parameters, derived: HashSet::new() };
        windowed.derived = derived(function, |pointer| windowed.contains(pointer));
        windowed
    }

    pub fn contains(&self, pointer: Value<'m>) -> bool {
        pointer.ty().address_space() == Some(SHARED)
            || pointer.operator() == Some(Opcode::Alloca)
            || self.parameters.contains(&pointer)
            || self.derived.contains(&pointer)
            || (pointer.is_constant() && inputs(pointer).into_iter().any(|it| self.contains(it)))
    }
}

/// The pointers whose addresses a function can tell, as it cannot by accessing memory through them.
pub fn seen<'m>(
    function: Function<'m>,
    comparison_counts: impl Fn(Instruction<'m>) -> bool,
) -> HashSet<Value<'m>> {
    let mut shown = Vec::new();
    for instruction in function.instructions() {
        let operands = instruction.operands();
        shown.extend(match instruction.opcode() {
            Opcode::Store => &operands[..1],
            Opcode::Load | Opcode::AtomicRMW | Opcode::AtomicCmpXchg => &operands[1..],
            Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::Select | Opcode::Phi => &[],
            Opcode::ICmp if !comparison_counts(instruction) => &[],
            Opcode::Call if instruction.intrinsic().is_some_and(|it| only_accesses(&it)) => &[],
            _ => &operands,
        });
    }
    shown.retain(|it: &Value<'_>| it.ty().address_space().is_some());
    origins(shown)
}

fn only_accesses(intrinsic: &str) -> bool {
    ["llvm.mem", "llvm.lifetime", "llvm.assume"].iter().any(|it| intrinsic.starts_with(it))
}
