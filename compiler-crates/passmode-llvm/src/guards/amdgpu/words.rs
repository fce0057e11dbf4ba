//! Takes a number, or a vector of them, apart into the words that AMDGPU's registers hold.

use crate::ir::{Builder, Opcode, Type, Value};

pub const WORD_BITS: u32 = 32;

pub fn total_bits(ty: Type<'_>) -> u32 {
    ty.int_bits().or(ty.float_bits()).expect("it is a number") * ty.lanes().unwrap_or(1)
}

/// The lowest first. Zeros fill the last.
pub fn split<'m>(builder: &Builder<'m>, value: Value<'m>) -> Vec<Value<'m>> {
    let (module, bits) = (builder.module(), total_bits(value.ty()));
    let count = bits.div_ceil(WORD_BITS);
    let integer = builder.cast(Opcode::BitCast, value, module.int_type(bits));
    let padded = builder.cast(Opcode::ZExt, integer, module.int_type(count * WORD_BITS));
    if count == 1 {
        return vec![padded];
    }
    let vector = builder.cast(Opcode::BitCast, padded, module.int_type(WORD_BITS).vector(count));
    (0..count).map(|index| builder.extract_lane(vector, index)).collect()
}

pub fn join<'m>(builder: &Builder<'m>, words: &[Value<'m>], ty: Type<'m>) -> Value<'m> {
    let (module, count) = (builder.module(), words.len() as u32);
    let mut padded = words[0];
    if count > 1 {
        let mut vector = module.int_type(WORD_BITS).vector(count).poison();
        for (index, word) in (0..).zip(words) {
            vector = builder.insert_lane(vector, index, *word);
        }
        padded = builder.cast(Opcode::BitCast, vector, module.int_type(count * WORD_BITS));
    }
    let integer = builder.cast(Opcode::Trunc, padded, module.int_type(total_bits(ty)));
    builder.cast(Opcode::BitCast, integer, ty)
}
