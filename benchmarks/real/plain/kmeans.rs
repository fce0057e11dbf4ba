//! The assignment step of k-means: the nearest centre to each point, in 16 dimensions.
#![no_std]
use passmode_device::{Output, kernel};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Point(pub [f32; 16]);

fn squared_distance(a: &Point, b: &Point) -> f32 {
    a.0.iter().zip(&b.0).map(|(a, b)| (a - b) * (a - b)).sum()
}

#[kernel]
pub fn kmeans(points: &[Point], centres: &[Point], mut labels: Output<u32>) {
    if let Some((i, label)) = labels.element() {
        let point = points[i];
        let distances = centres.iter().map(|centre| squared_distance(&point, centre));
        let (nearest, _) = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
        *label = nearest as u32;
    }
}
