//! Diffuse spheres under a sky, with `glam`.
#![no_std]
use glam::{Vec3, vec3};
use passmode_device::{Float, Output2d, kernel};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

fn random(state: &mut u32) -> f32 {
    *state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    (*state >> 8) as f32 * (1.0 / 16_777_216.0)
}

pub fn trace(spheres: &[Sphere], x: usize, y: usize, width: usize) -> f32 {
    let mut state = (y * width + x) as u32;
    let (mut from, mut weight, step) = (Vec3::ZERO, 1.0, 2.0 / width as f32);
    let mut dir = vec3(x as f32 * step - 1.0, y as f32 * step - 1.0, -1.0).normalize();
    for _ in 0..8 {
        let (mut nearest, mut centre) = (f32::INFINITY, Vec3::ZERO);
        for s in spheres {
            let oc = s.centre - from;
            let b = oc.dot(dir);
            let d = b * b - oc.dot(oc) + s.radius * s.radius;
            if d > 0.0 {
                let t = b - d.sqrt();
                if t > 1e-3 && t < nearest {
                    (nearest, centre) = (t, s.centre);
                }
            }
        }
        if nearest == f32::INFINITY {
            return weight * (0.5 + 0.5 * dir.y);
        }
        from += dir * nearest;
        let (z, angle) =
            (2.0 * random(&mut state) - 1.0, core::f32::consts::TAU * random(&mut state));
        let r = (1.0 - z * z).sqrt();
        dir = ((from - centre).normalize() + vec3(r * angle.cos(), r * angle.sin(), z)).normalize();
        weight *= 0.7;
    }
    0.0
}

#[kernel]
pub fn path_tracer(spheres: &[Sphere], mut image: Output2d<f32>) {
    let width = image.width();
    if let Some((x, y, pixel)) = image.element() {
        *pixel = trace(spheres, x, y, width);
    }
}
