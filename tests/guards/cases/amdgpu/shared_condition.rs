#![no_std]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use passmode_device::kernel;

fn select_and_branch(condition: bool, a: u32, b: u32, out: &[AtomicU32; 2]) {
    out[0].store(if condition { a } else { b }, Relaxed);
    if condition {
        out[1].store(1, Relaxed);
    }
}

#[kernel]
pub fn floats(x: f32, y: f32, a: u32, b: u32, out: &[AtomicU32; 2]) {
    select_and_branch(x < y, a, b, out);
}

#[kernel]
pub fn wide(x: i64, y: i64, a: u32, b: u32, out: &[AtomicU32; 2]) {
    select_and_branch(x < y, a, b, out);
}
