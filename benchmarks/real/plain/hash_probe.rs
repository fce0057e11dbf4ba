//! Looks keys up in a table with linear probing, as a hash join does. The table's size is a power
//! of two. An empty slot has the key 0, and the value that a missing key gets.
#![no_std]
use passmode_device::{Output, kernel};

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Slot {
    pub key: u32,
    pub value: u32,
}

fn hash(mut key: u32) -> u32 {
    key = (key ^ (key >> 16)).wrapping_mul(0x85eb_ca6b);
    key = (key ^ (key >> 13)).wrapping_mul(0xc2b2_ae35);
    key ^ (key >> 16)
}

#[kernel]
pub fn hash_probe(table: &[Slot], keys: &[u32], mut values: Output<u32>) {
    if let Some((i, value)) = values.element() {
        let (key, mask) = (keys[i], table.len() - 1);
        let mut slots = (hash(key) as usize..).map(|position| table[position & mask]);
        *value = slots.find(|slot| slot.key == key || slot.key == 0).unwrap().value;
    }
}
