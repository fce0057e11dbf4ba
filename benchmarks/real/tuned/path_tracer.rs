//! The plain `path_tracer` with `sin_cos_pi`, `rsqrt` and 32-bit indices.
#![no_std]
mod support;

use glam::{Vec3, vec3};
use passmode_device::{Float, Output2d, kernel};

use self::support::{F4, Quad, repeat};

#[inline(always)]
fn unit(v: Vec3) -> Vec3 {
    v * v.length_squared().rsqrt()
}

#[inline(always)]
fn trace(spheres: &[F4], x: u32, y: u32, width: u32) -> f32 {
    let mut state = y * width + x;
    let mut random = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        (state >> 8) as f32 * (2.0 / 16_777_216.0)
    };
    let (mut from, mut weight, step) = (Vec3::ZERO, 1.0, 2.0 / width as f32);
    let mut direction = unit(vec3(x as f32 * step - 1.0, y as f32 * step - 1.0, -1.0));
    for _ in 0..8 {
        let (mut nearest, mut hit, mut next) = (f32::INFINITY, Vec3::ZERO, spheres.as_ptr());
        repeat(spheres.len() as u32, |_| {
            // SAFETY: There is a sphere for each trip.
            let Quad([x, y, z, radius]) = unsafe { *next };
            next = next.wrapping_add(1);
            let way = vec3(x, y, z) - from;
            let ahead = way.dot(direction);
            let inside = ahead * ahead - way.length_squared() + radius * radius;
            if inside > 0.0 {
                let distance = ahead - inside.sqrt();
                if distance > 1e-3 && distance < nearest {
                    (nearest, hit) = (distance, vec3(x, y, z));
                }
            }
        });
        if nearest == f32::INFINITY {
            return weight * (0.5 + 0.5 * direction.y);
        }
        from += direction * nearest;
        let (z, (sin, cos)) = (random() - 1.0, random().sin_cos_pi());
        let radius = (1.0 - z * z).sqrt();
        direction = unit(unit(from - hit) + vec3(radius * cos, radius * sin, z));
        weight *= 0.7;
    }
    0.0
}

#[kernel]
pub fn path_tracer(spheres: &[F4], mut image: Output2d<f32>) {
    let width = image.width() as u32;
    if let Some((x, y, pixel)) = image.element() {
        *pixel = trace(spheres, x as u32, y as u32, width);
    }
}
