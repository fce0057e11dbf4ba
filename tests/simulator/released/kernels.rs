//! Release 0.1.0 made the two files beside this one from it. They must keep running as they are.

#![no_std]

use passmode_device::{Output2d, barrier, kernel, shared, thread_idx};

static WEIGHTS: [u32; 4] = [1, 10, 100, 1000];

/// Mirrors each row of four, and weighs each column.
#[kernel]
pub fn mirror(input: &[u32], mut output: Output2d<u32>) {
    let (row, own) = (shared!([u32; 4]), thread_idx().x as usize);
    let (x, y, output) = output.element().unwrap();
    // SAFETY: A block is one row, in which each thread writes another element.
    unsafe { row.at(own).write(input[4 * y + x]) };
    barrier();
    // SAFETY: All were written before the barrier.
    *output = unsafe { row.at(3 - own).read() } * WEIGHTS[own];
}
