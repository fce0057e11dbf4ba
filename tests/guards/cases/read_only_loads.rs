#![no_std]

use passmode_device::kernel;

#[kernel]
pub fn second(numbers: &[u32], out: &mut u32) {
    // SAFETY: It is a reference.
    *out = unsafe { core::ptr::read_volatile(&numbers[1]) };
}
