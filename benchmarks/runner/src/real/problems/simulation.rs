//! Stencils, fluids, particles, finance and light.

use std::array;
use std::f64::consts::{SQRT_2, TAU};

use super::{A, B, C, noise, sum, wide};
use crate::real::problem::{Problem, Tolerance, UNTOUCHED};

type Vector = [f64; 3];

fn add_scaled(a: Vector, b: Vector, scale: f64) -> Vector {
    array::from_fn(|axis| a[axis] + b[axis] * scale)
}

fn dot(a: Vector, b: Vector) -> f64 {
    sum(3, |axis| a[axis] * b[axis])
}

fn normalize(a: Vector) -> Vector {
    a.map(|it| it / dot(a, a).sqrt())
}

pub fn heat(scale: usize) -> Problem {
    let (nx, ny, nz, rate) = (62, 7 * scale + 2, 34, 0.125_f32);
    Problem::new([(nx - 2_usize).div_ceil(32), (ny - 2).div_ceil(8)], [32, 8])
        .input(nx * ny * nz, |i| noise(A, i))
        .output::<f32>(nx * ny * nz, Tolerance::Absolute(1e-6), move |i| {
            let axes = [(1, nx), (nx, ny), (nx * ny, nz)];
            if axes.iter().any(|(stride, len)| [0, len - 1].contains(&(i / stride % len))) {
                return UNTOUCHED;
            }
            let around = sum(3, |axis| wide(A, i - axes[axis].0) + wide(A, i + axes[axis].0));
            wide(A, i) + f64::from(rate) * (around - 6.0 * wide(A, i))
        })
        .size(nx)
        .size(ny)
        .size(nz)
        .value(rate)
}

pub fn boltzmann(scale: usize) -> Problem {
    const VELOCITIES: [[isize; 2]; 9] =
        [[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
    let (width, height, omega) = (120, 8 * scale, 1.5_f32);
    let plane = width * height;
    let weight = |q: usize| 4.0 / 9.0 / f64::from(1 << (2 * q.div_ceil(4)));
    let old = move |i: usize| weight(i / plane) as f32 * (1.0 + 0.1 * noise(A, i));
    Problem::new([width.div_ceil(64), height / 4], [64, 4])
        .input(9 * plane, old)
        .output::<f32>(9 * plane, Tolerance::Absolute(1e-6), move |i| {
            let back = |at: usize, by, len: usize| (at + len).wrapping_sub_signed(by) % len;
            let f: [f64; 9] = array::from_fn(|q| {
                let [dx, dy] = VELOCITIES[q];
                let (x, y) = (back(i % width, dx, width), back(i / width, dy, height));
                old(q * plane + y * width + x).into()
            });
            let velocity = |q: usize| [VELOCITIES[q][0] as f64, VELOCITIES[q][1] as f64, 0.0];
            let density = sum(9, |q| f[q]);
            let u = array::from_fn(|axis| sum(9, |q| f[q] * velocity(q)[axis]) / density);
            let (q, along) = (i / plane, dot(velocity(i / plane), u));
            let shape = 1.0 + 3.0 * along + 4.5 * along * along - 1.5 * dot(u, u);
            f[q] + f64::from(omega) * (weight(q) * density * shape - f[q])
        })
        .size(width)
        .size(height)
        .value(omega)
}

/// The atoms are shaken out of a lattice of 8 by 8 by any length.
pub fn lennard_jones(scale: usize) -> Problem {
    const NEIGHBOURS: usize = 47;
    let (atoms, cutoff_squared) = (500 * scale, 6.25_f32);
    let coordinate = |i: usize| {
        let place = [i / 4 % 8, i / 32 % 8, i / 256, 0][i % 4];
        1.2 * place as f32 + 0.1 * noise(A, i)
    };
    let neighbour = move |k: usize, atom: usize| {
        // Of a box of 4 by 4 by 3 places, the atom's own is the 22nd.
        let place = k + usize::from(k >= 21);
        (atom + atoms + place % 4 + place / 4 % 4 * 8 + place / 16 * 64 - 73) % atoms
    };
    Problem::linear(atoms.div_ceil(128), 128)
        .input(4 * atoms, coordinate)
        .input(NEIGHBOURS * atoms, |i| neighbour(i / atoms, i % atoms) as u32)
        .output::<f32>(4 * atoms, Tolerance::Mostly(1e-3), move |i| {
            let position = |atom: usize| array::from_fn(|axis| coordinate(4 * atom + axis).into());
            sum(NEIGHBOURS, |k| {
                let offset = add_scaled(position(i / 4), position(neighbour(k, i / 4)), -1.0);
                let squared = dot(offset, offset);
                if i % 4 == 3 || squared >= cutoff_squared.into() {
                    return 0.0;
                }
                offset[i % 4] * (48.0 * squared.powi(-7) - 24.0 * squared.powi(-4))
            })
        })
        .value(cutoff_squared)
        .twin_size(atoms)
        .twin_size(NEIGHBOURS)
}

pub fn black_scholes(scale: usize) -> Problem {
    let (len, rate, volatility) = (1000 * scale, 0.02_f32, 0.3_f32);
    let option =
        |i| [20.0 + 10.0 * noise(A, i), 20.0 + 15.0 * noise(B, i), 3.0 + 2.75 * noise(C, i)];
    // A call has the sign 1, and a put -1.
    let price = move |i, sign: f64| {
        let [spot, strike, years] = option(i).map(f64::from);
        let (rate, spread) = (f64::from(rate), f64::from(volatility) * years.sqrt());
        let d1 = ((spot / strike).ln() + rate * years) / spread + spread / 2.0;
        let normal = |x: f64| libm::erfc(-sign * x / SQRT_2) / 2.0;
        sign * (spot * normal(d1) - strike * (-rate * years).exp() * normal(d1 - spread))
    };
    Problem::linear(len.div_ceil(256), 256)
        .input(len, |i| option(i)[0])
        .input(len, |i| option(i)[1])
        .input(len, |i| option(i)[2])
        .output::<f32>(len, Tolerance::Absolute(5e-5), move |i| price(i, 1.0))
        .output::<f32>(len, Tolerance::Absolute(5e-5), move |i| price(i, -1.0))
        .value(rate)
        .value(volatility)
        .twin_size(len)
}

const SPHERES: usize = 16;

/// A centre and a radius. The first is the ground.
fn sphere(index: usize) -> [f32; 4] {
    let random = |k| noise(A, 4 * index + k);
    match index {
        0 => [0.0, -9.0, -3.0, 8.0],
        _ => [2.5 * random(0), 0.5 + random(1), random(2) - 3.5, 0.5 + 0.2 * random(3)],
    }
}

pub fn path_tracer(scale: usize) -> Problem {
    let side = 30 * scale.isqrt();
    Problem::new([side.div_ceil(16), side.div_ceil(8)], [16, 8])
        .input(4 * SPHERES, |i| sphere(i / 4)[i % 4])
        .twin_size(SPHERES)
        .output::<f32>(side * side, Tolerance::Mostly(1e-3), move |pixel| trace(pixel, side))
        .in_rows_of(side)
        .twin_size(side)
        .twin_size(side)
}

fn trace(pixel: usize, side: usize) -> f64 {
    let mut state = pixel as u32;
    let mut random = || {
        state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        f64::from(state >> 8) / f64::from(1 << 24)
    };
    let on_screen = |at: usize| 2.0 * at as f64 / side as f64 - 1.0;
    let (mut from, mut weight) = ([0.0; 3], 1.0);
    let mut direction = normalize([on_screen(pixel % side), on_screen(pixel / side), -1.0]);
    for _ in 0..8 {
        let hits = (0..SPHERES).map(|index| {
            let [centre @ .., radius] = sphere(index).map(f64::from);
            let way = add_scaled(centre, from, -1.0);
            let ahead = dot(way, direction);
            // A miss gives a NaN.
            (ahead - (ahead * ahead - dot(way, way) + radius * radius).sqrt(), centre)
        });
        let nearest = hits.filter(|hit| hit.0 > 1e-3).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((distance, centre)) = nearest else { return weight * (0.5 + 0.5 * direction[1]) };
        from = add_scaled(from, direction, distance);
        let (z, angle) = (2.0 * random() - 1.0, TAU * random());
        let radius = (1.0 - z * z).sqrt();
        let scatter = [radius * angle.cos(), radius * angle.sin(), z];
        direction = normalize(add_scaled(normalize(add_scaled(from, centre, -1.0)), scatter, 1.0));
        weight *= 0.7;
    }
    0.0
}
