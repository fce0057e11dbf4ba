use llvm_sys::core::*;

use super::{Type, Value, subclass};

subclass! {
    /// A global variable. As a value, it is the variable's address.
    Global
}

impl<'m> Global<'m> {
    /// The type of what the variable holds.
    pub fn value_type(self) -> Type<'m> {
        // SAFETY: The variable is live.
        Type::new(self.module, unsafe { LLVMGlobalGetValueType(self.raw) })
    }

    pub fn initializer(self) -> Option<Value<'m>> {
        // SAFETY: The variable is live.
        Value::optional(self.module, unsafe { LLVMGetInitializer(self.raw) })
    }
}
