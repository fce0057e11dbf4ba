#![no_std]

use passmode_device::{global_idx, kernel};

#[kernel]
pub fn row(x: &[u32], y: &mut [u32], width: u32) {
    let i = global_idx().x;
    y[i] = (0..8).map(|k| x[i + k * width as usize]).sum();
}

#[kernel]
pub fn column(x: &[u32], y: &mut [u32], width: u32, height: u32) {
    let (i, mut sum) = (global_idx().x, 0);
    for row in 0..height as usize {
        sum += x[row * width as usize + i] * x[row * width as usize + i + 1];
    }
    y[i] = sum;
}

#[kernel]
pub fn last_index(x: &[u32], y: &mut [u32], i: usize) {
    assert!(i <= x.len() - 1);
    y[0] = x[i];
}

#[kernel]
pub fn up_to_last(x: &[u32], y: &mut [u32], n: u32) {
    let (mut i, mut sum) = (0, 0);
    while i <= n as usize - 1 {
        sum ^= x[i];
        i += 2;
    }
    y[0] = sum;
}

#[kernel]
pub fn huge_bound(x: &[u32], y: &mut [u32], i: u32, n: usize) {
    assert!(n < isize::MAX as usize);
    y[0] = x[i as usize + 2];
}

/// The first loop never runs, so the subslice's check is only on one of the ways to the second.
#[kernel]
pub fn guard_stays_behind(x: &[u32], y: &mut [u32], start: u32, more: u32) {
    let (t, mut sum) = (global_idx().x + 9, 0);
    for i in (0..more as usize + 6).step_by(t + 1) {
        let mut next = t;
        while next < more as usize + 6 {
            next += 2;
            sum += x[start as usize..][i * 2 + (t | 8)];
        }
        for k in 0..5 {
            sum += x[start as usize..][k * more as usize];
        }
    }
    y[0] = sum;
}
