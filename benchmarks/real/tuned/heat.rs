//! The plain `heat` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use passmode_device::kernel;

use self::support::{at, at_mut, global_x, global_y, repeat};

/// # Safety
/// Both grids have `nx * ny * nz` cells, and at least three along each axis.
#[kernel]
pub unsafe fn heat(old: &[f32], new: &mut [f32], nx: u32, ny: u32, nz: u32, rate: f32) {
    let (x, y) = (global_x() + 1, global_y() + 1);
    if x >= nx - 1 || y >= ny - 1 {
        return;
    }
    let (mut i, plane) = ((ny + y) * nx + x, nx * ny);
    // SAFETY: The cells are inside the border, and each thread has its own column of them.
    unsafe {
        let (mut below, mut here) = (*at(old, i - plane), *at(old, i));
        repeat(nz - 2, |_| {
            let (cell, row) = (at(old, i), nx as usize);
            let above = *cell.add(plane as usize);
            let around = *cell.sub(1) + *cell.add(1) + *cell.sub(row) + *cell.add(row);
            *at_mut(new, i) = here + rate * (around + below + above - 6.0 * here);
            (below, here, i) = (here, above, i + plane);
        });
    }
}
