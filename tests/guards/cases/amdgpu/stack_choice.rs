#![no_std]

use core::hint::black_box;

use passmode_device::{block_idx, kernel};

#[unsafe(no_mangle)]
#[inline(never)]
fn choose(index: usize) -> u32 {
    let (mut first, mut second) = ([1; 64], [2; 64]);
    black_box((&mut first, &mut second));
    let chosen = if block_idx().x == 3 { &first } else { &second };
    chosen[index % 64]
}

#[kernel]
pub fn caller(index: usize, out: &mut u32) {
    *out = choose(index);
}
