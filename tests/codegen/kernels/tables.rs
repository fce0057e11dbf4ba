//! Constants that are large enough for the driver to leave them unevaluated.
#![no_std]

use core::mem::MaybeUninit;

use passmode_device::kernel;

const fn multiples(of: u32) -> [u32; 100] {
    let (mut table, mut i) = ([0; 100], 0);
    while i < 100 {
        table[i] = of * i as u32;
        i += 1;
    }
    table
}

trait Table {
    const TABLE: [u32; 100];
}

struct Times<const N: u32>;

impl<const N: u32> Table for Times<N> {
    const TABLE: [u32; 100] = multiples(N);
}

#[inline(never)]
fn generic<T: Table>(i: usize) -> u32 {
    T::TABLE[i]
}

#[inline(never)]
fn inline<const N: u32>(i: usize) -> u32 {
    (const { multiples(N) })[i]
}

const NAMED: [u32; 100] = multiples(2);
const POINTERS: [&u32; 100] = [&77; 100];
const BLANK: [MaybeUninit<u32>; 100] = [MaybeUninit::uninit(); 100];

#[kernel]
pub fn look_up(i: usize, out: &mut [u32; 7]) {
    let (mut changed, mut blank) = (NAMED, BLANK);
    changed[i] += 1;
    let (three, five) = (generic::<Times<3>>(i), generic::<Times<5>>(i));
    *out = [changed[i], NAMED[i], three, five, inline::<7>(i), *POINTERS[i], *blank[i].write(9)];
}
