#![no_std]

use core::hint::black_box;
use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU8, AtomicU32};

use passmode_device::*;

mod padded;
use padded::*;

/// The thread's element of a tile, of which only the first `filled` are written.
#[inline(always)]
fn from_tile(filled: u32) -> u32 {
    let (tile, i) = (shared!([u32; 64]), thread_idx().x);
    if i < filled {
        unsafe { tile.at(i as usize).write(i) };
    }
    barrier();
    unsafe { tile.at(i as usize).as_ptr().read_volatile() }
}

#[kernel]
pub fn branch(filled: u32, odd: &AtomicU32) {
    if from_tile(filled) % 2 == 1 {
        odd.fetch_add(1, Relaxed);
    }
}

#[kernel]
pub fn address(filled: u32, counts: &[AtomicU32; 4]) {
    counts[from_tile(filled) as usize % 4].fetch_add(1, Relaxed);
}

#[kernel]
pub fn result(filled: u32, mut out: Output<f32>) {
    *out.element().unwrap().1 = (from_tile(filled) as f32 + 1.0) * 0.5;
}

#[kernel]
pub fn shuffled(filled: u32, mut out: Output<u32>) {
    *out.element().unwrap().1 = warp::shuffle_xor(from_tile(filled), 1);
}

/// Nobody clears the bins.
#[kernel]
pub fn bins(clear: bool, mut out: Output<u32>) {
    let bin = shared!(AtomicU32);
    if clear && thread_idx().x == 0 {
        unsafe { bin.write(AtomicU32::new(0)) };
    }
    barrier();
    unsafe { bin.as_ref() }.fetch_add(1, Relaxed);
    barrier();
    *out.element().unwrap().1 = unsafe { bin.as_ref() }.load(Relaxed);
}

#[kernel]
pub fn on_the_stack(filled: usize, index: usize, out: &mut u64) {
    let mut values = [MaybeUninit::uninit(); 8];
    values[..filled].fill(MaybeUninit::new(5));
    *out = unsafe { black_box(&values)[index].assume_init() };
}

#[kernel]
pub fn overwritten(filled: u32, mut out: Output<u32>) {
    let (i, out) = out.element().unwrap();
    unsafe { (&raw mut *out).write_volatile(from_tile(filled)) };
    if i >= filled as usize {
        *out = 0;
    }
}

#[kernel]
pub fn discarded(filled: u32, mut out: Output<u32>) {
    let ((i, out), value) = (out.element().unwrap(), from_tile(filled));
    *out = if i < filled as usize { value } else { 0 };
}

#[kernel]
pub fn kept_for_later(filled: u32, mut out: Output<MaybeUninit<u32>>) {
    out.element().unwrap().1.write(from_tile(filled));
}

#[kernel]
pub fn count_odd(values: &[u32], odd: &AtomicU32) {
    if values[global_idx().x] % 2 == 1 {
        odd.fetch_add(1, Relaxed);
    }
}

/// Lanes near the end of a short warp get an arbitrary number, which the sum leaves out.
#[kernel]
pub fn short_warp(checked: bool, out: &mut u32) {
    let (lane, mut sum) = (warp::lane(), 1);
    for distance in [16, 8, 4, 2, 1] {
        let above = warp::shuffle_down(sum, distance);
        if !checked || lane + distance < block_dim().x {
            sum += above;
        }
    }
    if lane == 0 {
        *out = sum;
    }
}

/// Each value goes through the stack, a call and shared memory, to the thread's neighbour.
macro_rules! handed_over {
    ($($name:ident: $ty:ty = $make:ident;)*) => {$(
        #[kernel]
        pub fn $name(mut out: Output<$ty>, mut weights: Output<u32>) {
            #[inline(never)]
            fn made(i: u32) -> $ty {
                black_box($make(i))
            }
            let (tile, i) = (shared!([$ty; 64]), thread_idx().x);
            unsafe { tile.at(i as usize).write(made(i)) };
            barrier();
            let value = unsafe { tile.at(i as usize ^ 1).read() };
            *out.element().unwrap().1 = value;
            *weights.element().unwrap().1 = u32::from(value == made(i ^ 3)) + 2 * u32::from(value == $make(i ^ 1));
        }
    )*};
}

handed_over! {
    options: Option<u32> = option;
    small_options: [Option<u8>; 3] = small_option;
    structs: Padded = padded;
    enums: Shape = shape;
}

#[kernel]
pub fn map_options(input: &[Option<u32>], mut out: Output<Option<u32>>) {
    out.elements().for_each(|(i, out)| *out = input[i].filter(|it| it % 2 == 0).map(|it| it / 2));
}

#[kernel]
pub fn sum_options(input: &[Option<u32>], out: &mut [u32; 3]) {
    let (values, largest) = (input.iter().flatten(), input.iter().max().unwrap());
    *out = [values.clone().sum(), values.count() as u32, largest.unwrap_or(0)];
}

/// LLVM exchanges the whole word, of which three bytes are never written.
#[kernel]
pub fn byte_counter(mut out: Output<u8>) {
    #[repr(align(4))]
    struct Alone(AtomicU8);

    let counter = shared!(Alone);
    if thread_idx().x == 0 {
        unsafe { counter.as_ptr().cast::<u8>().write(0) };
    }
    barrier();
    unsafe { counter.as_ref() }.0.fetch_add(1, Relaxed);
    barrier();
    *out.element().unwrap().1 = unsafe { counter.as_ref() }.0.load(Relaxed);
}
