//! Each real kernel's seeded inputs, and its result as the host works it out, mostly in `f64`.
//!
//! A row, a tile or a loop has the length that it has in practice. Only the number of blocks is
//! small at scale 1.

pub mod algebra;
pub mod inference;
pub mod primitives;
pub mod signals;
pub mod simulation;

use crate::case::noise;

/// The seeds of the data.
const A: u64 = 0;
const B: u64 = 1;
const C: u64 = 2;

/// The `f32` that a kernel is given, for the reference.
fn wide(seed: u64, index: usize) -> f64 {
    noise(seed, index).into()
}

fn sum(len: usize, term: impl Fn(usize) -> f64) -> f64 {
    (0..len).map(term).sum()
}
