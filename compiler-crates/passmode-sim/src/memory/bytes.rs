//! Stores of bytes that know which of their bits were written.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::types::low_bits;
use crate::value::{Cause, GARBAGE, Provenance, Value};

const WORD_BYTES: usize = size_of::<u64>();

/// Zeroed storage stands for unwritten garbage, so that untouched pages cost nothing.
#[derive(Default)]
pub struct Bytes {
    /// Each byte, xor [`GARBAGE`].
    data: Vec<u8>,
    written: Vec<u8>,
}

#[inline(always)]
fn read(bytes: &[u8]) -> u64 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
        [a, b, c, d, e, f, g, h] => u64::from_le_bytes([a, b, c, d, e, f, g, h]),
        _ => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

fn write(bytes: &mut [u8], word: u64) {
    // A length that is known here saves a call of `memcpy`.
    match bytes.len() {
        4 => bytes.copy_from_slice(&word.to_le_bytes()[..4]),
        8 => bytes.copy_from_slice(&word.to_le_bytes()),
        size => bytes.copy_from_slice(&word.to_le_bytes()[..size]),
    }
}

impl Bytes {
    pub fn unwritten(size: usize) -> Bytes {
        Bytes { data: vec![0; size], written: vec![0; size] }
    }

    pub fn len(&self) -> usize {
        self.data.len()
    }

    /// Up to eight bytes.
    #[inline(always)]
    pub fn load(&self, offset: usize, size: usize) -> Value {
        let mask = low_bits(8 * size as u32);
        let bits = (read(&self.data[offset..][..size]) ^ GARBAGE) & mask;
        Value { poison: !read(&self.written[offset..][..size]) & mask, ..Value::of(bits) }
    }

    pub fn store(&mut self, offset: usize, size: usize, value: Value) {
        write(&mut self.data[offset..][..size], value.bits ^ GARBAGE);
        write(&mut self.written[offset..][..size], !value.poison);
    }

    pub fn read(&self, offset: usize, bytes: &mut [u8]) {
        for (byte, stored) in bytes.iter_mut().zip(&self.data[offset..]) {
            *byte = stored ^ GARBAGE as u8;
        }
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        for (stored, byte) in self.data[offset..].iter_mut().zip(bytes) {
            *stored = byte ^ GARBAGE as u8;
        }
        self.written[offset..][..bytes.len()].fill(u8::MAX);
    }

    pub fn write_zeros(&mut self) {
        self.data.fill(GARBAGE as u8);
        self.written.fill(u8::MAX);
    }

    pub fn part(&self, range: Range<usize>) -> Bytes {
        Bytes { data: self.data[range.clone()].into(), written: self.written[range].into() }
    }

    pub fn replace(&mut self, offset: usize, part: &Bytes) {
        self.data[offset..][..part.len()].copy_from_slice(&part.data);
        self.written[offset..][..part.len()].copy_from_slice(&part.written);
    }
}

/// A stack or a launch's parameters. No other thread writes there, so a value is kept whole, with
/// its cause and its provenance, as it would be in a register.
#[derive(Default)]
pub struct Private {
    bytes: Bytes,
    /// Of each aligned word.
    provenances: Vec<Provenance>,
    /// Of each poisoned byte of which more is known than that it was never written.
    causes: FxHashMap<usize, Cause>,
}

impl Private {
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// New bytes are unwritten. `size` is a multiple of eight.
    pub fn resize(&mut self, size: usize) {
        self.bytes.data.resize(size, 0);
        self.bytes.written.resize(size, 0);
        self.provenances.resize(size / WORD_BYTES, Provenance::NONE);
        if !self.causes.is_empty() {
            self.causes.retain(|&offset, _| offset < size);
        }
    }

    pub fn load(&self, offset: usize, size: usize) -> Value {
        let mut value = self.bytes.load(offset, size);
        if size == WORD_BYTES && offset.is_multiple_of(WORD_BYTES) {
            value.provenance = self.provenances[offset / WORD_BYTES];
        }
        if value.poison != 0 && !self.causes.is_empty() {
            let causes = (offset..offset + size).filter_map(|byte| self.causes.get(&byte));
            value.cause = causes.max().copied().unwrap_or_default();
        }
        value
    }

    pub fn store(&mut self, offset: usize, size: usize, value: Value) {
        self.bytes.store(offset, size, value);
        let is_word = size == WORD_BYTES && offset.is_multiple_of(WORD_BYTES);
        self.provenances[offset / WORD_BYTES] =
            if is_word { value.provenance } else { Provenance::NONE };
        let has_cause = value.cause != Cause::NEVER_WRITTEN;
        if has_cause || !self.causes.is_empty() {
            for (byte, poison) in (offset..offset + size).zip(value.poison.to_le_bytes()) {
                match has_cause && poison != 0 {
                    true => self.causes.insert(byte, value.cause),
                    false => self.causes.remove(&byte),
                };
            }
        }
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes.write(offset, bytes);
    }

    pub fn copy(&mut self, to: usize, from: usize, size: usize) {
        for done in (0..size).step_by(WORD_BYTES) {
            let size = (size - done).min(WORD_BYTES);
            self.store(to + done, size, self.load(from + done, size));
        }
    }
}

impl Hash for Private {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes.data.hash(state);
    }
}
