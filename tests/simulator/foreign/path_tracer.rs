//! A kernel whose lanes part at every bounce, against the same paths in `f64`.

use std::array;
use std::f64::consts::PI;

use super::Gpu;

type Vector = [f64; 3];

const SIDE: usize = 40;
/// Centres and radii.
const SPHERES: [[f32; 4]; 3] =
    [[0.0, 0.0, -2.0, 0.7], [1.2, 0.3, -2.2, 0.5], [0.0, -8.75, -2.0, 8.0]];

/// `a + b * scale`
fn along(a: Vector, b: Vector, scale: f64) -> Vector {
    array::from_fn(|axis| a[axis] + b[axis] * scale)
}

fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn unit(a: Vector) -> Vector {
    a.map(|it| it / dot(a, a).sqrt())
}

fn brightness(pixel: usize) -> f64 {
    let mut state = pixel as u32;
    let mut random = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        f64::from(state >> 8) / f64::from(1 << 24)
    };
    let [x, y] = [pixel % SIDE, pixel / SIDE].map(|it| 2.0 * it as f64 / SIDE as f64 - 1.0);
    let (mut from, mut direction) = ([0.0; 3], unit([x, y, -1.0]));
    for bounce in 0..8 {
        let (mut nearest, mut hit) = (f64::INFINITY, None);
        for [x, y, z, radius] in SPHERES.map(|sphere| sphere.map(f64::from)) {
            let way = along([x, y, z], from, -1.0);
            let ahead = dot(way, direction);
            let distance = ahead - (ahead * ahead - dot(way, way) + radius * radius).sqrt();
            if distance > 1e-3 && distance < nearest {
                (nearest, hit) = (distance, Some([x, y, z]));
            }
        }
        let Some(centre) = hit else { return 0.7_f64.powi(bounce) * (0.5 + 0.5 * direction[1]) };
        from = along(from, direction, nearest);
        let z = 2.0 * random() - 1.0;
        let ((sin, cos), r) = ((2.0 * PI * random()).sin_cos(), (1.0 - z * z).sqrt());
        direction = unit(along(unit(along(from, centre, -1.0)), [r * cos, r * sin, z], 1.0));
    }
    0.0
}

#[test]
fn nearly_every_path_is_the_same() {
    let Some(mut gpu) = Gpu::with("path_tracer") else { return };
    let (spheres, image) = (gpu.upload(SPHERES.as_flattened()), gpu.allocate::<f32>(SIDE * SIDE));
    let values = [spheres, SPHERES.len() as u64, image, SIDE as u64, SIDE as u64];
    assert!(gpu.launch("path_tracer", [3, 5], [16, 8], &values).divergent_branches > 0);
    let pixels = gpu.download::<f32>(image, SIDE * SIDE).into_iter().enumerate();
    let same = pixels.filter(|&(pixel, found)| (f64::from(found) - brightness(pixel)).abs() < 1e-3);
    // A path that grazes a sphere may go either way in `f32`.
    let same = same.count();
    assert!(same >= SIDE * SIDE * 99 / 100, "{same}");
}
