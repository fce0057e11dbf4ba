//! Layer normalization of rows of 1,024 floats. A warp keeps a row in its registers.
#![no_std]
use core::array;

use passmode_device::{Float, global_idx, kernel, warp};

const COLUMNS: usize = 1024;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct F4(pub [f32; 4]);
pub type Row = [F4; COLUMNS / 4];

fn mean(part: f32) -> f32 {
    let sum = [16, 8, 4, 2, 1].iter().fold(part, |sum, &mask| sum + warp::shuffle_xor(sum, mask));
    sum / COLUMNS as f32
}

#[kernel]
pub fn layer_norm(x: &[Row], gain: &Row, bias: &Row, y: &mut [Row]) {
    let (row, lane) = (global_idx().x / 32, warp::lane() as usize);
    let own: [[f32; 4]; COLUMNS / 128] = array::from_fn(|k| x[row][32 * k + lane].0);
    let centre = mean(own.iter().flatten().sum());
    let variance = mean(own.iter().flatten().map(|v| (v - centre).powi(2)).sum());
    let scale = 1.0 / (variance + 1e-5).sqrt();
    for (k, v) in own.iter().enumerate() {
        let i = 32 * k + lane;
        y[row][i] = F4(array::from_fn(|j| (v[j] - centre) * scale * gain[i].0[j] + bias[i].0[j]));
    }
}
