//! A step of the heat equation with a seven-point stencil. A thread walks along z, and keeps the
//! cells below and above in registers. Both grids have a border of one cell, which is not written.
#![no_std]
use passmode_device::{global_idx, kernel};

#[kernel]
pub fn heat(old: &[f32], new: &mut [f32], nx: u32, ny: u32, nz: u32, rate: f32) {
    let (nx, ny, nz) = (nx as usize, ny as usize, nz as usize);
    let (x, y) = (global_idx().x + 1, global_idx().y + 1);
    if x >= nx - 1 || y >= ny - 1 {
        return;
    }
    let index = |x, y, z| (z * ny + y) * nx + x;
    let at = |x, y, z| old[index(x, y, z)];
    let (mut below, mut here) = (at(x, y, 0), at(x, y, 1));
    for z in 1..nz - 1 {
        let above = at(x, y, z + 1);
        let around = at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) + at(x, y + 1, z);
        new[index(x, y, z)] = here + rate * (around + below + above - 6.0 * here);
        (below, here) = (here, above);
    }
}
