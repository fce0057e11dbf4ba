//! The plain `heat`, walking with pointers.
#![no_std]
mod support;

use passmode_device::kernel;

use self::support::{at, at_mut, global_x, global_y};

/// # Safety
/// Both grids have `nx * ny * nz` cells, and at least three along each axis.
#[kernel]
pub unsafe fn heat(old: &[f32], new: &mut [f32], nx: u32, ny: u32, nz: u32, rate: f32) {
    let (x, y) = (global_x() + 1, global_y() + 1);
    if x >= nx - 1 || y >= ny - 1 {
        return;
    }
    let (first, row, plane) = ((ny + y) * nx + x, nx as usize, (nx * ny) as usize);
    let (mut from, mut to) = (at(old, first), at_mut(new, first));
    // SAFETY: The cells are inside the border, and each thread has its own column of them.
    unsafe {
        let (mut below, mut here) = (*from.sub(plane), *from);
        for _ in 2..nz {
            let above = *from.add(plane);
            let around = *from.sub(1) + *from.add(1) + *from.sub(row) + *from.add(row);
            *to = here + rate * (around + below + above - 6.0 * here);
            (below, here, from, to) = (here, above, from.add(plane), to.add(plane));
        }
    }
}
