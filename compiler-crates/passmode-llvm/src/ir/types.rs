use std::fmt;

use llvm_sys::LLVMTypeKind::*;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMABISizeOfType, LLVMGetModuleDataLayout};

use super::{Module, handle};
use crate::ffi;

handle!(Type, LLVMTypeRef);

/// A type, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeKind<'m> {
    Void,
    Int {
        bits: u32,
    },
    /// `half`, `float`, `double` or `fp128`.
    Float {
        bits: u32,
    },
    BFloat,
    Pointer {
        address_space: u32,
    },
    Vector {
        element: Type<'m>,
        lanes: u32,
    },
    Array {
        element: Type<'m>,
        length: u64,
    },
    Struct {
        fields: Vec<Type<'m>>,
    },
    Function {
        result: Type<'m>,
        parameters: Vec<Type<'m>>,
        is_variadic: bool,
    },
    Other,
}

impl Module {
    pub fn void_type(&self) -> Type<'_> {
        // SAFETY: The context is live.
        Type::new(self, unsafe { LLVMVoidTypeInContext(self.context) })
    }

    pub fn int_type(&self, bits: u32) -> Type<'_> {
        assert!(bits > 0);
        // SAFETY: The context is live.
        Type::new(self, unsafe { LLVMIntTypeInContext(self.context, bits) })
    }

    pub fn pointer_type(&self, address_space: u32) -> Type<'_> {
        // SAFETY: The context is live.
        Type::new(self, unsafe { LLVMPointerTypeInContext(self.context, address_space) })
    }

    pub(super) fn raw_types(&self, types: &[Type<'_>]) -> Vec<LLVMTypeRef> {
        types.iter().map(|ty| ty.raw_in(self)).collect()
    }
}

impl<'m> Type<'m> {
    pub fn kind(self) -> TypeKind<'m> {
        let Type { raw, module } = self;
        let ty = |raw| Type::new(module, raw);
        // SAFETY: The type is live, each call is for the kind that it has, and the list of
        // parameters has room for all.
        unsafe {
            match LLVMGetTypeKind(raw) {
                LLVMVoidTypeKind => TypeKind::Void,
                LLVMIntegerTypeKind => TypeKind::Int { bits: LLVMGetIntTypeWidth(raw) },
                LLVMHalfTypeKind => TypeKind::Float { bits: 16 },
                LLVMFloatTypeKind => TypeKind::Float { bits: 32 },
                LLVMDoubleTypeKind => TypeKind::Float { bits: 64 },
                LLVMFP128TypeKind => TypeKind::Float { bits: 128 },
                LLVMBFloatTypeKind => TypeKind::BFloat,
                LLVMPointerTypeKind => {
                    TypeKind::Pointer { address_space: LLVMGetPointerAddressSpace(raw) }
                }
                LLVMVectorTypeKind => TypeKind::Vector {
                    element: ty(LLVMGetElementType(raw)),
                    lanes: LLVMGetVectorSize(raw),
                },
                LLVMArrayTypeKind => TypeKind::Array {
                    element: ty(LLVMGetElementType(raw)),
                    length: LLVMGetArrayLength2(raw),
                },
                LLVMStructTypeKind => {
                    let field = |index| ty(LLVMStructGetTypeAtIndex(raw, index));
                    let fields = (0..LLVMCountStructElementTypes(raw)).map(field).collect();
                    TypeKind::Struct { fields }
                }
                LLVMFunctionTypeKind => {
                    let mut list = vec![std::ptr::null_mut(); LLVMCountParamTypes(raw) as usize];
                    LLVMGetParamTypes(raw, list.as_mut_ptr());
                    TypeKind::Function {
                        result: ty(LLVMGetReturnType(raw)),
                        parameters: list.into_iter().map(ty).collect(),
                        is_variadic: LLVMIsFunctionVarArg(raw) != 0,
                    }
                }
                _ => TypeKind::Other,
            }
        }
    }

    /// A vector's element, or else the type itself.
    pub fn scalar(self) -> Type<'m> {
        if let TypeKind::Vector { element, .. } = self.kind() { element } else { self }
    }

    pub fn lanes(self) -> Option<u32> {
        if let TypeKind::Vector { lanes, .. } = self.kind() { Some(lanes) } else { None }
    }

    /// The width of an integer, or of each in a vector.
    pub fn int_bits(self) -> Option<u32> {
        if let TypeKind::Int { bits } = self.scalar().kind() { Some(bits) } else { None }
    }

    /// The width of a float, or of each in a vector.
    pub fn float_bits(self) -> Option<u32> {
        match self.scalar().kind() {
            TypeKind::Float { bits } => Some(bits),
            TypeKind::BFloat => Some(16),
            _ => None,
        }
    }

    /// That of a pointer, or of each in a vector.
    pub fn address_space(self) -> Option<u32> {
        match self.scalar().kind() {
            TypeKind::Pointer { address_space } => Some(address_space),
            _ => None,
        }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind(), TypeKind::Pointer { .. })
    }

    /// `scalar`, in as many lanes as this type has.
    pub fn with_scalar(self, scalar: Type<'m>) -> Type<'m> {
        self.lanes().map_or(scalar, |lanes| scalar.vector(lanes))
    }

    pub fn vector(self, lanes: u32) -> Type<'m> {
        // SAFETY: The type is live.
        Type::new(self.module, unsafe { LLVMVectorType(self.raw, lanes) })
    }

    /// The type of a function that returns this one.
    pub fn function(self, parameters: &[Type<'m>]) -> Type<'m> {
        let mut list = self.module.raw_types(parameters);
        // SAFETY: The types are live, and the pointer and the length are those of one list.
        let raw = unsafe { LLVMFunctionType(self.raw, list.as_mut_ptr(), list.len() as u32, 0) };
        Type::new(self.module, raw)
    }

    /// The bytes from one element of an array to the next, by the module's data layout.
    pub fn size(self) -> u64 {
        // SAFETY: The type and the module are live, and only a sized type is measured.
        unsafe {
            assert!(LLVMTypeIsSized(self.raw) != 0, "{self} has no size");
            LLVMABISizeOfType(LLVMGetModuleDataLayout(self.module.raw), self.raw)
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: The type is live, and the text is a new string.
        f.write_str(&unsafe { ffi::take_message(LLVMPrintTypeToString(self.raw)) })
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
