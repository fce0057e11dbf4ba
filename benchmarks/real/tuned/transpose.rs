//! The plain `transpose`, walking with pointers.
#![no_std]
mod support;

use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

use self::support::{at, at_mut};

/// # Safety
/// Blocks are 32 x 8, and their tiles cover the matrix exactly.
#[kernel]
pub unsafe fn transpose(x: &[f32], y: &mut [f32], width: u32, height: u32) {
    let tile = shared!([f32; 32 * 33]).as_ptr().cast::<f32>();
    let (tx, ty) = (thread_idx().x, thread_idx().y);
    let (bx, by) = (block_idx().x * 32, block_idx().y * 32);
    // SAFETY: The caller keeps every index in bounds. Each thread writes its own elements, and the
    // barrier parts the tile's writes from its reads.
    unsafe {
        let (from, to) = (at(x, (by + ty) * width + bx + tx), tile.add((ty * 33 + tx) as usize));
        for j in 0..4 {
            *to.add(j * 8 * 33) = *from.add(j * 8 * width as usize);
        }
        barrier();
        let from = tile.add((tx * 33 + ty) as usize);
        let to = at_mut(y, (bx + ty) * height + by + tx);
        for j in 0..4 {
            *to.add(j * 8 * height as usize) = *from.add(j * 8);
        }
    }
}
