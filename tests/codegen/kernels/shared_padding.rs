//! Each kernel has exactly as much shared memory as is allowed, in an order that needs padding.
#![no_std]

use passmode_device::{Shared, kernel, shared};

/// Stores 6.
unsafe fn sum(a: Shared<[u8; 3]>, b: Shared<[u64; 6143]>, c: Shared<[u8; 5]>, i: usize) -> u64 {
    unsafe {
        a.at(i).as_ptr().write_volatile(1);
        b.at(i).as_ptr().write_volatile(2);
        c.at(i).as_ptr().write_volatile(3);
        u64::from(a.at(0).read() + c.at(0).read()) + b.at(0).read()
    }
}

#[kernel]
pub fn all_its_own(i: usize, out: &mut u64) {
    *out = unsafe { sum(shared!([u8; 3]), shared!([u64; 6143]), shared!([u8; 5]), i) };
}

fn common() -> Shared<[u64; 6143]> {
    shared!([u64; 6143])
}

#[kernel]
pub fn first_user(i: usize, out: &mut u64) {
    *out = unsafe { sum(shared!([u8; 3]), common(), shared!([u8; 5]), i) };
}

fn also_common() -> Shared<[u8; 5]> {
    shared!([u8; 5])
}

#[kernel]
pub fn second_user(i: usize, out: &mut u64) {
    *out = unsafe { sum(shared!([u8; 3]), common(), also_common(), i) };
}

#[kernel]
pub fn third_user(i: usize, out: &mut u64) {
    *out = unsafe { sum(shared!([u8; 3]), common(), also_common(), i) };
}
