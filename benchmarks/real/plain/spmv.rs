//! A sparse matrix of f64 in compressed rows (CSR) times a vector, a warp for each row.
#![no_std]
use passmode_device::{global_idx, kernel, warp};

#[kernel]
pub fn spmv(starts: &[u32], columns: &[u32], values: &[f64], x: &[f64], y: &mut [f64]) {
    let (row, lane) = (global_idx().x / 32, warp::lane() as usize);
    if row >= y.len() {
        return;
    }
    let (start, end) = (starts[row] as usize, starts[row + 1] as usize);
    let entries = columns[start..end].iter().zip(&values[start..end]).skip(lane).step_by(32);
    let mut sum: f64 = entries.map(|(&column, value)| value * x[column as usize]).sum();
    for distance in [16, 8, 4, 2, 1] {
        sum += warp::shuffle_down(sum, distance);
    }
    if lane == 0 {
        y[row] = sum;
    }
}
