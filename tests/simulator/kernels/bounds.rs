#![no_std]

use core::hint::black_box;
use core::ptr;

use passmode_device::*;

/// In bounds or not.
unsafe fn at<T>(start: *const T, index: isize) -> *mut T {
    start.cast_mut().wrapping_offset(index)
}

#[kernel]
pub unsafe fn read_at(values: &[u32], other: &[u32], index: isize, out: &mut [u32; 2]) {
    *out = [unsafe { *at(values.as_ptr(), index) }, other.iter().sum()];
}

#[kernel]
pub unsafe fn one_byte_each(bytes: *mut u8) {
    unsafe { *bytes.add(global_idx().x) = 1 };
}

#[kernel]
pub unsafe fn one_cell_each(cells: *mut u32) {
    let (at, width) = (global_idx(), global_dim().x);
    unsafe { *cells.add((at.z * global_dim().y + at.y) * width + at.x) = 1 };
}

#[kernel]
pub fn address_of(values: &[u32], out: &mut usize) {
    *out = values.as_ptr().expose_provenance();
}

pub struct Sink<'a> {
    index: isize,
    cells: &'a mut [u32],
}

pub struct Job<'a> {
    source: &'a [u32],
    sink: Sink<'a>,
}

#[kernel]
pub unsafe fn write_in_record(job: Job<'_>) {
    unsafe { *at(job.sink.cells.as_mut_ptr(), job.sink.index) = job.source[0] };
}

#[kernel]
pub unsafe fn word_at(bytes: &[u8], offset: isize, out: &mut u32) {
    *out = unsafe { at(bytes.as_ptr(), offset).cast::<u32>().read() };
}

#[kernel]
pub unsafe fn unaligned_word_at(bytes: &[u8], offset: isize, out: &mut u32) {
    *out = unsafe { at(bytes.as_ptr(), offset).cast::<u32>().read_unaligned() };
}

#[kernel]
pub unsafe fn two_tiles(index: isize, out: &mut [u32; 2]) {
    let (first, second) = (shared!([u32; 8]), shared!([u32; 8]));
    unsafe {
        first.write([1; 8]);
        second.write([2; 8]);
        *at(first.as_ptr().cast::<u32>(), index) = 3;
        barrier();
        *out = [first.as_ref().iter().sum(), second.as_ref().iter().sum()];
    }
}

#[kernel]
pub unsafe fn dynamic_tile(mut out: Output<u32>) {
    let (own, len) = (thread_idx().x as usize, block_dim().x as usize);
    let tile = unsafe { dynamic_shared::<u32>(len) };
    unsafe { tile.at(own).write(own as u32) };
    barrier();
    *out.element().unwrap().1 = unsafe { tile.at(len - 1 - own).read() };
}

static PRIMES: [u16; 5] = [2, 3, 5, 7, 11];

#[kernel]
pub unsafe fn prime(index: isize, out: &mut u16) {
    *out = unsafe { *at(PRIMES.as_ptr(), index) };
}

#[kernel]
pub unsafe fn on_the_stack(index: isize, out: &mut u32) {
    let values = black_box([1, 2, 3, 4]);
    *out = unsafe { *at(values.as_ptr(), index) };
}

#[kernel]
pub unsafe fn dereference(pointer: *const u32, out: &mut u32) {
    *out = unsafe { *pointer };
}

/// Pointers leave their slices and come back, and LLVM may derive one from another.
#[kernel]
pub fn walks(a: &[u32], b: &[u32], out: &mut [u32; 6]) {
    let longer = if a.len() > b.len() { a } else { b };
    let far = black_box(a.as_ptr().wrapping_add(1 << 20));
    let bytes = unsafe { b.align_to::<u8>() }.1;
    let (head, pairs, tail) = unsafe { a.align_to::<u64>() };
    let halves = pairs.iter().map(|pair| *pair as u32 + (pair >> 32) as u32);
    *out = [
        a.iter().zip(b.iter().rev()).map(|(a, b)| a * b).sum(),
        longer.iter().rev().sum(),
        unsafe { *far.wrapping_sub(1 << 20) },
        bytes.iter().map(|&byte| u32::from(byte)).sum(),
        head.iter().chain(tail).copied().chain(halves).sum(),
        a.iter().chain(b).step_by(2).sum(),
    ];
}

/// The address of `b` comes out of arithmetic that starts from that of `a`.
#[kernel]
pub fn through_integers(a: &[u32], b: &[u32], out: &mut [u32; 2]) {
    let [a, b] = [a, b].map(|it| it.as_ptr().expose_provenance());
    let addresses = [a.wrapping_add(black_box(b.wrapping_sub(a))), a ^ black_box(a ^ b)];
    *out = addresses.map(|it| unsafe { *ptr::with_exposed_provenance(it) });
}

/// A pointer goes to another thread through shared memory.
#[kernel]
pub unsafe fn handed_over(a: &[u32], b: &[u32], index: isize, mut out: Output<u32>) {
    let (slots, own) = (shared!([*const u32; 2]), thread_idx().x as usize);
    unsafe { slots.at(own).write([a, b][own].as_ptr()) };
    barrier();
    *out.element().unwrap().1 = unsafe { *at(slots.at(1 - own).read(), index) };
}

/// The same through global memory, where it takes the place of an equal address.
#[kernel]
pub unsafe fn left_in_global(a: &[u32], b: &[u32], index: isize, slot: *mut usize, out: &mut u32) {
    let slot = slot.cast::<*const u32>();
    unsafe {
        slot.write_volatile(a.as_ptr_range().end);
        slot.write_volatile(b.as_ptr());
        *out = *at(slot.read_volatile(), index);
    }
}

#[kernel]
pub fn copy_bytes(from: &[u8], to: &mut [u8]) {
    to.copy_from_slice(from);
}

/// Writes to memory of which its signature promises that nobody does, if `address` is in `input`.
#[kernel]
pub unsafe fn write_behind(input: &[u32], address: usize, first: bool, out: &mut u32) {
    let write = || unsafe { ptr::with_exposed_provenance_mut::<u32>(address).write(9) };
    if first {
        write();
    }
    *out = input[1];
    barrier();
    if !first {
        write();
    }
}
