//! Where null or a number is chosen or compared beside a pointer into a window, InferAddressSpaces
//! moves it into the window too. It does not come back the same, and may equal a real pointer
//! there: `None` turns into `Some`.

use super::pointers::{self, GENERIC, Windowed};
use crate::Target;
use crate::guards::freezer::Freezer;
use crate::ir::{Module, Opcode, Value, ValueKind};

pub fn run(module: &Module, _: &Target) {
    for function in module.functions() {
        let mut meetings = function.instructions();
        meetings.retain(|it| {
            matches!(it.opcode(), Opcode::Phi | Opcode::Select | Opcode::ICmp)
                && it.operands().into_iter().any(is_number)
        });
        if meetings.is_empty() {
            continue;
        }
        let (windowed, seen) = (Windowed::of(function), pointers::seen(function, |_| true));
        let mut freezer = Freezer::default();
        for meeting in meetings {
            let operands = meeting.operands();
            let is_seen = meeting.opcode() == Opcode::ICmp || seen.contains(&meeting.value());
            if is_seen && operands.iter().any(|it| windowed.contains(*it)) {
                for index in (0..operands.len()).filter(|it| is_number(operands[*it])) {
                    freezer.freeze_operand(meeting, index);
                }
            }
        }
    }
}

/// Whether this is null or a number, which points into no address space.
fn is_number(pointer: Value<'_>) -> bool {
    match (pointer.kind(), pointer.operator()) {
        (ValueKind::Expression, Some(Opcode::GetElementPtr)) => is_number(pointer.operand(0)),
        (ValueKind::Expression, Some(Opcode::IntToPtr)) => true,
        _ => pointer.ty().address_space() == Some(GENERIC) && pointer.is_zero(),
    }
}
