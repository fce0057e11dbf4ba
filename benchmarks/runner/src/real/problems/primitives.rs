//! Reductions, scans, sorting and hashing.

use std::array;
use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::{A, B, noise, sum, wide};
use crate::case::word;
use crate::real::problem::{Problem, Tolerance};

/// A thread has 16 groups of four floats, and in the last round some have none.
pub fn dot(scale: usize) -> Problem {
    let len = scale * 256 * 16 * 4 - 400;
    // Without the offset the terms would cancel, and a lost one would hide in the rounding.
    let b = |i| noise(A, i) + 0.5 * noise(B, i);
    Problem::linear(scale, 256)
        .input(len, |i| noise(A, i))
        .input(len, b)
        .total(Tolerance::Relative(2e-5), sum(len, |i| wide(A, i) * f64::from(b(i))))
        .twin_size(len / 4)
}

pub fn scan(scale: usize) -> Problem {
    let (tiles, item) = (6 * scale, |i| word(A, i) % 100);
    let mut sums: Vec<_> = (0..tiles * 1024).map(item).collect();
    for i in 1..sums.len() {
        sums[i] += sums[i - 1];
    }
    Problem::linear(tiles, 256)
        .input(sums.len(), item)
        .exact_output(sums)
        .scratch(size_of::<u32>())
        .scratch(tiles * size_of::<u64>())
}

pub fn radix(scale: usize) -> Problem {
    const SHIFT: u32 = 8;
    let (blocks, digit) = (8 * scale, |key: u32| (key >> SHIFT & 255) as usize);
    let mut keys: Vec<_> = (0..blocks * 256).map(|i| word(A, i)).collect();
    let mut offsets = vec![0_u32; blocks * 256];
    for (i, &key) in keys.iter().enumerate() {
        offsets[i / 256 * 256 + digit(key)] += 1;
    }
    let mut next = 0;
    for digit in 0..256 {
        for block in 0..blocks {
            next += std::mem::replace(&mut offsets[block * 256 + digit], next);
        }
    }
    keys.sort_by_key(|key| digit(*key));
    Problem::linear(blocks, 256)
        .input(keys.len(), |i| word(A, i))
        .input(offsets.len(), |i| offsets[i])
        .exact_output(keys)
        .value(SHIFT)
}

pub fn bitonic(scale: usize) -> Problem {
    let blocks = 2 * scale;
    let mut keys: Vec<_> = (0..blocks * 512).map(|i| word(A, i)).collect();
    for tile in keys.chunks_mut(512) {
        tile.sort_unstable();
    }
    Problem::linear(blocks, 256).input(keys.len(), |i| word(A, i)).exact_output(keys)
}

/// The table is half full, and has half of the keys that are asked for.
pub fn hash_probe(scale: usize) -> Problem {
    const MISSING: u32 = 0;
    let (slots, len) = ((2048 * scale).next_power_of_two(), 2000 * scale);
    let key = |i| word(A, i) | 1;
    let (mut table, mut map) = (vec![[0, MISSING]; slots], HashMap::new());
    for i in 0..slots / 2 {
        let mut hash = key(i);
        for (shift, factor) in [(16, 0x85eb_ca6b), (13, 0xc2b2_ae35), (16, 1)] {
            hash = (hash ^ (hash >> shift)).wrapping_mul(factor);
        }
        let mut position = hash as usize % slots;
        while ![0, key(i)].contains(&table[position][0]) {
            position = (position + 1) % slots;
        }
        table[position] = [key(i), i as u32 + 1];
        map.insert(key(i), i as u32 + 1);
    }
    let asked = |i| key(word(B, i) as usize % slots);
    Problem::linear(len.div_ceil(256), 256)
        .input(2 * slots, |i| table[i / 2][i % 2])
        .input(len, asked)
        .exact_output((0..len).map(|i| *map.get(&asked(i)).unwrap_or(&MISSING)).collect())
        .twin_size(slots - 1)
        .twin_size(len)
}

pub fn sha256(scale: usize) -> Problem {
    let (len, byte) = (120 * scale, |i| word(A, i) as u8);
    Problem::linear(len.div_ceil(128), 128)
        .input(64 * len, byte)
        .output::<u8>(32 * len, Tolerance::Exact, move |i| {
            let message: [u8; 64] = array::from_fn(|k| byte(i / 32 * 64 + k));
            Sha256::digest(message)[i % 32].into()
        })
        .twin_size(len)
}
