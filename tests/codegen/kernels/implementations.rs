//! Externally implementable items.
#![no_std]
#![feature(extern_item_impls)]
#![allow(dead_code)]

use core::hint::black_box;

use passmode_device::kernel;

#[eii(required_impl)]
fn required(x: u32) -> u32;

#[required_impl]
fn double(x: u32) -> u32 {
    x * 2
}

#[eii(kept_impl)]
fn kept(x: u32) -> u32 {
    x + 1
}

#[eii(replaced_impl)]
fn replaced(_: u32) -> u32 {
    0
}

#[replaced_impl]
fn square(x: u32) -> u32 {
    x * x
}

#[eii(limit_impl)]
static LIMIT: u32;

#[limit_impl]
static FORTY: u32 = 40;

#[kernel]
pub fn hooks(x: u32, out: &mut [u32; 5]) {
    *out = [required(x), kept(x), replaced(x), LIMIT, black_box(required as fn(u32) -> u32)(x)];
}
