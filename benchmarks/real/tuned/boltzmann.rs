//! The plain `boltzmann` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use core::array;

use passmode_device::kernel;

use self::support::{at, at_mut, global_x, global_y};

const COLUMNS: [usize; 9] = [1, 0, 1, 2, 1, 0, 2, 2, 0];
const ROWS: [usize; 9] = [1, 1, 0, 1, 2, 0, 0, 2, 2];

/// # Safety
/// Both slices have `9 * width * height` elements.
#[kernel]
pub unsafe fn boltzmann(old: &[f32], new: &mut [f32], width: u32, height: u32, omega: f32) {
    let (x, y, plane) = (global_x(), global_y(), width * height);
    if x >= width || y >= height {
        return;
    }
    let around =
        |i, len| [if i == 0 { len } else { i } - 1, i, if i + 1 == len { 0 } else { i + 1 }];
    let (columns, rows) = (around(x, width), around(y, height));
    let source = |q: usize| q as u32 * plane + rows[ROWS[q]] * width + columns[COLUMNS[q]];
    // SAFETY: The row and the column wrap around within a plane.
    let f: [f32; 9] = array::from_fn(|q| unsafe { *at(old, source(q)) });
    let density: f32 = f.iter().sum();
    let inverse = 1.0 / density;
    let ux = (f[1] + f[5] + f[8] - f[3] - f[6] - f[7]) * inverse;
    let uy = (f[2] + f[5] + f[6] - f[4] - f[7] - f[8]) * inverse;
    let rest = 1.0 - 1.5 * (ux * ux + uy * uy);
    let along = [0.0, ux, uy, -ux, -uy, ux + uy, uy - ux, -(ux + uy), ux - uy];
    let to = at_mut(new, y * width + x);
    for q in 0..9 {
        let (weight, u) = ([4.0 / 9.0, 1.0 / 9.0, 1.0 / 36.0][(q + 3) / 4], along[q]);
        let shape = if q == 0 { rest } else { rest + u * (3.0 + 4.5 * u) };
        // SAFETY: It is this thread's cell, in one of the nine planes.
        unsafe { *to.add(q * plane as usize) = f[q] + omega * (weight * density * shape - f[q]) };
    }
}
