use std::fmt;

use llvm_sys::LLVMValueKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::{Function, Global, Instruction, Module, Opcode, Type, handle};
use crate::ffi;

handle!(Value, LLVMValueRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Parameter,
    Instruction,
    Function,
    Global,
    /// A constant that has an opcode and operands.
    Expression,
    Int,
    Float,
    NullPointer,
    /// `undef` or `poison`.
    Undefined,
    /// A constant array, struct or vector.
    Aggregate,
    InlineAsm,
    Other,
}

/// One operand of an instruction or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use<'m> {
    pub user: Value<'m>,
    pub index: usize,
}

impl<'m> Value<'m> {
    pub(super) fn optional(module: &'m Module, raw: LLVMValueRef) -> Option<Value<'m>> {
        (!raw.is_null()).then(|| Value::new(module, raw))
    }

    pub fn kind(self) -> ValueKind {
        // SAFETY: The value is live.
        match unsafe { LLVMGetValueKind(self.raw) } {
            LLVMArgumentValueKind => ValueKind::Parameter,
            LLVMInstructionValueKind => ValueKind::Instruction,
            LLVMFunctionValueKind => ValueKind::Function,
            LLVMGlobalVariableValueKind => ValueKind::Global,
            LLVMConstantExprValueKind => ValueKind::Expression,
            LLVMConstantIntValueKind => ValueKind::Int,
            LLVMConstantFPValueKind => ValueKind::Float,
            LLVMConstantPointerNullValueKind => ValueKind::NullPointer,
            LLVMUndefValueValueKind | LLVMPoisonValueKind => ValueKind::Undefined,
            LLVMConstantArrayValueKind
            | LLVMConstantStructValueKind
            | LLVMConstantVectorValueKind
            | LLVMConstantAggregateZeroValueKind
            | LLVMConstantDataArrayValueKind
            | LLVMConstantDataVectorValueKind => ValueKind::Aggregate,
            LLVMInlineAsmValueKind => ValueKind::InlineAsm,
            _ => ValueKind::Other,
        }
    }

    pub fn as_instruction(self) -> Option<Instruction<'m>> {
        (self.kind() == ValueKind::Instruction).then_some(Instruction(self))
    }

    pub fn as_function(self) -> Option<Function<'m>> {
        (self.kind() == ValueKind::Function).then_some(Function(self))
    }

    pub fn as_global(self) -> Option<Global<'m>> {
        (self.kind() == ValueKind::Global).then_some(Global(self))
    }

    /// The instruction that gives this value, if it has that opcode.
    pub fn defined_by(self, opcode: Opcode) -> Option<Instruction<'m>> {
        self.as_instruction().filter(|instruction| instruction.opcode() == opcode)
    }

    /// The opcode of an instruction or of a constant expression.
    pub fn operator(self) -> Option<Opcode> {
        match self.kind() {
            ValueKind::Instruction => Some(Instruction(self).opcode()),
            // SAFETY: The value is a live constant expression.
            ValueKind::Expression => Some(unsafe { LLVMGetConstOpcode(self.raw) }.into()),
            _ => None,
        }
    }

    pub fn ty(self) -> Type<'m> {
        // SAFETY: The value is live.
        Type::new(self.module, unsafe { LLVMTypeOf(self.raw) })
    }

    /// Without `@` or `%`. Empty if it has only a number.
    pub fn name(self) -> String {
        let mut length = 0;
        // SAFETY: The value is live, and LLVM gives the length of the name.
        unsafe { ffi::copy_string(LLVMGetValueName2(self.raw, &mut length), length) }
    }

    /// LLVM appends a number if the name is taken.
    pub fn set_name(self, name: &str) {
        // SAFETY: The value is live, and LLVM copies that many bytes.
        unsafe { LLVMSetValueName2(self.raw, name.as_ptr().cast(), name.len()) }
    }

    pub fn operand_count(self) -> usize {
        // SAFETY: The value is live, and only a user is asked.
        unsafe {
            if LLVMIsAUser(self.raw).is_null() { 0 } else { LLVMGetNumOperands(self.raw) as usize }
        }
    }

    pub fn operand(self, index: usize) -> Value<'m> {
        assert!(index < self.operand_count(), "{self} has no operand {index}");
        // SAFETY: The value is live, and has this operand.
        Value::new(self.module, unsafe { LLVMGetOperand(self.raw, index as u32) })
    }

    /// Those of an instruction or a constant. A call's last is its callee.
    pub fn operands(self) -> Vec<Value<'m>> {
        (0..self.operand_count()).map(|index| self.operand(index)).collect()
    }

    fn raw_uses(self) -> Vec<LLVMUseRef> {
        // SAFETY: The value is live, and so is each use in its list.
        unsafe { ffi::list(LLVMGetFirstUse(self.raw), |it| LLVMGetNextUse(it)) }
    }

    /// LLVM does not record the uses of a plain constant, such as a number.
    pub fn uses(self) -> Vec<Use<'m>> {
        let describe = |raw| {
            // SAFETY: The use is live, and only operands that its user has are asked for.
            unsafe {
                let user = Value::new(self.module, LLVMGetUser(raw));
                let is_it = |index: &usize| LLVMGetOperandUse(user.raw, *index as u32) == raw;
                let index = (0..user.operand_count()).find(is_it).expect("a use is an operand");
                Use { user, index }
            }
        };
        self.raw_uses().into_iter().map(describe).collect()
    }

    /// One for each use.
    pub fn users(self) -> Vec<Value<'m>> {
        // SAFETY: The use is live.
        let user = |raw| Value::new(self.module, unsafe { LLVMGetUser(raw) });
        self.raw_uses().into_iter().map(user).collect()
    }

    pub fn is_used(self) -> bool {
        // SAFETY: The value is live.
        !unsafe { LLVMGetFirstUse(self.raw) }.is_null()
    }

    /// For an instruction or a parameter. To replace a constant would free those that contain it.
    pub fn replace_all_uses_with(self, new: Value<'m>) {
        assert!(!self.is_constant() && self != new);
        assert_eq!(self.ty(), new.ty());
        // SAFETY: Both are live and of one type, and only instructions use `self`.
        unsafe { LLVMReplaceAllUsesWith(self.raw, new.raw) }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: The value is live, and the text is a new string.
        f.write_str(unsafe { ffi::take_message(LLVMPrintValueToString(self.raw)) }.trim())
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
