//! The plain `flash` with 32-bit indices, reading shared memory four floats at a time.
#![no_std]
mod support;

use core::array;

use passmode_device::{Float, barrier, block_idx, kernel, shared, thread_idx};

use self::support::{F4, Quad, at, at_mut, repeat};

const QUADS: usize = 16;
const KEYS: usize = 16;
type Row = [F4; QUADS];

/// # Safety
/// Blocks have 128 threads and cover `q` and `out` exactly. `k` and `v` have a multiple of 16 rows.
#[kernel]
pub unsafe fn flash(q: &[Row], k: &[F4], v: &[F4], out: &mut [Row], scale: f32) {
    let sk = shared!([Row; KEYS]).as_ptr().cast::<F4>();
    let sv = shared!([Row; KEYS]).as_ptr().cast::<F4>();
    let (t, tiles) = (thread_idx().x, k.len() as u32 / 256);
    let (row, mut k, mut v) = (block_idx().x * 128 + t, at(k, t), at(v, t));
    let (mut o, mut max, mut sum) = ([[0.0_f32; 4]; QUADS], f32::NEG_INFINITY, 0.0);
    // SAFETY: The caller keeps every index in bounds. Each thread writes its own elements, and
    // barriers part the tiles' writes from their reads.
    unsafe {
        let q = *at(q, row);
        repeat(tiles, |_| {
            for half in [0, 128] {
                *sk.add(t as usize + half) = *k.add(half);
                *sv.add(t as usize + half) = *v.add(half);
            }
            (k, v) = (k.wrapping_add(256), v.wrapping_add(256));
            barrier();
            let (mut scores, old_max) = ([0.0; KEYS], max);
            for j in 0..KEYS {
                for d in 0..QUADS {
                    let Quad(key) = *sk.add(j * QUADS + d);
                    for i in 0..4 {
                        scores[j] += q[d].0[i] * key[i];
                    }
                }
                scores[j] *= scale;
                max = max.max(scores[j]);
            }
            let fix = (old_max - max).exp();
            sum *= fix;
            for o in o.as_flattened_mut() {
                *o *= fix;
            }
            for j in 0..KEYS {
                let weight = (scores[j] - max).exp();
                sum += weight;
                for d in 0..QUADS {
                    let Quad(value) = *sv.add(j * QUADS + d);
                    for i in 0..4 {
                        o[d][i] = weight.mul_add(value[i], o[d][i]);
                    }
                }
            }
            barrier();
        });
        let inverse = 1.0 / sum;
        *at_mut(out, row) = array::from_fn(|d| Quad(o[d].map(|o| o * inverse)));
    }
}
