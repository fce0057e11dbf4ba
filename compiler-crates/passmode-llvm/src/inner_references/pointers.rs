//! Where the pointers in an optimized kernel come from.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::ir::{Function, Instruction, Opcode, TypeKind, Value, ValueKind};

/// How many pointers one search may visit.
const SEARCH_LIMIT: usize = 256;

/// A pointer that the host gave the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Root {
    Parameter(usize),
    /// The one at this offset in a parameter's memory.
    Field {
        parameter: usize,
        offset: u64,
    },
}

pub struct Pointers<'m> {
    parameters: HashMap<Value<'m>, usize>,
    by_value: HashSet<usize>,
}

impl<'m> Pointers<'m> {
    pub fn new(kernel: Function<'m>, by_value_parameters: &[usize]) -> Pointers<'m> {
        Pointers {
            parameters: kernel.parameters().into_iter().zip(0..).collect(),
            by_value: by_value_parameters.iter().copied().collect(),
        }
    }

    /// The field that an instruction loads as a pointer, from a constant place in a parameter.
    pub fn field_loaded_by(&self, load: Instruction<'m>) -> Option<Root> {
        if load.opcode() != Opcode::Load || !load.ty().is_pointer() {
            return None;
        }
        let (mut address, mut offset) = (load.plain_address()?, 0u64);
        for _ in 0..SEARCH_LIMIT {
            if let Some(&parameter) = self.parameters.get(&address) {
                let field = Root::Field { parameter, offset };
                return self.by_value.contains(&parameter).then_some(field);
            }
            let step = address.as_instruction()?;
            offset = offset.checked_add(constant_offset(step)?)?;
            address = step.operand(0);
        }
        None
    }

    /// Every root that `pointer` can be based on, or nothing if it can be based on anything else.
    pub fn roots(&self, pointer: Value<'m>) -> Option<BTreeSet<Root>> {
        let (mut roots, mut seen, mut pending) = (BTreeSet::new(), HashSet::new(), vec![pointer]);
        while let Some(pointer) = pending.pop() {
            let is_never_accessed = match pointer.kind() {
                ValueKind::Undefined => true,
                // In other address spaces, 0 can be the address of something.
                ValueKind::NullPointer => pointer.ty().address_space() == Some(0),
                _ => false,
            };
            if is_never_accessed || !seen.insert(pointer) {
                continue;
            }
            if let Some(&index) = self.parameters.get(&pointer) {
                roots.insert(Root::Parameter(index));
                continue;
            }
            let instruction = pointer.as_instruction()?;
            if seen.len() + instruction.operand_count() > SEARCH_LIMIT {
                return None;
            }
            match instruction.opcode() {
                Opcode::GetElementPtr | Opcode::AddrSpaceCast | Opcode::Freeze => {
                    pending.push(instruction.operand(0));
                }
                Opcode::Phi => pending.extend(instruction.operands()),
                Opcode::Select => pending.extend(&instruction.operands()[1..]),
                _ => {
                    roots.insert(self.field_loaded_by(instruction)?);
                }
            }
        }
        (!roots.is_empty()).then_some(roots)
    }
}

/// By how many bytes an instruction moves its first operand. LLVM counts constant offsets in bytes.
fn constant_offset(step: Instruction<'_>) -> Option<u64> {
    match step.opcode() {
        Opcode::AddrSpaceCast | Opcode::Freeze => Some(0),
        Opcode::GetElementPtr if step.indexed_type().kind() == (TypeKind::Int { bits: 8 }) => {
            step.operands().get(1)?.as_signed()?.try_into().ok()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Module;

    const KERNEL: &str = "
        @table = global [4 x i8] zeroinitializer
        define void @k(ptr %by_value, ptr %plain, i64 %i, i1 %c) {
        start:
          %at = getelementptr inbounds nuw i8, ptr %by_value, i64 16
          %x = load ptr, ptr %at
          %cast = addrspacecast ptr %by_value to ptr addrspace(4)
          %y = load ptr, ptr addrspace(4) %cast
          br i1 %c, label %loop, label %none
        none:
          br label %loop
        loop:
          %cursor = phi ptr [ %x, %start ], [ %next, %loop ], [ null, %none ]
          %next = getelementptr inbounds [4 x i8], ptr %cursor, i64 %i
          %either = select i1 %c, ptr %y, ptr %plain
          %behind = load ptr, ptr %x
          %behind_parameter = load ptr, ptr %plain
          %scaled = getelementptr [16 x i8], ptr %by_value, i64 1
          %by_element = load ptr, ptr %scaled
          %moved = getelementptr i8, ptr %by_value, i64 %i
          %by_index = load ptr, ptr %moved
          %or_global = select i1 %c, ptr %x, ptr @table
          %local = alloca [8 x i8]
          %forged = inttoptr i64 %i to ptr
          %volatile = load volatile ptr, ptr %at
          %atomic = load atomic ptr, ptr %at monotonic, align 8
          br label %loop
        }";

    fn roots(name: &str) -> Option<Vec<Root>> {
        let module = Module::parse(KERNEL).unwrap();
        module.verify().unwrap();
        let kernel = module.function("k").unwrap();
        let pointer = kernel.instructions().into_iter().find(|it| it.name() == name).unwrap();
        Pointers::new(kernel, &[0]).roots(pointer.value()).map(Vec::from_iter)
    }

    #[test]
    fn a_pointer_is_followed_to_every_root() {
        let field = |offset| Root::Field { parameter: 0, offset };
        assert_eq!(roots("next"), Some(vec![field(16)]));
        assert_eq!(roots("either"), Some(vec![Root::Parameter(1), field(0)]));
    }

    #[test]
    fn any_other_origin_gives_nothing() {
        let loaded = ["behind", "behind_parameter", "by_element", "by_index", "volatile", "atomic"];
        for pointer in loaded.into_iter().chain(["or_global", "local", "forged"]) {
            assert_eq!(roots(pointer), None, "{pointer}");
        }
    }
}
