//! Close to what each guard looks for, but right without it.

#![no_std]
#![feature(f16)]

use passmode_device::{barrier, kernel, shared, thread_idx};

#[kernel]
pub fn signs_in_arithmetic(x: f32, y: f32, z: f64, out: &mut (f32, f32, f64, bool, u32)) {
    let chosen = if x > 1.0 { -y } else { x.abs() };
    *out = (x.abs() * y, chosen + y, (-z).max(0.5), y.abs() < x, (-x) as u32);
}

#[kernel]
pub fn signs_in_a_loop(values: &[f32], halves: &[u16], out: &mut (f32, u16)) {
    let greatest = values.iter().fold(1.0, |greatest, it| if it.abs() > greatest { it.abs() } else { greatest });
    let half = f16::from_bits(halves[0]);
    *out = (greatest * 2.0, (half.abs() * half).to_bits());
}

#[kernel]
pub fn rectified(x: f32, out: &mut (f32, f32)) {
    *out = (if x > 0.0 { x } else { 0.0 }, if x < 1.0 { x } else { 1.0 });
}

#[kernel]
pub fn shifts(x: u64, narrow: u32, wide: u64, other: u64, out: &mut [u64; 4]) {
    out[0] = x.unbounded_shl(narrow);
    out[1] = if wide & 127 < 64 { x >> (wide & 127) } else { 0 };
    out[2] = if other < 64 { x } else { 5 };
    out[3] = i64::from((narrow as i32 % 1000) << 4) as u64;
}

#[kernel]
pub fn indices(row: u32, signed: i32, numbers: &[u32], out: &mut u32) {
    let row = row as usize;
    *out = numbers[row] + numbers[row + 1] + numbers[signed as usize];
}

#[kernel]
pub fn shared_memory(numbers: &[u32; 64], count: usize, out: &mut [u32; 64]) {
    let (tile, index) = (shared!([u32; 64]), thread_idx().x as usize);
    // SAFETY: Each thread writes another element, and all read after the barrier.
    let tile = unsafe {
        tile.at(index).write(numbers[index]);
        barrier();
        tile.as_ref()
    };
    let scale = match count & 7 { 0 => 17, 1 => 300, 2 => 5, 3 => 7000, 4 => 41, _ => 9 };
    // SAFETY: The remainder is an index.
    let wrapped = unsafe { *tile.as_ptr().wrapping_add(count % 64) };
    out[index] = tile[..count].iter().sum::<u32>() * scale + wrapped;
}

#[kernel]
pub fn parameter(table: [u32; 32], count: usize, out: &mut u32) {
    *out = table[..count].iter().sum::<u32>() + table[count];
}

#[kernel]
pub fn conversion(count: usize, out: &mut f32) {
    *out /= count as f32;
}
