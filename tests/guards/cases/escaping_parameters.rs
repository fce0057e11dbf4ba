#![no_std]

use passmode_device::kernel;

#[kernel]
pub fn compared(table: [u32; 32], index: usize, other: &u32, out: &mut u32) {
    let entry = &table[index];
    *out = *entry + u32::from(core::ptr::eq(entry, other));
}

#[inline(never)]
fn sum(pair: (&u32, &u32), third: Option<&u32>) -> u32 {
    pair.0 + pair.1 + third.unwrap_or(&1000)
}

#[kernel]
pub fn optional(table: [u32; 32], index: usize, _other: &u32, out: &mut u32) {
    *out = sum((&table[0], &table[1]), table.get(index));
}
