//! Panics, and the checks that lead to them.

use rustc_public::mir::{
    self, AssertMessage, BasicBlock, BasicBlockIdx, StatementKind, TerminatorKind,
};

use super::analysis::is_indirect;
use super::memory::Operand;
use super::{Symbol, Translator};
use crate::callee::CalleeKind;
use crate::error::Result;
use crate::ir::{BIT, Flag, I32, Type, Value};
use crate::target::{Panics, SystemFunction};

const STANDARD_ERROR: u128 = 2;

impl Translator<'_> {
    /// How many of a block's statements matter. Those that only prepare a panic's message are
    /// left out, and with them all the formatting code that they would name.
    pub(super) fn statements_before_panic(&mut self, block: &BasicBlock) -> usize {
        if let TerminatorKind::Call { func, target: None, .. } = &block.terminator.kind
            && let Ok(ty) = func.ty(self.body.locals())
            && self.session.callees.of_type(ty).is_ok_and(|it| matches!(it.kind, CalleeKind::Panic))
        {
            let has_effect = |statement: &mir::Statement| match &statement.kind {
                StatementKind::Assign(place, _) | StatementKind::SetDiscriminant { place, .. } => {
                    is_indirect(place)
                }
                other => matches!(other, StatementKind::Intrinsic(_)),
            };
            return block.statements.iter().rposition(has_effect).map_or(0, |last| last + 1);
        }
        block.statements.len()
    }

    pub(super) fn assert(
        &mut self,
        block: BasicBlockIdx,
        (condition, expected): (&mir::Operand, bool),
        message: &AssertMessage,
        target: BasicBlockIdx,
    ) -> Result {
        let condition = self.scalar_operand(condition)?;
        if condition.as_constant() == Some(expected.into()) || !message.is_enabled() {
            self.jump(target);
            return Ok(());
        }
        let condition = self.ir.reinterpret(&condition, &BIT);
        let (passed, known) = (self.label(target), self.trap);
        let failed = known.unwrap_or_else(|| self.ir.new_block());
        match expected {
            true => self.ir.branch(&condition, passed, failed),
            false => self.ir.branch(&condition, failed, passed),
        }
        if known.is_none() {
            if self.target.panics == Panics::Trap {
                self.trap = Some(failed);
            }
            self.ir.switch_to(failed);
            self.panic(block, message.description()?)?;
        }
        Ok(())
    }

    pub(super) fn panic(&mut self, block: BasicBlockIdx, message: &'static str) -> Result {
        if self.target.panics == Panics::PrintAndAbort {
            self.print_panic(block, message)?;
        }
        self.abort();
        Ok(())
    }

    fn print_panic(&mut self, block: BasicBlockIdx, message: &'static str) -> Result {
        let location = self.caller_location(block)?;
        let location = Operand::Memory(self.dereference(&location)?);
        let mut parts = Vec::new();
        for (index, ty) in location.layout().field_types()?.into_iter().enumerate() {
            let field = self.field(&location, None, index, ty)?;
            parts.extend(self.parts(&field));
        }
        let [file, length, line, column] = parts.try_into().expect("a location has four scalars");
        let args = [
            Value::constant(I32, STANDARD_ERROR),
            self.address_of(Symbol::CString("panicked at %.*s:%u:%u: %s\n")),
            self.ir.resize(&length, I32, false),
            file,
            line,
            column,
            self.address_of(Symbol::CString(message)),
        ];
        self.call_system(SystemFunction::Dprintf, &args);
        Ok(())
    }

    /// Ends the block.
    pub(super) fn abort(&mut self) {
        match self.target.panics {
            Panics::Trap => self.ir.intrinsic("trap", Flag::None, Type::Void, &[]),
            Panics::PrintAndAbort => self.call_system(SystemFunction::Abort, &[]),
        };
        self.ir.unreachable();
    }
}
