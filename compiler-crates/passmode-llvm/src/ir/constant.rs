//! Making and reading constants.

use llvm_sys::core::*;

use super::{Type, TypeKind, Value, ValueKind};

impl<'m> Type<'m> {
    /// The low bits of `value`, in each lane if this is a vector. It is extended with zeros.
    pub fn const_int(self, value: u128) -> Value<'m> {
        assert!(self.int_bits().is_some(), "{self} is no integer");
        let words = [value as u64, (value >> 64) as u64];
        // SAFETY: The type is a live integer type, and there are two words.
        let raw = unsafe { LLVMConstIntOfArbitraryPrecision(self.scalar().raw, 2, words.as_ptr()) };
        self.splat(Value::new(self.module, raw))
    }

    fn splat(self, scalar: Value<'m>) -> Value<'m> {
        let Some(lanes) = self.lanes() else { return scalar };
        let mut elements = vec![scalar.raw; lanes as usize];
        // SAFETY: The list has so many live constants of one type.
        Value::new(self.module, unsafe { LLVMConstVector(elements.as_mut_ptr(), lanes) })
    }

    /// An array of constants of this type.
    pub fn const_array(self, elements: &[Value<'m>]) -> Value<'m> {
        assert!(elements.iter().all(|it| it.is_constant() && it.ty() == self));
        let mut list: Vec<_> = elements.iter().map(|it| it.raw).collect();
        // SAFETY: The list has so many live constants of this type.
        let raw = unsafe { LLVMConstArray2(self.raw, list.as_mut_ptr(), list.len() as u64) };
        Value::new(self.module, raw)
    }

    /// Zero, null, or an aggregate of those.
    pub fn const_zero(self) -> Value<'m> {
        assert!(!matches!(
            self.kind(),
            TypeKind::Void | TypeKind::Function { .. } | TypeKind::Other
        ));
        // SAFETY: The type is live, and one that has a zero.
        Value::new(self.module, unsafe { LLVMConstNull(self.raw) })
    }

    pub fn poison(self) -> Value<'m> {
        // SAFETY: The type is live.
        Value::new(self.module, unsafe { LLVMGetPoison(self.raw) })
    }
}

impl<'m> Value<'m> {
    /// Functions and variables are constants too: their addresses are.
    pub fn is_constant(self) -> bool {
        // SAFETY: The value is live.
        unsafe { LLVMIsConstant(self.raw) != 0 }
    }

    /// Whether this is a constant with no bit set.
    pub fn is_zero(self) -> bool {
        // SAFETY: The value is live.
        unsafe { LLVMIsNull(self.raw) != 0 }
    }

    /// The elements of a constant array, struct or vector.
    pub fn elements(self) -> Vec<Value<'m>> {
        if !self.is_constant() || self.kind() == ValueKind::Expression {
            return Vec::new();
        }
        let count = match self.ty().kind() {
            TypeKind::Vector { lanes, .. } => lanes,
            TypeKind::Array { length, .. } => length as u32,
            TypeKind::Struct { fields } => fields.len() as u32,
            _ => 0,
        };
        // SAFETY: The value is a live constant aggregate with this element.
        let element = |index| unsafe { LLVMGetAggregateElement(self.raw, index) };
        (0..count).map(|index| Value::new(self.module, element(index))).collect()
    }

    /// A scalar itself, or the constant that is in every lane of a vector.
    fn unsplat(self) -> Option<Value<'m>> {
        if self.ty().lanes().is_none() {
            return Some(self);
        }
        let lanes = self.elements();
        lanes.first().copied().filter(|first| lanes.iter().all(|lane| lane == first))
    }

    /// The bits of a constant integer of up to 128 bits, or of a vector that repeats one.
    pub fn as_unsigned(self) -> Option<u128> {
        let constant = self.unsplat().filter(|it| it.kind() == ValueKind::Int)?;
        match constant.ty().int_bits()? {
            // SAFETY: The value is a live integer that fits.
            ..=64 => Some(unsafe { LLVMConstIntGetZExtValue(constant.raw) }.into()),
            // The C API gives a wider one only as text, in decimal and with a sign.
            bits @ ..=128 => {
                let signed: i128 = constant.to_string().rsplit(' ').next()?.parse().ok()?;
                Some(signed as u128 & (u128::MAX >> (128 - bits)))
            }
            _ => None,
        }
    }

    /// The bits of a constant integer, or of each lane of a constant vector that is defined.
    pub fn lane_constants(self) -> Option<Vec<u128>> {
        if self.kind() != ValueKind::Aggregate {
            return Some(vec![self.as_unsigned()?]);
        }
        let lanes = self.elements().into_iter().filter(|it| it.kind() != ValueKind::Undefined);
        lanes.map(Value::as_unsigned).collect()
    }

    /// As [`Value::as_unsigned`], with the highest bit as the sign.
    pub fn as_signed(self) -> Option<i128> {
        let value = self.as_unsigned()?;
        let unused = 128 - self.ty().int_bits()?;
        Some((value << unused) as i128 >> unused)
    }

    /// A constant float that an `f64` holds exactly, or a vector that repeats one.
    pub fn as_float(self) -> Option<f64> {
        let constant = self.unsplat().filter(|it| it.kind() == ValueKind::Float)?;
        let mut is_rounded = 0;
        // SAFETY: The value is a live float.
        let value = unsafe { LLVMConstRealGetDouble(constant.raw, &mut is_rounded) };
        (is_rounded == 0).then_some(value)
    }
}
