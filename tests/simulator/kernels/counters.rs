#![no_std]

use core::hint::black_box;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use passmode_device::*;

#[kernel]
pub fn gather(values: &[f32], start: usize, stride: usize, mut out: Output<f32>) {
    if let Some((i, out)) = out.element() {
        *out = values[start + i * stride] * 3.0;
    }
}

#[kernel]
pub fn banks(stride: usize, mut out: Output<u32>) {
    let (tile, i) = (shared!([u32; 2048]), thread_idx().x as usize);
    unsafe { tile.at(i * stride).write(i as u32) };
    barrier();
    // All lanes read one word, which is no conflict.
    *out.element().unwrap().1 = unsafe { tile.at(stride).read() };
}

#[kernel]
pub fn on_the_stack(index: usize, mut out: Output<u32>) {
    let (i, out) = out.element().unwrap();
    let mut values = [i as u32; 16];
    *out = black_box(&mut values)[index];
}

#[kernel]
pub fn below(split: u32, count: &AtomicU32) {
    if thread_idx().x < split {
        count.fetch_add(1, Relaxed);
    }
}

#[kernel]
pub fn classes(mut out: Output<f64>) {
    let (_, out) = out.element().unwrap();
    barrier();
    *out = f64::from(warp::shuffle_xor(*out as f32, 1)) * 3.0;
}
