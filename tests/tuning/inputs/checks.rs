#![no_std]

use passmode_device::{global_idx, kernel};

#[kernel]
pub fn row(x: &[u32], y: &mut [u32], width: u32) {
    let i = global_idx().x;
    y[i] = (0..8).map(|k| x[i + k * width as usize]).sum();
}

#[kernel]
pub fn column(x: &[u32], y: &mut [u32], width: u32, height: u32) {
    let (i, mut sum) = (global_idx().x, 0);
    for row in 0..height as usize {
        sum += x[row * width as usize + i] * x[row * width as usize + i + 1];
    }
    y[i] = sum;
}
