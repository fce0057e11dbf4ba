//! The plain `hash_probe` with 32-bit indices, and a slot that is loaded as one word.
#![no_std]
mod support;

use passmode_device::kernel;

use self::support::{at, at_mut, global_x};

/// # Safety
/// The table's size is a power of two, and there are as many values as keys.
#[kernel]
pub unsafe fn hash_probe(table: &[u64], keys: &[u32], values: &mut [u32]) {
    let (i, mask) = (global_x(), table.len() as u32 - 1);
    if i >= keys.len() as u32 {
        return;
    }
    // SAFETY: `i` is this thread's alone, and the mask keeps a position within the table.
    unsafe {
        let key = *at(keys, i);
        let mut position = (key ^ (key >> 16)).wrapping_mul(0x85eb_ca6b);
        position = (position ^ (position >> 13)).wrapping_mul(0xc2b2_ae35);
        position ^= position >> 16;
        *at_mut(values, i) = loop {
            let slot = *at(table, position & mask);
            position = position.wrapping_add(1);
            if slot as u32 == key || slot as u32 == 0 {
                break (slot >> 32) as u32;
            }
        };
    }
}
