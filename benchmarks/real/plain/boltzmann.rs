//! A step of a D2Q9 lattice Boltzmann fluid on a torus. Each direction has a plane of its own, and
//! a cell pulls from its neighbours, then collides.
#![no_std]
use core::array;

use passmode_device::{global_idx, kernel};

/// Where each direction comes from, among the three columns and the three rows around a cell.
const SOURCES: [(usize, usize); 9] =
    [(1, 1), (0, 1), (1, 0), (2, 1), (1, 2), (0, 0), (2, 0), (2, 2), (0, 2)];
const AXIS: f32 = 1.0 / 9.0;
const DIAGONAL: f32 = 1.0 / 36.0;
const WEIGHTS: [f32; 9] =
    [4.0 / 9.0, AXIS, AXIS, AXIS, AXIS, DIAGONAL, DIAGONAL, DIAGONAL, DIAGONAL];

fn around(i: usize, len: usize) -> [usize; 3] {
    [if i == 0 { len - 1 } else { i - 1 }, i, if i + 1 == len { 0 } else { i + 1 }]
}

#[kernel]
pub fn boltzmann(old: &[f32], new: &mut [f32], width: u32, height: u32, omega: f32) {
    let (width, height) = (width as usize, height as usize);
    let (x, y) = (global_idx().x, global_idx().y);
    if x >= width || y >= height {
        return;
    }
    let (columns, rows, plane) = (around(x, width), around(y, height), width * height);
    let f: [f32; 9] = array::from_fn(|q| {
        let (column, row) = SOURCES[q];
        old[q * plane + rows[row] * width + columns[column]]
    });
    let density: f32 = f.iter().sum();
    let inverse = 1.0 / density;
    let ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) * inverse;
    let uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) * inverse;
    let rest = 1.0 - 1.5 * (ux * ux + uy * uy);
    let along = [0.0, ux, uy, -ux, -uy, ux + uy, uy - ux, -(ux + uy), ux - uy];
    for (q, (weight, u)) in WEIGHTS.into_iter().zip(along).enumerate() {
        let equilibrium = weight * density * (rest + u * (3.0 + 4.5 * u));
        new[q * plane + y * width + x] = f[q] + omega * (equilibrium - f[q]);
    }
}
