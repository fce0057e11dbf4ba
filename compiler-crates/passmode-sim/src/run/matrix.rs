//! Matrices whose elements are spread over a warp's registers.
//!
//! Each four lanes form a group. A group holds rows of the left factor and of the sum, and a column
//! of the right factor; its lanes take turns along those.

use super::traffic::Traffic;
use super::{Executor, Outcome, first};
use crate::Kind;
use crate::float::{Format, Rounding};
use crate::launch::WARP_SIZE;
use crate::program::{Access, Matrix, MatrixProduct, Register, Source};
use crate::types::{Space, Type};
use crate::value::Value;

const GROUP: usize = 4;
const COLUMNS: usize = 8;

/// The element at `position` in a register.
fn element(register: Value, ty: Type, position: usize) -> Value {
    let part = |bits: u64| (bits >> (position as u32 * ty.width)) & ty.mask();
    Value::derived(part(register.bits), part(register.poison), [register])
}

fn packed(low: Value, high: Value) -> Value {
    Value::derived(low.bits | high.bits << 16, low.poison | high.poison << 16, [low, high])
}

impl Executor<'_, '_> {
    pub(super) fn matrix(&mut self, matrix: &Matrix, members: u32) -> Outcome {
        if members != u32::MAX {
            let detail = "this instruction needs all 32 lanes of its warp";
            return Err(self.finding(Kind::DivergentBarrier, first(members), detail).into());
        }
        match matrix {
            Matrix::Product(product) => self.multiply(product),
            Matrix::Load { row, transposes, destinations } => {
                self.load_matrices(row, *transposes, destinations)?;
            }
        }
        Ok(())
    }

    /// A factor's elements: the rows of the left one, or the columns of the right.
    fn factor(&mut self, registers: &[Source], ty: Type, lines: usize, depth: usize) -> Vec<Value> {
        let (per_register, halves) = (32_usize.div_ceil(ty.width as usize), lines / COLUMNS);
        let mut elements = Vec::with_capacity(lines * depth);
        for line in 0..lines {
            for k in 0..depth {
                let turn = k / per_register;
                let source = registers[turn / GROUP * halves + line / COLUMNS];
                let register = self.thread(line % COLUMNS * GROUP + turn % GROUP).read(source);
                elements.push(element(register, ty, k % per_register));
            }
        }
        elements
    }

    fn multiply(&mut self, product: &MatrixProduct) {
        let MatrixProduct { rows, depth, types: [left_type, right_type, ty], .. } = *product;
        let [left, right, addends] = &product.sources;
        let left = self.factor(left, left_type, rows, depth);
        let right = self.factor(right, right_type, COLUMNS, depth);
        let per_register = 32_usize.div_ceil(ty.width as usize);
        for lane in 0..WARP_SIZE {
            let (thread, mut sums) = (self.thread(lane), Vec::new());
            for index in 0..rows * COLUMNS / WARP_SIZE {
                let (row, column) =
                    (lane / GROUP + index / 2 * COLUMNS, lane % GROUP * 2 + index % 2);
                let addend = thread.read(addends[index / per_register]);
                let addend = element(addend, ty, index % per_register);
                let (row, column) =
                    (&left[row * depth..][..depth], &right[column * depth..][..depth]);
                sums.push(product.dot(row, column, addend));
            }
            for (&register, sums) in product.destinations.iter().zip(sums.chunks(per_register)) {
                thread.write(
                    register,
                    if let &[low, high] = sums { packed(low, high) } else { sums[0] },
                );
            }
        }
    }

    /// Each eight lanes give the addresses of one matrix's rows of eight 16-bit elements.
    fn load_matrices(&mut self, row: &Access, transposes: bool, to: &[Register]) -> Outcome {
        let (mut words, mut traffic) = (Vec::new(), Traffic::new(row));
        for lane in 0..to.len() * COLUMNS {
            let location = self.address(row, lane)?;
            if location.pointer.space != Space::Shared {
                let detail = "a matrix is loaded only from shared memory";
                return Err(self
                    .finding_at(Kind::OutOfBounds, lane, location.pointer, detail)
                    .into());
            }
            traffic.add(lane, location.pointer);
            for offset in (0..row.bytes).step_by(4) {
                words.push(self.load_element(lane, &location.advanced(offset), 4, row.strength)?);
            }
        }
        traffic.count_load(&mut self.grid.counters);
        for (&register, words) in to.iter().zip(words.chunks(WARP_SIZE)) {
            for lane in 0..WARP_SIZE {
                let (group, turn) = (lane / GROUP, lane % GROUP);
                let across =
                    |row: usize| element(words[row * GROUP + group / 2], Type::bits(16), group % 2);
                let value = if transposes {
                    packed(across(2 * turn), across(2 * turn + 1))
                } else {
                    words[lane]
                };
                self.thread(lane).write(register, value);
            }
        }
        Ok(())
    }
}

impl MatrixProduct {
    fn dot(&self, row: &[Value], column: &[Value], addend: Value) -> Value {
        let ([left, right, ty], pairs) = (self.types, row.iter().zip(column));
        let bits = match (left.format(), ty.format()) {
            (Some(Format::F64), _) => pairs.fold(addend.bits, |sum, (a, b)| {
                let [a, b, sum] = [a.bits, b.bits, sum].map(f64::from_bits);
                Format::F64.multiply_add(a, b, sum, self.rounding)
            }),
            (Some(factor), Some(format)) => {
                // A `tf32` lies in the upper bits of its register.
                let decode = |it: &Value| factor.decode(it.bits >> (left.width - factor.width()));
                let sum = pairs
                    .fold(format.decode(addend.bits), |sum, (a, b)| sum + decode(a) * decode(b));
                let nearest = format.encode(sum, Rounding::NearestEven);
                if format.decode(nearest).is_infinite() {
                    nearest
                } else {
                    format.encode(sum, self.rounding)
                }
            }
            _ => {
                let products = pairs.map(|(a, b)| left.number(a.bits) * right.number(b.bits));
                let sum = ty.number(addend.bits) + products.sum::<i128>();
                if self.saturates { ty.saturate(sum) } else { sum as u64 }
            }
        };
        let operands = row.iter().chain(column).copied().chain([addend]);
        let poison = if operands.clone().any(|it| it.poison != 0) { ty.mask() } else { 0 };
        Value::derived(bits & ty.mask(), poison, operands)
    }
}
