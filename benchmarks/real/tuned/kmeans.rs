//! The plain `kmeans` with 32-bit indices, and `<` in place of `total_cmp`.
#![no_std]
mod support;

use passmode_device::kernel;

use self::support::{F4, at, at_mut, global_x, repeat};

/// # Safety
/// There is a label for each point.
#[kernel]
pub unsafe fn kmeans(points: &[[F4; 4]], centres: &[[F4; 4]], labels: &mut [u32]) {
    let (i, mut least, mut nearest) = (global_x(), f32::INFINITY, 0);
    if i >= points.len() as u32 {
        return;
    }
    // SAFETY: Both indices are in bounds, and `i` is this thread's alone.
    unsafe {
        let (point, mut next) = (*at(points, i), centres.as_ptr());
        repeat(centres.len() as u32, |c| {
            let (centre, mut distance) = (*next, -0.0);
            next = next.add(1);
            for d in 0..16 {
                let difference = point[d / 4].0[d % 4] - centre[d / 4].0[d % 4];
                distance += difference * difference;
            }
            if distance < least {
                (least, nearest) = (distance, c);
            }
        });
        *at_mut(labels, i) = nearest;
    }
}
