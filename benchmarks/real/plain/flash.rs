//! Attention forward in f32 with an online softmax. A thread owns a query, and 16 keys are
//! staged at a time.
#![no_std]
use passmode_device::{Float, Output, barrier, global_idx, kernel, shared, thread_idx};

pub const D: usize = 64;
const KEYS: usize = 16;

#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Row(pub [f32; D]);
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct F4(pub [f32; 4]);

/// Blocks have 128 threads; the number of keys is a multiple of 16.
#[kernel]
pub fn flash(q: &[Row], k: &[F4], v: &[F4], mut out: Output<Row>, scale: f32) {
    let (sk, sv) = (shared!([Row; KEYS]), shared!([Row; KEYS]));
    let t = thread_idx().x as usize % 128;
    let q = q[global_idx().x].0;
    let (mut o, mut max, mut sum) = ([0.0_f32; D], f32::NEG_INFINITY, 0.0_f32);
    for tile in 0..k.len() / 256 {
        for i in [t, t + 128] {
            // SAFETY: Each thread writes its own elements, between two barriers.
            unsafe {
                sk.as_ptr().cast::<F4>().add(i).write(k[tile * 256 + i]);
                sv.as_ptr().cast::<F4>().add(i).write(v[tile * 256 + i]);
            }
        }
        barrier();
        // SAFETY: The tiles were written before the barrier, and stay so until the next.
        let (sk, sv) = unsafe { (sk.as_ref(), sv.as_ref()) };
        let (mut s, mut new_max) = ([0.0_f32; KEYS], max);
        for j in 0..KEYS {
            for d in 0..D {
                s[j] = q[d].mul_add(sk[j].0[d], s[j]);
            }
            s[j] *= scale;
            new_max = new_max.max(s[j]);
        }
        let fix = (max - new_max).exp();
        (max, sum) = (new_max, sum * fix);
        for d in 0..D {
            o[d] *= fix;
        }
        for j in 0..KEYS {
            let p = (s[j] - max).exp();
            sum += p;
            for d in 0..D {
                o[d] = p.mul_add(sv[j].0[d], o[d]);
            }
        }
        barrier();
    }
    if let Some((_, out)) = out.element() {
        let r = 1.0 / sum;
        *out = Row(o.map(|o| o * r));
    }
}
