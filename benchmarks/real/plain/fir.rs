//! A filter of 32 taps. A block of 256 threads stages its samples, and a thread makes four outputs.
//! The input is 32 samples longer than the output.
#![no_std]
use core::array;

use passmode_device::{Output, barrier, global_idx, kernel, shared, thread_idx};

const TAPS: usize = 32;
const HALO: usize = TAPS / 4;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct F4(pub [f32; 4]);

#[kernel]
pub fn fir(x: &[F4], mut y: Output<F4>, taps: [f32; TAPS]) {
    let (tile, t, i) = (shared!([F4; 256 + HALO]), thread_idx().x as usize, global_idx().x);
    // SAFETY: Each thread writes its own elements.
    unsafe {
        tile.at(t).write(x[i]);
        if t < HALO {
            tile.at(t + 256).write(x[i + 256]);
        }
    }
    barrier();
    // SAFETY: The whole tile was written before the barrier.
    let tile = unsafe { tile.as_ref() };
    let window: [[f32; 4]; HALO + 1] = array::from_fn(|k| tile[t + k].0);
    let window = window.as_flattened();
    if let Some((_, y)) = y.element() {
        *y = F4(array::from_fn(|j| window[j..].iter().zip(&taps).map(|(x, tap)| x * tap).sum()));
    }
}
