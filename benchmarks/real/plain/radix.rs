//! The scatter of one stable 8-bit radix pass. `offsets[block][digit]` is where the block's keys go.
#![no_std]
use passmode_device::{barrier, block_idx, global_idx, kernel, shared, thread_idx, warp};

#[kernel]
pub fn radix(keys: &[u32], offsets: &[[u32; 256]], out: &mut [u32], shift: u32) {
    let counts = shared!([[u32; 256]; 8]);
    let t = thread_idx().x as usize % 256;
    for w in 0..8 {
        // SAFETY: Each thread clears its own column.
        unsafe { counts.at(w).at(t).write(0) };
    }
    barrier();
    let key = keys[global_idx().x];
    let digit = (key >> shift & 255) as usize;
    let mut peers = u64::MAX >> (64 - warp::size());
    for bit in 0..8 {
        let set = digit >> bit & 1 == 1;
        let votes = warp::ballot(set);
        peers &= if set { votes } else { !votes };
    }
    let rank = (peers & ((1 << warp::lane()) - 1)).count_ones();
    if rank == 0 {
        // SAFETY: One lane writes for each warp and digit, between two barriers.
        unsafe { counts.at(t / 32).at(digit).write(peers.count_ones()) };
    }
    barrier();
    let mut at = offsets[block_idx().x as usize][t];
    for w in 0..8 {
        let cell = counts.at(w).at(t);
        // SAFETY: Between these two barriers each thread has its own column.
        let count = unsafe { cell.read() };
        // SAFETY: As above.
        unsafe { cell.write(at) };
        at += count;
    }
    barrier();
    // SAFETY: All counts were written before the barrier.
    out[(unsafe { counts.at(t / 32).at(digit).read() } + rank) as usize] = key;
}
