//! The forces of molecular dynamics, with `glam`. Row `k` of `neighbours` has every atom's `k`th.
#![no_std]
use glam::Vec3;
use passmode_device::{Output, kernel};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Padded(pub Vec3, pub f32);

#[kernel]
pub fn lennard_jones(
    positions: &[Padded],
    neighbours: &[u32],
    mut forces: Output<Padded>,
    cutoff_squared: f32,
) {
    let Some((i, out)) = forces.element() else { return };
    let (own, mut force) = (positions[i].0, Vec3::ZERO);
    for row in neighbours.chunks_exact(positions.len()) {
        let offset = own - positions[row[i] as usize].0;
        let squared = offset.length_squared();
        if squared < cutoff_squared {
            let inverse = squared.recip();
            let sixth = inverse * inverse * inverse;
            force += offset * (inverse * sixth * (48.0 * sixth - 24.0));
        }
    }
    *out = Padded(force, 0.0);
}
