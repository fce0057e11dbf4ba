//! Where null or a number is chosen or compared beside a pointer into a window, InferAddressSpaces
//! moves it into the window too. It does not come back the same, and may equal a real pointer
//! there: `None` turns into `Some`.

use super::pointers::{self, Windowed, is_number};
use crate::Target;
use crate::guards::freezer::Freezer;
use crate::ir::{Module, Opcode};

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
        meetings.retain(|it| {
            (it.opcode() == Opcode::ICmp || seen.contains(it))
                && it.operands().into_iter().any(|operand| windowed.contains(operand))
        });
        pointers::keep_accesses_in_window(&meetings);
        let mut freezer = Freezer::default();
        for meeting in meetings {
            for index in (0..meeting.operand_count()).filter(|it| is_number(meeting.operand(*it))) {
                freezer.freeze_operand(meeting, index);
            }
        }
    }
}
