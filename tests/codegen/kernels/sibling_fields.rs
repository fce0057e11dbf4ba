//! A pointer to one field of a parameter writes another. Each kernel must store 9.
#![no_std]

use core::cell::Cell;

use passmode_device::kernel;

#[repr(C)]
pub struct Matrix {
    x: u32,
    y: u32,
    rest: [u32; 16],
}

#[inline(never)]
fn write_after(first: *mut u32, i: usize) {
    unsafe { *first.add(i) = 9 }
}

#[kernel]
pub fn raw_mut(mut v: Matrix, i: usize, out: &mut u32) {
    unsafe { *(&raw mut v.x).add(i) = 9 };
    *out = v.y;
}

#[kernel]
pub fn raw_const(v: Matrix, i: usize, out: &mut u32) {
    write_after((&raw const v.x).cast_mut(), i);
    *out = v.y;
}

#[kernel]
pub fn reference(mut v: Matrix, i: usize, out: &mut u32) {
    write_after(&mut v.x, i);
    *out = v.y;
}

#[kernel]
pub fn moved_out(mut v: Matrix, i: usize, out: &mut u32) {
    write_after(&raw mut v.y, i);
    let rest = v.rest;
    *out = rest[i - 1];
}

/// The read comes first in the source, and second in time.
#[kernel]
pub fn in_a_loop(mut v: Matrix, i: usize, out: &mut u32) {
    for _ in 0..=i {
        *out = v.y;
        write_after(&raw mut v.x, i);
    }
}

#[kernel]
pub fn on_one_path(mut v: Matrix, i: usize, out: &mut u32) {
    if i > 0 {
        write_after(&raw mut v.x, i);
    }
    *out = v.y;
}

#[repr(C)]
pub struct Cells {
    x: Cell<u32>,
    y: u32,
    rest: [u32; 16],
}

#[kernel]
pub fn cell(v: Cells, i: usize, out: &mut u32) {
    write_after(core::hint::black_box(&v.x).as_ptr(), i);
    *out = v.y;
}
