//! Launch bounds and the hardware's own operations, against plain references.

use std::array::from_fn;
use std::path::PathBuf;
use std::sync::LazyLock;

use passmode_launch::{Arg, Device, Grid, args};
use passmode_tests::{fails, nvidia_tool, succeeds};

use crate::results::{Library, built, on_each_device, simulator};
use crate::{build, kernels};

const KERNELS: &str = "hardware";

on_each_device! {
    lanes_exchange_and_reduce,
    a_block_beyond_the_bounds_is_refused,
    scoped_atomics_lose_nothing,
    halves_round_once,
    products_are_those_of_loops,
}

fn scrambled(seed: usize) -> u32 {
    let x = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}

fn lanes_exchange_and_reduce(library: &Library) {
    // The second warp is incomplete.
    let values: [i32; 50] = from_fn(|i| (scrambled(i) & !0x100 | 0x200) as i32);
    let mut out = [[0_i32; 12]; 50];
    library.launch("lanes", Grid::linear(1, 50), args![&values, &mut out]);
    for (i, found) in out.into_iter().enumerate() {
        let (value, warp) = (values[i], values.chunks(32).nth(i / 32).unwrap());
        let all = |combine: fn(i32, i32) -> i32| warp.iter().copied().reduce(combine).unwrap();
        let odd: Vec<_> = warp.iter().copied().filter(|it| it & value & 1 == 1).collect();
        let [a, b, c, d] = value.to_le_bytes().map(i32::from);
        let signed = |byte: i32| i32::from(byte as i8);
        let expected = [
            warp[0],
            odd.iter().copied().fold(0, i32::wrapping_add),
            odd.first().copied().unwrap_or(0),
            (0..i % 32).map(|lane| i32::from(warp[lane] & 7 == value & 7) << lane).sum(),
            all(i32::wrapping_add),
            all(i32::min),
            all(|a, b| (a as u32).max(b as u32) as i32),
            all(|a, b| a & b),
            all(|a, b| a | b),
            all(|a, b| a ^ b),
            5 + signed(a) - 2 * signed(b) + 3 * signed(c) - 128 * signed(d),
            5 + a + 2 * b + 3 * c + 255 * d,
        ];
        assert_eq!(found, expected, "thread {i}");
    }
}

fn a_block_beyond_the_bounds_is_refused(library: &Library) {
    let (kernel, mut out) = (library.0.kernel("lanes").unwrap(), [[0_i32; 12]; 65]);
    let bounds = kernel.bounds().unwrap();
    assert_eq!((bounds.max_threads, bounds.min_blocks), (64, Some(2)));
    let refusal = kernel.prepare(Grid::linear(1, 65), args![&[0_i32; 65], &mut out]).unwrap_err();
    assert!(refusal.to_string().ends_with("is 65, and must be from 1 to 64"), "{refusal}");
    assert_eq!(library.0.kernel("scoped").unwrap().bounds(), None);
}

fn scoped_atomics_lose_nothing(library: &Library) {
    let (mut of_block, mut total) = ([0_i32; 3], [0_u64]);
    library.launch("scoped", Grid::linear(3, 40), args![&mut of_block, &mut total]);
    assert_eq!((of_block, total), ([-39; 3], [360]));
}

/// The magnitudes of a format in the order of their bits. Infinity has the next power of two.
fn magnitudes(fraction_bits: i32) -> Vec<f64> {
    let (one, bias) = (1 << fraction_bits, (1 << (14 - fraction_bits)) - 1);
    let value = |bits: i32| {
        let units = bits % one + if bits < one { 0 } else { one };
        f64::from(units) * 2_f64.powi((bits / one).max(1) - bias - fraction_bits)
    };
    (0..=(2 * bias + 1) * one).map(value).collect()
}

fn number(table: &[f64], bits: u16) -> f64 {
    let (index, sign) = (usize::from(bits & 0x7fff), if bits < 0x8000 { 1.0 } else { -1.0 });
    sign * if index + 1 == table.len() {
        f64::INFINITY
    } else {
        *table.get(index).unwrap_or(&f64::NAN)
    }
}

/// The bits nearest to the exact sum of `x` and `y`.
fn nearest(table: &[f64], x: f64, y: f64) -> u16 {
    let sum = x + y;
    let above = table.partition_point(|it| *it < sum.abs()).clamp(1, table.len() - 1);
    let middle = (table[above - 1] + table[above]) / 2.0;
    let (large, small) = if x.abs() > y.abs() { (x, y) } else { (y, x) };
    let past = ((large - middle.copysign(sum)) + small) * sum.signum();
    let index = if past > 0.0 || past == 0.0 && above % 2 == 0 { above } else { above - 1 };
    if sum.is_nan() { 0x7fff } else { index as u16 | u16::from(sum.is_sign_negative()) << 15 }
}

fn halves_round_once(library: &Library) {
    for (name, fraction_bits) in [("half", 10), ("brain", 7)] {
        let table = magnitudes(fraction_bits);
        let infinity = table.len() as u32 - 1;
        let edges = [0, 0x8000, 1, infinity - 1, infinity, infinity | 0x8000, 0x7fff, 0x3c01];
        let word = |i: usize, k: usize| scrambled(3 * i + k) << 16 | edges[i >> (3 * k) & 7];
        let input: Vec<[u32; 3]> = (0..4096).map(|i| from_fn(|k| word(i, k))).collect();
        let mut out = vec![[0_u32; 7]; input.len()];
        library.launch(name, Grid::linear(16, 256), args![&input, &mut out]);
        for (words, found) in input.iter().zip(out) {
            let low_b = number(&table, words[1] as u16) as f32;
            for (shift, single) in [(0, f32::from_bits(words[0])), (16, low_b * 1.37)] {
                let [a, b, c] = words.map(|it| number(&table, (it >> shift) as u16));
                let mut sorted: Vec<_> = [a, b].into_iter().filter(|it| !it.is_nan()).collect();
                sorted.sort_by(f64::total_cmp);
                let [min, max] = [sorted.first(), sorted.last()].map(|it| *it.unwrap_or(&a));
                let alone = [min, max, single.into()].map(|it| (it, -0.0));
                let sums = [(a, b), (a, -b), (a * b, -0.0), (a * b, c)].into_iter().chain(alone);
                for (which, (x, y)) in sums.enumerate() {
                    let found = (found[which] >> shift) as u16;
                    let found = if number(&table, found).is_nan() { 0x7fff } else { found };
                    assert_eq!(found, nearest(&table, x, y), "{name} {which} {words:x?}");
                }
            }
        }
    }
}

fn products_are_those_of_loops(library: &Library) {
    let lines: [[i8; 32]; 24] = from_fn(|line| from_fn(|k| scrambled(32 * line + k) as i8));
    let dot = |row: usize, column: usize, depth: usize| -> i32 {
        (0..depth).map(|k| i32::from(lines[row][k]) * i32::from(lines[16 + column][k])).sum()
    };
    let (input, mut out) = (lines.as_flattened().as_chunks::<16>().0, [[0_i32; 8]; 16]);
    library.launch("integer_product", Grid::linear(1, 32), args![input, &mut out]);
    assert_eq!(out, from_fn(|i| from_fn(|j| (8 * i + j) as i32 + dot(i, j, 32))));

    for (name, fraction_bits) in [("half_product", 10), ("brain_product", 7)] {
        let table = magnitudes(fraction_bits);
        let by_rows = (0..128).map(|i| lines[16 + i % 8][i / 8]);
        let numbers = lines.iter().flat_map(|line| line[..16].to_vec()).chain(by_rows);
        let bits: Vec<_> = numbers.map(|it| nearest(&table, it.into(), 0.0)).collect();
        let (input, mut out) = (bits.as_chunks::<8>().0, [[0_f32; 8]; 16]);
        let input = Arg::from(input).untyped();
        library.launch(
            name,
            Grid::linear(1, 32),
            [input].into_iter().chain(args![&mut out]).collect(),
        );
        assert_eq!(out, from_fn(|i| from_fn(|j| 2.0 * dot(i, j, 16) as f32)), "{name}");
    }
}

#[test]
fn nvidia_gets_its_own_instructions() {
    let ptx = succeeds(&mut build(&kernels("hardware.rs"), "--cpu sm_80"));
    let wanted = ".maxntid .minnctapersm bar.warp.sync match.any redux.sync dp4a.s32 fence.sc.cta \
        fence.sc.gpu fma.rn.f16x2 fma.rn.bf16x2 cp.async.cg ldmatrix mma.sync";
    for instruction in wanted.split(' ') {
        assert!(ptx.contains(instruction), "{instruction}\n{ptx}");
    }
    if nvidia_tool("ptxas").is_some() {
        succeeds(&mut build(&kernels("hardware.rs"), "--cpu sm_80 --emit obj -o /dev/null"));
    }
}

#[test]
fn amd_has_all_of_it() {
    for cpu in ["gfx942", "gfx1100"] {
        let flags = format!("--target amdgcn --cpu {cpu}");
        let assembly = succeeds(&mut build(&kernels("hardware.rs"), &flags));
        assert!(assembly.contains(".max_flat_workgroup_size: 64"), "{cpu}");
    }
}

#[test]
fn what_the_processor_lacks_is_an_error_with_a_place() {
    let complaint = fails(&mut build(&kernels("hardware.rs"), "--cpu sm_75"));
    assert!(complaint.contains("redux") && complaint.contains("hardware.rs:"), "{complaint}");
}
