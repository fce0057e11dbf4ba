#![no_std]

use core::hint::black_box;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use passmode_device::*;

unsafe extern "C" {
    fn vprintf(format: *const u8, arguments: *const u8) -> i32;
    fn malloc(size: usize) -> *mut u8;
    fn free(memory: *mut u8);
}

/// Each call takes at least 256 bytes of stack.
#[inline(never)]
fn deep(depth: u32) -> u32 {
    let frame = black_box([depth; 64]);
    if depth == 0 { 0 } else { deep(depth - 1) + black_box(&frame)[3] }
}

#[kernel]
pub fn recurse(depth: u32, out: &mut u32) {
    *out = deep(depth);
}

/// It never ends if `step` is even.
#[kernel]
pub fn count_to_odd(step: u32, mut out: Output<u32>) {
    let (mut value, mut steps) = (0_u32, 0);
    while black_box(value) != 1001 {
        (value, steps) = (value.wrapping_add(step), steps + 1);
    }
    *out.element().unwrap().1 = steps;
}

#[kernel]
pub fn checked_index(values: &[u32], mut out: Output<u32>) {
    out.elements().for_each(|(i, out)| *out = values[i]);
}

#[kernel]
pub fn print(then_panic: bool) {
    #[repr(C)]
    struct Arguments(u32, f64, *const u8);

    let arguments = Arguments(thread_idx().x, 2.5, c"größe".as_ptr().cast());
    unsafe { vprintf(c"thread %u: %.2f %s\n".as_ptr().cast(), (&raw const arguments).cast()) };
    assert!(!then_panic);
}

#[kernel]
pub unsafe fn on_the_heap(size: usize, index: usize, freed: bool, out: &mut u8) {
    unsafe {
        let memory = black_box(malloc(size));
        if memory.is_null() {
            return *out = 0;
        }
        memory.write(7);
        if freed {
            free(black_box(memory));
        }
        *out = memory.wrapping_add(index).read_volatile();
        if !freed {
            free(memory);
        }
    }
}

#[kernel]
pub fn tickets(next: &AtomicU32, mut out: Output<u32>) {
    *out.element().unwrap().1 = next.fetch_add(1, Relaxed);
}

static LAUNCHES: AtomicU32 = AtomicU32::new(10);

#[kernel]
pub fn count_launches(out: &mut u32) {
    *out = LAUNCHES.fetch_add(1, Relaxed);
}
