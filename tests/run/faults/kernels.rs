//! Each kernel reads one word of `input` for each operand, and each thread writes one word.

#![no_std]
#![feature(c_variadic)]

use passmode_device::{Output, barrier, kernel, shared, thread_idx};

fn write(mut output: Output<u64>, value: u64) {
    if let Some((_, element)) = output.element() {
        *element = value;
    }
}

#[kernel]
pub fn guarded_shift_left(input: &[u64], output: Output<u64>) {
    let (x, n) = (input[0], input[1]);
    write(output, if n < 64 { x << n } else { 0 });
}

#[kernel]
pub fn guarded_shift_right(input: &[u64], output: Output<u64>) {
    let (x, n) = (input[0], input[1]);
    write(output, if n < 64 { x >> n } else { 0 });
}

#[kernel]
pub fn sign_bit_shift_widened(input: &[u64], output: Output<u64>) {
    let x = input[0] as i32;
    if (-1..=0).contains(&x) {
        write(output, i64::from(x << 31) as u64);
    }
}

#[kernel]
pub fn nan_negated(input: &[u64], output: Output<u64>) {
    write(output, (-f64::from_bits(input[0])).to_bits());
}

#[kernel]
pub fn nan_absolute(input: &[u64], output: Output<u64>) {
    write(output, f64::from_bits(input[0]).abs().to_bits());
}

#[kernel]
pub fn minimum_of_a_negated_zero(input: &[u64], output: Output<u64>) {
    let (a, b) = (f64::from_bits(input[0]), f64::from_bits(input[1]));
    write(output, a.min(if b <= 0.0 { b } else { -b }).to_bits());
}

#[kernel]
pub fn widened_choice_of_a_zero(input: &[u64], output: Output<u64>) {
    let x = f64::from(f32::from_bits(input[0] as u32));
    write(output, if x < 0.0 { 0.0 } else { x }.to_bits());
}

/// Odd threads look for the least element of the tile that is above their index.
#[kernel]
pub fn none_in_shared_memory(input: &[u64], output: Output<u64>) {
    let (tile, index) = (shared!([u64; 32]), thread_idx().x as u64);
    // SAFETY: each of the 32 threads writes its own element, and the barrier precedes all reads.
    let tile = unsafe {
        tile.at(index as usize).write(index);
        barrier();
        tile.as_ref()
    };
    let mut best = None;
    for x in &tile[..input[0] as usize] {
        if *x > index && best.is_none_or(|best| x < best) {
            best = Some(x);
        }
    }
    let pick = if index & 1 == 1 { best } else { input.get(1) };
    write(output, pick.copied().unwrap_or(7));
}

#[kernel]
pub fn variadic_arguments(input: &[u64], output: Output<u64>) {
    #[inline(never)]
    unsafe extern "C" fn difference(mut arguments: ...) -> u64 {
        // SAFETY: the caller passes these two.
        unsafe { arguments.next_arg::<u64>() - u64::from(arguments.next_arg::<u32>()) }
    }
    // SAFETY: it takes these two.
    write(output, unsafe { difference(input[0], input[1] as u32) });
}

#[repr(C)]
pub struct Fields {
    first: u64,
    second: u64,
    rest: [u64; 16],
}

/// Writes a field of a parameter through a raw pointer to another, without making a reference.
#[kernel]
pub fn sibling_field(input: &[u64], output: Output<u64>, mut fields: Fields) {
    // SAFETY: the test passes an index within `fields`.
    unsafe { *(&raw mut fields.first).add(input[0] as usize) = 9 };
    write(output, fields.second);
}
