//! Kernels for the hardware's own operations, which `hardware.rs` runs.

#![no_std]
#![deny(warnings)]

use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicI32, AtomicU64};

use passmode_device::matrix::{Chunk, Left, Right, Sums, Word};
use passmode_device::warp::Lanes;
use passmode_device::*;

const THREADS: usize = 64;

#[kernel(max_threads = THREADS, min_blocks = 2)]
pub fn lanes(values: &[i32], mut out: Output<[i32; 12]>) {
    let (i, out) = out.element().unwrap();
    let (value, cells) = (values[i], shared!([i32; THREADS]));
    // SAFETY: Each thread writes its own cell, and reads one of its warp after they have met.
    let first = unsafe {
        cells.at(i).write(value);
        warp::sync();
        cells.at(i - warp::lane() as usize).read()
    };
    let (odd, mut among_odd) = (Lanes::voting(value & 1 == 1), [0; 2]);
    if value & 1 == 1 {
        odd.sync();
        among_odd = [odd.reduce_add(value), odd.shuffle(value, odd.first().unwrap())];
    }
    let bytes = value.to_le_bytes();
    *out = [
        first,
        among_odd[0],
        among_odd[1],
        (warp::match_any(value as u32 & 7) & Lanes::below()).to_bits() as i32,
        warp::reduce_add(value),
        warp::reduce_min(value),
        warp::reduce_max(value as u32) as i32,
        warp::reduce_and(value),
        warp::reduce_or(value),
        warp::reduce_xor(value),
        dp4a(bytes.map(|it| it as i8), [1, -2, 3, -128], 5),
        dp4a_unsigned(bytes, [1, 2, 3, 255], 5) as i32,
    ];
}

#[kernel]
pub fn scoped(of_block: &[AtomicI32], total: &[AtomicU64]) {
    // SAFETY: Each block has its own element.
    let own = unsafe { Scoped::new(&of_block[block_idx().x as usize], Scope::Block) };
    own.fetch_min(-(thread_idx().x as i32));
    fence(Scope::Block, SeqCst);
    // SAFETY: Only this launch uses it.
    let total = unsafe { Scoped::new(&total[0], Scope::Device) };
    total.fetch_add(2);
    let mut old = total.load();
    while let Err(found) = total.compare_exchange(old, old + 1) {
        old = found;
    }
    fence(Scope::Device, SeqCst);
}

macro_rules! halves {
    ($name:ident, $pair:ident) => {
        #[kernel]
        pub fn $name(input: &[[u32; 3]], mut out: Output<[u32; 7]>) {
            let (i, out) = out.element().unwrap();
            let [a, b, c] = input[i].map($pair::from_bits);
            let rounded = $pair::from_f32([f32::from_bits(input[i][0]), b.to_f32()[0] * 1.37]);
            *out = [a + b, a - b, a * b, a.mul_add(b, c), a.min(b), a.max(b), rounded]
                .map($pair::to_bits);
        }
    };
}

halves!(half, F16x2);
halves!(brain, Bf16x2);

/// `input` has the left factor's 16 rows, and then the right one's 8 columns.
fn staged<W: Word>(input: &[[i8; 16]], word: fn([i8; 4]) -> W) -> impl Fn(usize, usize) -> W {
    move |line, index| word(input[2 * line + index / 4].as_chunks().0[index % 4])
}

fn write<S: Copy>(sums: Sums<S>, out: &mut [[S; 8]]) {
    for (row, column, [first, second]) in sums.pairs() {
        (out[row][column], out[row][column + 1]) = (first, second);
    }
}

#[kernel]
pub fn integer_product(input: &[[i8; 16]], out: &mut [[i32; 8]]) {
    let word = staged(input, |it| it);
    let mut sums = Sums::from_fn(|row, column| (8 * row + column) as i32);
    sums.add_product(Left::from_fn(&word), Right::from_fn(|column, at| word(16 + column, at)));
    write(sums, out);
}

macro_rules! float_product {
    ($name:ident, $pair:ident) => {
        /// Adds the product twice. `input` has the left factor's 16 rows, the right one's 8
        /// columns, and then its 16 rows.
        #[kernel]
        pub fn $name(input: &[Chunk<$pair>], out: &mut [[f32; 8]]) {
            let (tile, lane) = (shared!([Chunk<$pair>; 64]), thread_idx().x as usize);
            for i in [lane, lane + 32] {
                // SAFETY: Each thread has its own chunks until the barrier.
                unsafe { async_copy::start(tile.at(i), &input[i]) };
                async_copy::commit();
            }
            async_copy::wait::<0>();
            barrier();
            let mut sums = Sums::default();
            // SAFETY: The tile was written before the barrier.
            unsafe {
                let left = Left::load(|row, half| tile.at(2 * row + half));
                sums.add_product(left, Right::load(|column, half| tile.at(32 + 2 * column + half)));
                sums.add_product(left, Right::load_by_rows(|row| tile.at(48 + row)));
            }
            write(sums, out);
        }
    };
}

float_product!(half_product, F16x2);
float_product!(brain_product, Bf16x2);
