//! The plain `transpose` with 32-bit indices and no bounds checks.
#![no_std]
use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

/// # Safety
///
/// Blocks are 32 x 8, and the grid covers the matrix exactly, which has under 2³² elements.
#[kernel]
pub unsafe fn transpose(x: *const f32, y: *mut f32, width: u32, height: u32) {
    let tile = shared!([f32; 32 * 33]).as_ptr().cast::<f32>();
    let (tx, ty) = (thread_idx().x, thread_idx().y);
    let (bx, by) = (block_idx().x * 32, block_idx().y * 32);
    // SAFETY: The caller keeps every index in bounds. Each thread writes its own elements, and the
    // barrier parts the tile's writes from its reads.
    unsafe {
        let (from, to) = ((by + ty) * width + bx + tx, tile.add((ty * 33 + tx) as usize));
        for j in 0..4 {
            *to.add(j as usize * 8 * 33) = *x.add((from + j * 8 * width) as usize);
        }
        barrier();
        let (from, to) = (tile.add((tx * 33 + ty) as usize), (bx + ty) * height + by + tx);
        for j in 0..4 {
            *y.add((to + j * 8 * height) as usize) = *from.add(j as usize * 8);
        }
    }
}
