//! The plain `lennard_jones` with 32-bit indices and no bounds checks.
#![no_std]
mod support;

use passmode_device::kernel;

use self::support::{F4, Quad, at, at_mut, global_x, repeat};

/// # Safety
/// There is a force for each position, and every neighbour is the index of one.
#[kernel]
pub unsafe fn lennard_jones(
    positions: &[F4],
    neighbours: &[u32],
    forces: &mut [F4],
    cutoff_squared: f32,
) {
    let (i, atoms) = (global_x(), positions.len() as u32);
    if i >= atoms {
        return;
    }
    // SAFETY: The caller keeps every index in bounds, and `i` is this thread's alone.
    unsafe {
        let (own, mut force, mut next) = ((*at(positions, i)).0, [0.0; 4], at(neighbours, i));
        repeat(neighbours.len() as u32 / atoms, |_| {
            let other = (*at(positions, *next)).0;
            next = next.wrapping_add(atoms as usize);
            let offset @ [x, y, z] = [own[0] - other[0], own[1] - other[1], own[2] - other[2]];
            let squared = x * x + y * y + z * z;
            if squared < cutoff_squared {
                let inverse = 1.0 / squared;
                let sixth = inverse * inverse * inverse;
                let scale = inverse * sixth * (48.0 * sixth - 24.0);
                for axis in 0..3 {
                    force[axis] += offset[axis] * scale;
                }
            }
        });
        *at_mut(forces, i) = Quad(force);
    }
}
