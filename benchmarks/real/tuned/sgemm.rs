//! The plain `sgemm`, walking with pointers.
#![no_std]
mod support;

use core::array;

use passmode_device::{barrier, block_idx, kernel, shared, thread_idx};

use self::support::{F4, Quad, at, at_mut};

/// # Safety
/// Blocks have 256 threads and their tiles cover `c` exactly, and `k` is a multiple of 8.
#[kernel]
pub unsafe fn sgemm(a: &[F4], b: &[F4], c: &mut [F4], n: u32, k: u32) {
    let sa = shared!([F4; 8 * 32]).as_ptr().cast::<F4>();
    let sb = shared!([F4; 8 * 32]).as_ptr().cast::<F4>();
    let (n4, k4, t) = (n / 4, k / 4, thread_idx().x);
    let (row0, col0, tx, ty) = (block_idx().y * 128, block_idx().x * 32, t % 16, t / 16);
    let (mut a, mut b) = (at(a, (row0 + t / 2) * k4 + t % 2), at(b, t / 32 * n4 + col0 + t % 32));
    let mut acc = [[0.0_f32; 8]; 8];
    // SAFETY: The caller keeps every index in bounds. Each thread writes its own elements, and
    // barriers part the tiles' writes from their reads.
    unsafe {
        let column = sa.cast::<f32>().add((t % 2 * 512 + t / 2) as usize);
        let (left, top) = (sa.add(ty as usize), sb.add(tx as usize));
        for _ in 0..k4 / 2 {
            let (va, vb) = (*a, *b);
            (a, b) = (a.wrapping_add(2), b.wrapping_add(8 * n4 as usize));
            for j in 0..4 {
                *column.add(128 * j) = va.0[j];
            }
            *sb.add(t as usize) = vb;
            barrier();
            for p in 0..8 {
                let ra = [*left.add(32 * p), *left.add(32 * p + 16)];
                let rb = [*top.add(32 * p), *top.add(32 * p + 16)];
                for i in 0..8 {
                    for j in 0..8 {
                        acc[i][j] += ra[i / 4].0[i % 4] * rb[j / 4].0[j % 4];
                    }
                }
            }
            barrier();
        }
        let corner = at_mut(c, (row0 + ty * 4) * n4 + col0 + tx);
        for i in 0..8 {
            let row = corner.add((i / 4 * 64 + i % 4) * n4 as usize);
            for h in 0..2 {
                *row.add(16 * h) = Quad(array::from_fn(|j| acc[i][4 * h + j]));
            }
        }
    }
}
