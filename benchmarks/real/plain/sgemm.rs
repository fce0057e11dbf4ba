//! C = A * B. A block of 256 threads makes 128 x 128, a thread 8 x 8. Sizes are multiples of the tiles.
#![no_std]
use passmode_device::{Float, barrier, block_idx, kernel, shared, thread_idx};

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct F4(pub [f32; 4]);

#[kernel]
pub fn sgemm(a: &[F4], b: &[F4], c: &mut [F4], n: u32, k: u32) {
    let (sa, sb) = (shared!([[F4; 32]; 8]), shared!([[F4; 32]; 8]));
    let (n4, k4, t) = (n as usize / 4, k as usize / 4, thread_idx().x as usize % 256);
    let (row0, col0) = (block_idx().y as usize * 128, block_idx().x as usize * 32);
    let (tx, ty) = (t % 16, t / 16);
    let mut acc = [[0.0_f32; 8]; 8];
    for step in 0..k4 / 2 {
        let va = a[(row0 + t / 2) * k4 + step * 2 + t % 2];
        let vb = b[(step * 8 + t / 32) * n4 + col0 + t % 32];
        // SAFETY: Each thread writes its own elements, between two barriers.
        unsafe {
            for j in 0..4 {
                sa.at(t % 2 * 4 + j).as_ptr().cast::<f32>().add(t / 2).write(va.0[j]);
            }
            sb.at(t / 32).at(t % 32).write(vb);
        }
        barrier();
        // SAFETY: The tiles were written before the barrier, and stay so until the next.
        let (sa, sb) = unsafe { (sa.as_ref(), sb.as_ref()) };
        for p in 0..8 {
            let (ra, rb) = ([sa[p][ty], sa[p][ty + 16]], [sb[p][tx], sb[p][tx + 16]]);
            for i in 0..8 {
                for j in 0..8 {
                    acc[i][j] = ra[i / 4].0[i % 4].mul_add(rb[j / 4].0[j % 4], acc[i][j]);
                }
            }
        }
        barrier();
    }
    for i in 0..8 {
        for h in 0..2 {
            let row = row0 + i / 4 * 64 + ty * 4 + i % 4;
            c[row * n4 + col0 + h * 16 + tx] = F4(core::array::from_fn(|j| acc[i][h * 4 + j]));
        }
    }
}
