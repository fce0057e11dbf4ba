//! The plain `sha256` on whole words, with a 32-bit index and a schedule of 16 words.
#![no_std]
mod support;

use core::array;

use passmode_device::kernel;

use self::support::{Quad, at, at_mut, global_x};

/// The first 32 bits after the point, in a root of each of the first primes.
const fn roots<const N: usize>(degree: u32) -> [u32; N] {
    let (mut words, mut found, mut number) = ([0; N], 0, 2_u128);
    while found < N {
        let mut divisor = 2;
        while number % divisor != 0 {
            divisor += 1;
        }
        if divisor == number {
            let (mut root, mut bit) = (0_u128, 1 << 36);
            while bit > 0 {
                root += if (root + bit).pow(degree) <= number << (32 * degree) { bit } else { 0 };
                bit /= 2;
            }
            (words[found], found) = (root as u32, found + 1);
        }
        number += 1;
    }
    words
}

const INITIAL: [u32; 8] = roots(2);
const ROUND_CONSTANTS: [u32; 64] = roots(3);

#[inline(always)]
fn compress(state: [u32; 8], mut w: [u32; 16]) -> [u32; 8] {
    let mix = |x: u32, a, b| x.rotate_right(a) ^ x.rotate_right(b);
    let total = |terms: &[u32]| terms.iter().fold(0, |sum: u32, term| sum.wrapping_add(*term));
    let mut s = state;
    for i in 0..64 {
        if i >= 16 {
            let (x, y) = (w[(i - 15) % 16], w[(i - 2) % 16]);
            let (s0, s1) = (mix(x, 7, 18) ^ (x >> 3), mix(y, 17, 19) ^ (y >> 10));
            w[i % 16] = total(&[w[i % 16], s0, w[(i - 7) % 16], s1]);
        }
        let [a, b, c, d, e, f, g, h] = s;
        let (s0, s1) = (mix(a, 2, 13) ^ a.rotate_right(22), mix(e, 6, 11) ^ e.rotate_right(25));
        let t = total(&[h, s1, g ^ (e & (f ^ g)), ROUND_CONSTANTS[i], w[i % 16]]);
        s = [total(&[t, s0, (a & b) | (c & (a | b))]), a, b, c, d.wrapping_add(t), e, f, g];
    }
    array::from_fn(|i| state[i].wrapping_add(s[i]))
}

/// # Safety
/// There is a digest for each message.
#[kernel]
pub unsafe fn sha256(messages: &[[Quad<u32>; 4]], digests: &mut [[Quad<u32>; 2]]) {
    let i = global_x();
    if i >= messages.len() as u32 {
        return;
    }
    // SAFETY: The index is in bounds.
    let message = unsafe { *at(messages, i) };
    let state = compress(INITIAL, array::from_fn(|k| u32::from_be(message[k / 4].0[k % 4])));
    let state = compress(state, [1 << 31, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 512]);
    let digest = array::from_fn(|half| Quad(array::from_fn(|k| state[4 * half + k].to_be())));
    // SAFETY: It is also this thread's alone.
    unsafe { *at_mut(digests, i) = digest };
}
