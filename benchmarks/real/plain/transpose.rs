//! 32 x 32 tiles through padded shared memory; blocks are 32 x 8 and sizes multiples of 32.
#![no_std]
use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

#[kernel]
pub fn transpose(x: &[f32], y: &mut [f32], width: u32, height: u32) {
    let tile = shared!([[f32; 33]; 32]);
    let (tx, ty) = (thread_idx().x as usize, thread_idx().y as usize);
    let (bx, by) = (block_idx().x as usize * 32, block_idx().y as usize * 32);
    for j in (0..32).step_by(8) {
        // SAFETY: Each thread writes its own elements.
        unsafe { tile.at(ty + j).at(tx).write(x[(by + ty + j) * width as usize + bx + tx]) };
    }
    barrier();
    for j in (0..32).step_by(8) {
        // SAFETY: The whole tile was written before the barrier.
        y[(bx + ty + j) * height as usize + by + tx] = unsafe { tile.at(tx).at(ty + j).read() };
    }
}
