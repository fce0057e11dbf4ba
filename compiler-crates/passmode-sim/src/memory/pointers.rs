//! The provenance of pointers in memory that threads share.

use rustc_hash::FxHashMap;

use crate::value::{Provenance, Value};

const WORD_BYTES: usize = size_of::<u64>();

/// By address. Few kernels store any, so this is apart from the bytes.
#[derive(Default)]
pub struct Pointers(FxHashMap<u64, Provenance>);

impl Pointers {
    /// Gives a value that was loaded from `address` the provenance with which it was stored.
    #[inline(always)]
    pub fn load(&self, address: u64, size: usize, value: Value) -> Value {
        if size != WORD_BYTES || self.0.is_empty() {
            return value;
        }
        Value { provenance: self.0.get(&address).copied().unwrap_or_default(), ..value }
    }

    #[inline(always)]
    pub fn store(&mut self, address: u64, size: usize, Value { provenance, .. }: Value) {
        if provenance != Provenance::NONE || !self.0.is_empty() {
            self.replace(address, if size == WORD_BYTES { provenance } else { Provenance::NONE });
        }
    }

    #[cold]
    fn replace(&mut self, address: u64, provenance: Provenance) {
        let word = address - address % WORD_BYTES as u64;
        match provenance {
            Provenance::NONE => self.0.remove(&word),
            _ => self.0.insert(word, provenance),
        };
    }
}
