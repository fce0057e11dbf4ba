//! A bitonic sorting network in shared memory. Each block of 256 threads sorts 512 keys.
#![no_std]
use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

const KEYS: usize = 512;

#[kernel]
pub fn bitonic(keys: &[[u32; KEYS]], sorted: &mut [[u32; KEYS]]) {
    let tile = shared!([u32; KEYS]);
    let (t, block) = (thread_idx().x as usize, block_idx().x as usize);
    for i in [t, t + KEYS / 2] {
        // SAFETY: Each thread writes its own elements.
        unsafe { tile.at(i).write(keys[block][i]) };
    }
    barrier();
    for stage in 0..KEYS.ilog2() {
        let descending = t & (1 << stage) != 0;
        for step in (0..=stage).rev() {
            let stride = 1 << step;
            let low = 2 * t - t % stride;
            let (first, second) = (tile.at(low), tile.at(low + stride));
            // SAFETY: Between two barriers each thread has its own pair.
            unsafe {
                let (a, b) = (first.read(), second.read());
                if (a > b) != descending {
                    first.write(b);
                    second.write(a);
                }
            }
            barrier();
        }
    }
    for i in [t, t + KEYS / 2] {
        // SAFETY: Nothing is written after the last barrier.
        sorted[block][i] = unsafe { tile.at(i).read() };
    }
}
