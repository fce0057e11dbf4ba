//! Follows pointers as LLVM's InferAddressSpaces does. That pass takes a generic pointer which is
//! computed only from those of one address space, and computes it in that space. It stops at a
//! `freeze`.

use std::collections::HashSet;

use crate::guards::reachable;
use crate::ir::{Builder, Function, Instruction, Opcode, Position, Value, ValueKind};

pub const GENERIC: u32 = 0;
pub const SHARED: u32 = 3;
const LOCAL: u32 = 5;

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
    dependents(first)
}

/// These pointers, and all that are computed from them.
pub fn dependents<'m>(pointers: impl IntoIterator<Item = Value<'m>>) -> HashSet<Value<'m>> {
    reachable(pointers, |pointer| {
        let mut users = pointer.users();
        users.retain(|user| inputs(*user).contains(&pointer));
        users
    })
}

/// Whether this is null or a number, which points into no address space.
pub fn is_number(pointer: Value<'_>) -> bool {
    match (pointer.kind(), pointer.operator()) {
        (ValueKind::Expression, Some(Opcode::GetElementPtr)) => is_number(pointer.operand(0)),
        (ValueKind::Expression, Some(Opcode::IntToPtr)) => true,
        _ => pointer.ty().address_space() == Some(GENERIC) && pointer.is_zero(),
    }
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

/// For pointers that are about to be kept generic. When one is accessed it does lie in its window,
/// so each access converts it for itself.
pub fn keep_accesses_in_window(pointers: &[Instruction<'_>]) {
    let Some(first) = pointers.first() else { return };
    let affected = dependents(pointers.iter().map(|it| it.value()));
    for access in first.function().instructions() {
        if let Some(address) = access.plain_address().filter(|it| affected.contains(it))
            && let Some(window) = only_window(address)
        {
            let (builder, ty) = (Builder::before(access), access.module().pointer_type(window));
            let inside = builder.cast(Opcode::AddrSpaceCast, address, ty);
            let generic = builder.cast(Opcode::AddrSpaceCast, inside, address.ty());
            access.set_operand(access.operand_count() - 1, generic);
        }
    }
}

/// The address space of all the allocations that a pointer may come from.
fn only_window(pointer: Value<'_>) -> Option<u32> {
    let mut windows = HashSet::new();
    for origin in origins([pointer]) {
        if origin.ty().address_space() == Some(SHARED) {
            windows.insert(SHARED);
        } else if origin.operator() == Some(Opcode::Alloca) {
            windows.insert(LOCAL);
        } else if inputs(origin).is_empty()
            && !is_number(origin)
            && origin.kind() != ValueKind::Undefined
        {
            return None;
        }
    }
    windows.iter().next().copied().filter(|_| windows.len() == 1)
}
