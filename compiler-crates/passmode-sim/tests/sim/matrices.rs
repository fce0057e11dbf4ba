//! `mma`, against products of whole matrices and the ISA's layouts of their fragments.

use fastrand::Rng;
use passmode_sim::{Class as Counted, Options};

use crate::table::expand;
use crate::types::{Class, Type, mask};
use crate::{HEADER, run_on};

/// The row and column of a lane's `i`th element, from its group, its place in the group, and `i`.
type Layout = fn(usize, usize, usize) -> (usize, usize);

const SUM: Layout = |g, t, i| (g + i / 2 * 8, 2 * t + i % 2);
/// Of the left and the right factor, by the size of their elements.
const WORDS: [Layout; 2] = [|g, t, i| (g + i % 2 * 8, t + i / 2 * 4), |g, t, i| (t + 4 * i, g)];
const HALVES: [Layout; 2] = [
    |g, t, i| (g + i / 2 % 2 * 8, 2 * t + i % 2 + i / 4 * 8),
    |g, t, i| (2 * t + i % 2 + i / 2 * 8, g),
];
const BYTES: [Layout; 2] = [
    |g, t, i| (g + i / 4 % 2 * 8, 4 * t + i % 4 + i / 8 * 16),
    |g, t, i| (4 * t + i % 4 + i / 4 * 16, g),
];

/// Each lane has 64 bytes for each of its four fragments.
const FRAGMENT_BYTES: usize = 64;

struct Matrix {
    ty: Type,
    layout: Layout,
    rows: Vec<Vec<i64>>,
}

impl Matrix {
    /// Of integers so small that no format rounds their sums.
    fn random(rng: &mut Rng, ty: &str, layout: Layout, [rows, columns]: [usize; 2]) -> Matrix {
        let range = match ty {
            "u8" => 0..256,
            "s8" => -128..128,
            _ => -7..8,
        };
        let rows =
            (0..rows).map(|_| (0..columns).map(|_| rng.i64(range.clone())).collect()).collect();
        Matrix { ty: Type::named(ty).unwrap(), layout, rows }
    }

    fn fragment(&self, lane: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        for i in 0..self.rows.len() * self.rows[0].len() / 32 {
            let (row, column) = (self.layout)(lane / 4, lane % 4, i);
            let bits = match (self.ty.class, self.rows[row][column]) {
                (Class::Float(format), number) => format.encode(number as f64),
                (_, number) => number as u64 & mask(self.ty.bits),
            };
            bytes.extend(&bits.to_le_bytes()[..self.ty.bits as usize / 8]);
        }
        bytes
    }
}

/// Loads three fragments, and stores the product as the fourth.
fn kernel(form: &str, matrices: &[Matrix; 3]) -> String {
    let (mut loads, mut stores, mut operands) = (String::new(), String::new(), Vec::new());
    for (index, matrix) in matrices.iter().enumerate() {
        let bits = matrix.ty.bits.max(32) as usize;
        let count = matrix.fragment(0).len() * 8 / bits;
        let registers: Vec<String> = (0..count).map(|n| format!("%m{index}_{n}")).collect();
        for (n, register) in registers.iter().enumerate() {
            let at = index * FRAGMENT_BYTES + n * bits / 8;
            loads += &format!(".reg .b{bits} {register}; ld.b{bits} {register}, [%row+{at}];\n");
            if index == 2 {
                stores += &format!("st.b{bits} [%row+{}], {register};\n", at + FRAGMENT_BYTES);
            }
        }
        operands.push(format!("{{{}}}", registers.join(", ")));
    }
    format!(
        "{HEADER}.visible .entry test(.param .u64 rows) {{
        .reg .b64 %row; .reg .b32 %t;
        ld.param.u64 %row, [rows]; mov.u32 %t, %tid.x; mad.wide.u32 %row, %t, {}, %row;
        {loads}{form} {}, {};\n{stores}}}",
        4 * FRAGMENT_BYTES,
        operands[2],
        operands.join(", "),
    )
}

#[track_caller]
fn multiplies(shape: [usize; 2], [left_layout, right_layout]: [Layout; 2], types: &str) {
    let ([rows, depth], mut rng) = (shape, Rng::with_seed(1));
    for types in expand(types) {
        let [sum, left, right] = types.split('.').collect::<Vec<_>>()[..] else {
            panic!("{types}")
        };
        let form = format!("mma.sync.aligned.m{rows}n8k{depth}.row.col.{types}.{sum}");
        let matrices = [
            Matrix::random(&mut rng, left, left_layout, [rows, depth]),
            Matrix::random(&mut rng, right, right_layout, [depth, 8]),
            Matrix::random(&mut rng, sum, SUM, [rows, 8]),
        ];
        let mut memory = vec![0; 32 * 4 * FRAGMENT_BYTES];
        for (index, bytes) in memory.chunks_mut(FRAGMENT_BYTES).enumerate() {
            let fragment = matrices.get(index % 4).map_or(Vec::new(), |it| it.fragment(index / 4));
            bytes[..fragment.len()].copy_from_slice(&fragment);
        }
        let counters = run_on(&mut memory, &kernel(&form, &matrices), 1, 32, Options::default());
        assert_eq!(counters.expect(&form).of_class(Counted::Matrix), 1);

        let [left, right, mut sum] = matrices;
        for (sums, factors) in sum.rows.iter_mut().zip(&left.rows) {
            for (column, sum) in sums.iter_mut().enumerate() {
                *sum += factors.iter().zip(&right.rows).map(|(a, b)| a * b[column]).sum::<i64>();
            }
        }
        for (lane, bytes) in memory.chunks(4 * FRAGMENT_BYTES).enumerate() {
            let expected = sum.fragment(lane);
            assert_eq!(
                bytes[3 * FRAGMENT_BYTES..][..expected.len()],
                expected,
                "{form}, lane {lane}"
            );
        }
    }
}

#[test]
fn every_shape_multiplies() {
    for depth in [8, 16] {
        multiplies([16, depth], HALVES, "{f16.f16.f16,f32.f16.f16,f32.bf16.bf16}");
    }
    for depth in [4, 8] {
        multiplies([16, depth], WORDS, "f32.tf32.tf32");
    }
    for shape in [[8, 4], [16, 4], [16, 8], [16, 16]] {
        multiplies(shape, WORDS, "f64.f64.f64");
    }
    for shape in [[8, 16], [16, 16], [16, 32]] {
        multiplies(shape, BYTES, "s32.{u8,s8}.{u8,s8}");
    }
}
