use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
use llvm_sys::prelude::*;

use super::{Instruction, Module, Value, handle};

handle! {
    /// A node, a string or a constant. It is kept as a value, which LLVM updates if a node moves.
    Metadata, LLVMValueRef
}

impl Module {
    fn wrap_metadata(&self, raw: LLVMMetadataRef) -> Metadata<'_> {
        // SAFETY: The context is live, and has just made `raw`.
        Metadata::new(self, unsafe { LLVMMetadataAsValue(self.context, raw) })
    }

    fn raw_metadata(&self, list: &[Metadata<'_>]) -> Vec<LLVMMetadataRef> {
        // SAFETY: Each is live.
        list.iter().map(|it| unsafe { LLVMValueAsMetadata(it.raw_in(self)) }).collect()
    }

    /// `!{operands…}`
    pub fn node<'m>(&'m self, operands: &[Metadata<'m>]) -> Metadata<'m> {
        let mut list = self.raw_metadata(operands);
        // SAFETY: The operands are live, and the pointer and the length are those of one list.
        self.wrap_metadata(unsafe {
            LLVMMDNodeInContext2(self.context, list.as_mut_ptr(), list.len())
        })
    }

    /// `distinct !{itself, operands…}`: the form of alias scopes, their domains, and loops.
    pub fn self_referring_node<'m>(&'m self, operands: &[Metadata<'m>]) -> Metadata<'m> {
        let mut list = self.raw_metadata(operands);
        // SAFETY: As for `node`. The placeholder is freed by being replaced, and a node that comes
        // to contain itself is made distinct where it is.
        self.wrap_metadata(unsafe {
            let placeholder = LLVMTemporaryMDNode(self.context, std::ptr::null_mut(), 0);
            list.insert(0, placeholder);
            let node = LLVMMDNodeInContext2(self.context, list.as_mut_ptr(), list.len());
            LLVMMetadataReplaceAllUsesWith(placeholder, node);
            node
        })
    }

    fn metadata_kind(&self, name: &str) -> u32 {
        // SAFETY: The context is live, and the pointer and the length are those of one string.
        unsafe { LLVMGetMDKindIDInContext(self.context, name.as_ptr().cast(), name.len() as u32) }
    }
}

impl<'m> Value<'m> {
    /// A constant, as the operand of a node.
    pub fn to_metadata(self) -> Metadata<'m> {
        assert!(self.is_constant());
        // SAFETY: The value is live.
        self.module.wrap_metadata(unsafe { LLVMValueAsMetadata(self.raw) })
    }
}

impl<'m> Metadata<'m> {
    /// Those of a node.
    pub fn operands(self) -> Vec<Metadata<'m>> {
        let module = self.module;
        // SAFETY: It is a live node, and the list has room for all its operands. A constant among
        // them comes as a plain value, so each is converted.
        unsafe {
            assert!(!LLVMIsAMDNode(self.raw).is_null());
            let mut list = vec![std::ptr::null_mut(); LLVMGetMDNodeNumOperands(self.raw) as usize];
            LLVMGetMDNodeOperands(self.raw, list.as_mut_ptr());
            list.retain(|operand| !operand.is_null());
            list.into_iter().map(|it| module.wrap_metadata(LLVMValueAsMetadata(it))).collect()
        }
    }
}

impl<'m> Instruction<'m> {
    /// The node that is attached under a name such as `alias.scope`.
    pub fn metadata(self, kind: &str) -> Option<Metadata<'m>> {
        // SAFETY: The instruction is live.
        let raw = unsafe { LLVMGetMetadata(self.raw, self.module.metadata_kind(kind)) };
        (!raw.is_null()).then(|| Metadata::new(self.module, raw))
    }

    pub fn set_metadata(self, kind: &str, node: Metadata<'m>) {
        let (kind, node) = (self.module.metadata_kind(kind), node.raw_in(self.module));
        // SAFETY: Both are live, and only a node is attached.
        unsafe {
            assert!(!LLVMIsAMDNode(node).is_null());
            LLVMSetMetadata(self.raw, kind, node);
        }
    }
}
