//! The shapes that compilers look for, which random trees would seldom have. Each is often a little
//! off, since a peephole goes wrong where it takes a neighbour for its pattern.

use crate::expression::{Expr, apply, constant};
use crate::generator::Generator;
use crate::types::Ty::{self, *};
use crate::types::{FLOATS, INTEGERS, NUMBERS, ones};
use crate::{edges, operations};

const SHIFTS: [&str; 2] = ["$0 << $1", "$0 >> $1"];
const LOGIC: [&str; 3] = ["$0 & $1", "$0 | $1", "$0 ^ $1"];
const SUMS: [&str; 2] = ["$0 + $1", "$0 - $1"];
const ORDERS: [&str; 4] = ["$0 < $1", "$0 <= $1", "$0 > $1", "$0 >= $1"];
const EQUALITIES: [&str; 2] = ["$0 == $1", "$0 != $1"];
const ROUNDINGS: [&str; 5] = [
    "core::intrinsics::floor$T($0)",
    "core::intrinsics::ceil$T($0)",
    "core::intrinsics::trunc$T($0)",
    "core::intrinsics::round$T($0)",
    "core::intrinsics::round_ties_even_$T($0)",
];

type Idiom = fn(&mut Generator, Ty, u8) -> Expr;

const OF_INTEGERS: &[Idiom] = &[
    Generator::limited,
    Generator::limited_arithmetic,
    Generator::limited_arithmetic,
    Generator::widened_result,
    Generator::widened_result,
    Generator::widened_operands,
    Generator::within_range,
    Generator::within_range,
    Generator::high_half,
    Generator::known_bits,
    Generator::known_bits,
    Generator::known_bits,
    Generator::guarded_shift,
    Generator::guarded_shift,
    Generator::bit_field,
    Generator::inserted_field,
    Generator::funnel,
    Generator::byte_shuffle,
    Generator::choice,
    Generator::choice,
    Generator::saturated,
    Generator::multiply_add,
    Generator::quotient,
    Generator::carry,
    Generator::logic,
    Generator::rounded_to_integer,
    Generator::bits_of_sign_operation,
];

const OF_FLOATS: &[Idiom] = &[
    Generator::sign_operation,
    Generator::sign_in_arithmetic,
    Generator::choice,
    Generator::choice,
    Generator::multiply_add,
    Generator::clamped_float,
    Generator::at_other_precision,
    Generator::converted_integer,
    Generator::scaled,
];

impl Generator {
    pub fn idiom(&mut self, ty: Ty, depth: u8) -> Expr {
        match ty {
            Bool => self.condition(depth),
            _ => self.pick(if ty.is_float() { OF_FLOATS } else { OF_INTEGERS })(self, ty, depth),
        }
    }

    /// Mostly `value` itself.
    fn about(&mut self, value: i128) -> i128 {
        value.wrapping_add(self.pick(&[-1, 0, 0, 0, 0, 0, 0, 0, 1]))
    }

    fn position(&mut self, ty: Ty) -> u32 {
        edges::position(&mut self.rng, ty.bits())
    }

    fn mask(&mut self, ty: Ty) -> i128 {
        ones(self.position(ty).max(1)) as i128
    }

    fn shifted(&mut self, x: Expr, shift: &'static str) -> Expr {
        let count = self.position(x.ty());
        x.binary(shift, constant(U32, count.into()))
    }

    /// Mostly an integer type of half the width; `ty` itself if there is none narrower.
    fn narrower(&mut self, ty: Ty) -> Ty {
        let is_half = self.chance(70);
        let fits = |it: &&Ty| it.bits() < ty.bits() && (!is_half || it.bits() * 2 == ty.bits());
        let options: Vec<_> = INTEGERS.iter().filter(fits).copied().collect();
        if options.is_empty() { ty } else { self.ty(&options) }
    }

    fn wider(&mut self, ty: Ty) -> Ty {
        let options: Vec<_> = INTEGERS.iter().copied().filter(|it| it.bits() > ty.bits()).collect();
        if options.is_empty() { ty } else { self.ty(&options) }
    }

    fn clamped(&mut self, x: Expr, [low, high]: [i128; 2]) -> Expr {
        let ty = x.ty();
        match self.rng.u8(..3) {
            0 => apply("$T::clamp($0, $1, $2)", ty, [x, constant(ty, low), constant(ty, high)]),
            1 => x.by("$T::max($0, $1)", low).by("$T::min($0, $1)", high),
            _ => x.by("$T::min($0, $1)", high).by("$T::max($0, $1)", low),
        }
    }

    /// An integer of whose range or bits LLVM knows something.
    fn limited(&mut self, ty: Ty, depth: u8) -> Expr {
        let mask = if self.chance(35) { self.pick(&[0, 1, 3]) } else { self.mask(ty) };
        match self.rng.u8(..12) {
            0..=2 => {
                let narrow = self.narrower(ty);
                self.variable(narrow, depth).cast(ty)
            }
            3 | 4 => self.variable(ty, depth).by("$0 & $1", mask.max(1)),
            5 | 6 => {
                let x = self.variable(ty, depth);
                self.shifted(x, "$0 >> $1")
            }
            7 | 8 => {
                let (x, high) = (self.variable(ty, depth), self.about(mask));
                let low = if ty.is_signed() && self.chance(75) { !mask } else { 0 };
                self.clamped(x, [low, high])
            }
            9 => self.variable(Bool, depth).cast(ty),
            10 => self.variable(Bool, depth).cast(ty).unary("$T::wrapping_neg($0)"),
            _ => {
                let narrow = self.narrower(ty);
                self.variable(ty, depth).cast(narrow).cast(ty)
            }
        }
    }

    fn limited_arithmetic(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = self.limited(ty, depth);
        self.arithmetic(x, depth)
    }

    fn arithmetic(&mut self, x: Expr, depth: u8) -> Expr {
        let ty = x.ty();
        if self.chance(35) {
            let shift = self.pick(&["$0 << $1", "$0 << $1", "$0 >> $1"]);
            return self.shifted(x, shift);
        }
        let y = if self.chance(50) { self.limited(ty, depth) } else { self.constant(ty) };
        let templates = [
            "$0 * $1",
            "$0 * $1",
            "$0 * $1",
            "$0 + $1",
            "$0 - $1",
            "$0 / $1",
            "$0 % $1",
            "$0 << $1",
            "$0 >> $1",
            "$T::min($0, $1)",
            "$T::max($0, $1)",
        ];
        x.binary(self.pick(&templates), y)
    }

    fn widened_result(&mut self, ty: Ty, depth: u8) -> Expr {
        let narrow = self.narrower(ty);
        self.limited_arithmetic(narrow, depth).cast(ty)
    }

    /// Arithmetic under a condition on its operand, from which LLVM learns that nothing wraps.
    fn within_range(&mut self, ty: Ty, depth: u8) -> Expr {
        let narrow = if self.chance(60) { self.narrower(ty) } else { ty };
        let x = self.variable(narrow, depth);
        let spare = self.position(narrow).max(1);
        let high = (narrow.limits()[1] as u128 >> spare) as i128;
        let (low, high) = (if narrow.is_signed() { !high } else { 0 }, self.about(high));
        let mut condition = x.clone().test("$0 <= $1", constant(narrow, high));
        if low != 0 {
            condition =
                condition.binary("$0 && $1", x.clone().test("$0 >= $1", constant(narrow, low)));
        }
        let result = match self.rng.u8(..4) {
            0 | 1 => x.binary("$0 << $1", constant(U32, spare.into())),
            2 => x.by("$0 * $1", self.about(1 << spare)),
            _ => self.arithmetic(x, 1),
        };
        condition.select(result.cast(ty), self.operand(ty, 1))
    }

    fn widened_operands(&mut self, ty: Ty, depth: u8) -> Expr {
        let narrow = self.narrower(ty);
        let other = if self.chance(75) { narrow } else { self.narrower(ty) };
        let (x, y) = (self.variable(narrow, depth).cast(ty), self.operand(other, depth).cast(ty));
        let y = if self.chance(20) { self.constant(ty) } else { y };
        x.binary(self.pick(&["$0 * $1", "$0 * $1", "$0 * $1", "$0 + $1", "$0 - $1", "$0 / $1"]), y)
    }

    /// Asks about some bits of an operation on partly known operands. LLVM answers at compile time
    /// if it believes that it can.
    fn known_bits(&mut self, ty: Ty, depth: u8) -> Expr {
        let inner = if self.chance(10) { self.pick(&[U128, I128]) } else { self.ty(INTEGERS) };
        let operation = operations::choose(&mut self.rng, inner);
        let mut operands = Vec::new();
        for &ty in &operation.operands {
            operands.push(match self.rng.u8(..8) {
                _ if !INTEGERS.contains(&ty) => self.variable(ty, 1),
                0 | 1 => self
                    .variable(ty, depth)
                    .by("$0 | $1", self.pick(&[1, 1, ty.sign_bit() as i128])),
                2 => self.variable(ty, depth).binary("$0 | $1", self.constant(ty)),
                3 | 4 => self.limited(ty, 1),
                5 => constant(ty, self.pick(&[1, 1, -1, ty.sign_bit() as i128])),
                _ => self.operand(ty, 1),
            });
        }
        let mut x = Expr::Apply(operation, operands);
        if inner.bits() == 128 || self.chance(20) {
            let half = self.narrower(inner);
            let count = self.pick(&[0, half.bits().into()]);
            x = x.binary("$0 >> $1", constant(U32, count)).cast(half);
        }
        let answer = match (self.rng.u8(..6), x.ty()) {
            (0 | 1, of) => x.test(self.pick(&EQUALITIES), constant(of, self.about(0))),
            (2, of) => x.test(self.pick(&ORDERS), self.constant(of)),
            (3, of) => x.by("$0 & $1", 1 << self.position(of)),
            (4, _) => x.binary("$0 >> $1", constant(U32, self.rng.u8(3..8).into())),
            _ => self.shifted(x, "$0 >> $1"),
        };
        answer.cast(ty)
    }

    /// A product's high half, or an average.
    fn high_half(&mut self, ty: Ty, depth: u8) -> Expr {
        let wide = self.wider(ty);
        let (x, y) = (self.variable(ty, depth).cast(wide), self.operand(ty, depth).cast(wide));
        let (whole, count) = match self.rng.u8(..5) {
            0 => (x.binary("$0 + $1", y), 1),
            1 => (x.binary("$0 + $1", y).by("$0 + $1", 1), 1),
            _ => (x.binary("$0 * $1", y), ty.bits()),
        };
        whole.binary("$0 >> $1", constant(U32, self.about(count.into()))).cast(ty)
    }

    fn guarded_shift(&mut self, ty: Ty, depth: u8) -> Expr {
        let count_ty = if self.chance(40) { ty.unsigned() } else { self.ty(INTEGERS) };
        let (x, mut count) = (self.operand(ty, depth), self.variable(count_ty, depth));
        let width = if self.chance(85) { ty.bits() } else { self.pick(&[8, 16, 32, 64]) };
        let (width, shift) = (self.about(width.into()), self.pick(&SHIFTS));
        if self.chance(15) {
            count = constant(count_ty, width).binary("$0 - $1", count);
        }
        if self.chance(15) {
            return x.binary(shift, count.by("$T::min($0, $1)", width - 1));
        }
        let otherwise = match self.rng.u8(..8) {
            0 => x.clone().binary("$0 >> $1", constant(U32, (ty.bits() - 1).into())),
            1 => self.operand(ty, 1),
            _ => constant(ty, 0),
        };
        let guarded = if self.chance(85) { count.clone() } else { count.clone().cast(U32) };
        let (limit, shifted) = (constant(guarded.ty(), width), x.binary(shift, count));
        match self.chance(50) {
            true => guarded.test("$0 < $1", limit).select(shifted, otherwise),
            false => guarded.test("$0 >= $1", limit).select(otherwise, shifted),
        }
    }

    fn bit_field(&mut self, ty: Ty, depth: u8) -> Expr {
        let source = if self.chance(60) { ty } else { self.ty(INTEGERS) };
        let (x, mask) = (self.variable(source, depth), self.mask(source));
        let field = match self.rng.u8(..6) {
            0 | 1 => self.shifted(x, "$0 >> $1").cast(ty).by("$0 & $1", mask),
            2 => {
                let raised = self.shifted(x, "$0 << $1");
                self.shifted(raised, "$0 >> $1")
            }
            3 => {
                let mask = mask << self.position(source);
                self.shifted(x.by("$0 & $1", mask), "$0 >> $1")
            }
            4 => x.binary("$0 >> $1", self.variable(U32, 1)).by("$0 & $1", mask),
            _ => {
                let bit = constant(source, 1).binary("$0 << $1", self.variable(U32, 1));
                self.shifted(x, "$0 >> $1").binary("$0 & $1", bit.by("$0 - $1", 1))
            }
        };
        field.cast(ty)
    }

    fn inserted_field(&mut self, ty: Ty, depth: u8) -> Expr {
        let start = self.position(ty);
        let mask = self.mask(ty) << start;
        let kept = self.variable(ty, depth).by("$0 & $1", self.about(!mask));
        let field = self.variable(ty, depth).binary("$0 << $1", constant(U32, start.into()));
        kept.binary(self.pick(&["$0 | $1", "$0 | $1", "$0 + $1"]), field.by("$0 & $1", mask))
    }

    fn funnel(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = self.variable(ty, depth);
        let y = if self.chance(50) { x.clone() } else { self.variable(ty, depth) };
        let width = self.about(ty.bits().into());
        let (left, right) = if self.chance(50) {
            let count = self.position(ty).into();
            (constant(U32, count), constant(U32, width - count))
        } else {
            let count_ty = self.pick(&[U32, ty]);
            let count = self.variable(count_ty, 1);
            (count.clone(), constant(count_ty, width).binary("$0 - $1", count))
        };
        let join = self.pick(&["$0 | $1", "$0 | $1", "$0 ^ $1", "$0 + $1"]);
        x.binary("$0 << $1", left).binary(join, y.binary("$0 >> $1", right))
    }

    fn byte_shuffle(&mut self, ty: Ty, depth: u8) -> Expr {
        let word = if ty.bits() == 16 { U16 } else { U32 };
        let sources = [self.variable(word, depth), self.variable(word.signed(), 1)];
        let mut bytes = Vec::new();
        for _ in 0..word.bytes() {
            let source = sources[self.rng.usize(..2)].clone();
            let count = 8 * self.rng.u32(..word.bits() / 8);
            bytes.push(match self.rng.u8(..8) {
                0 => constant(U8, self.pick(&[0, 0, 255])),
                1 => self.shifted(source, "$0 >> $1").cast(U8),
                _ if count == 0 => source.cast(U8),
                _ => source.binary("$0 >> $1", constant(U32, count.into())).cast(U8),
            });
        }
        let joined = match word {
            U16 => apply("$T::from_le_bytes([$0, $1])", word, bytes),
            _ => apply("$T::from_le_bytes([$0, $1, $2, $3])", word, bytes),
        };
        joined.cast(ty)
    }

    /// A minimum, a magnitude or a difference, written with `if`.
    fn choice(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = self.variable(ty, depth);
        let y = if self.chance(25) { constant(ty, 0) } else { self.operand(ty, depth) };
        let negation = if ty.is_float() { "-$0" } else { "$T::wrapping_neg($0)" };
        let difference = |x: &Expr, y: &Expr| x.clone().binary("$0 - $1", y.clone());
        let mut arms = match (self.rng.u8(..8), &y) {
            (0, _) => [x.clone().unary(negation), x.clone()],
            (1, _) => [difference(&x, &y), difference(&y, &x)],
            (2, _) => [difference(&x, &y), constant(ty, 0)],
            (3, _) => [x.clone(), self.operand(ty, 1)],
            (4, Expr::Constant(_, bits)) => {
                [x.clone(), Expr::Constant(ty, edges::near(&mut self.rng, ty, *bits as i128))]
            }
            _ => [x.clone(), y.clone()],
        };
        self.rng.shuffle(&mut arms);
        let comparison = if self.chance(85) { self.pick(&ORDERS) } else { self.pick(&EQUALITIES) };
        let [then, otherwise] = arms;
        x.test(comparison, y).select(then, otherwise)
    }

    fn saturated(&mut self, ty: Ty, depth: u8) -> Expr {
        let (wide, target) = (self.wider(ty), self.pick(&[ty, ty, ty.signed(), ty.unsigned()]));
        let x = match self.rng.u8(..4) {
            0 => self.widened_operands(wide, depth),
            1 => self.rounded_to_integer(wide, depth),
            _ => self.variable(wide, depth),
        };
        let [low, high] = target.limits().map(|limit| self.about(limit));
        self.clamped(x, [if wide.is_signed() { low } else { 0 }, high]).cast(ty)
    }

    fn multiply_add(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = self.variable(ty, depth);
        let product = match self.rng.u8(..6) {
            0 | 1 if !ty.is_float() => self.widened_operands(ty, depth),
            2 if !ty.is_float() => x.binary("$0 * $1", self.variable(ty, 1).by("$0 + $1", 1)),
            3 if !ty.is_float() => {
                let factor = self.variable(Bool, 1).select(constant(ty, 1), self.operand(ty, 1));
                x.binary("$0 * $1", factor)
            }
            _ => x.binary("$0 * $1", self.operand(ty, depth)),
        };
        let mut terms = [product, self.operand(ty, depth)];
        self.rng.shuffle(&mut terms);
        let [left, right] = terms;
        left.binary(self.pick(&SUMS), right)
    }

    fn quotient(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = if self.chance(50) { self.limited(ty, depth) } else { self.variable(ty, depth) };
        let y = match self.rng.u8(..6) {
            0 => constant(ty, 1).binary("$0 << $1", self.variable(U32, 1)),
            1 => self.variable(ty, 1),
            2 | 3 => self.constant(ty),
            _ => constant(ty, self.pick(&[3, 5, 6, 7, 10, 14, 100, 641, 1000, -3, -7])),
        };
        let (quotient, rest) = (x.clone().binary("$0 / $1", y.clone()), x.binary("$0 % $1", y));
        match self.rng.u8(..5) {
            0 => quotient.binary("$0 ^ $1", rest),
            1 => rest.test(self.pick(&EQUALITIES), constant(ty, self.about(0))).cast(ty),
            2 => rest,
            _ => quotient,
        }
    }

    fn carry(&mut self, ty: Ty, depth: u8) -> Expr {
        let (x, y) = (self.variable(ty, depth), self.operand(ty, 1));
        let carry = match self.rng.u8(..4) {
            0 => x.clone().binary(self.pick(&SUMS), y).test(self.pick(&ORDERS), x),
            1 => x.test("$T::overflowing_sub($0, $1).1", y),
            _ => x.test("$T::overflowing_add($0, $1).1", y),
        };
        let sum = self.variable(ty, 1).binary(self.pick(&SUMS), self.operand(ty, 1));
        match self.chance(70) {
            true => sum.binary(self.pick(&SUMS), carry.cast(ty)),
            false => sum.test("$T::overflowing_add($0, $1).1", carry.cast(ty)).cast(ty),
        }
    }

    /// Bitwise operations that use three values over and over.
    fn logic(&mut self, ty: Ty, depth: u8) -> Expr {
        let mut values = vec![self.variable(ty, depth), self.variable(ty, 1), self.operand(ty, 1)];
        for _ in 0..self.rng.u8(2..=4) {
            let (last, any) = (values.len() - 1, self.rng.usize(..values.len() - 1));
            let next = values[last].clone().binary(self.pick(&LOGIC), values[any].clone());
            values.push(if self.chance(20) { next.unary("!$0") } else { next });
        }
        values.pop().unwrap()
    }

    fn rounded_to_integer(&mut self, ty: Ty, depth: u8) -> Expr {
        let float = self.ty(FLOATS);
        let x = match self.rng.u8(..5) {
            0 => self.clamped_float(float, depth),
            1 => self.converted_integer(float, depth),
            2 => self.scaled(float, depth),
            _ => self.variable(float, depth).unary(self.pick(&ROUNDINGS)),
        };
        x.cast(ty)
    }

    fn bits_of_sign_operation(&mut self, ty: Ty, depth: u8) -> Expr {
        let float = self.ty(FLOATS);
        apply("$T::to_bits($0)", float.unsigned(), [self.sign_operation(float, depth)]).cast(ty)
    }

    fn sign_operation(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = self.variable(ty, depth);
        match self.rng.u8(..7) {
            0 => x.unary("-$0"),
            1 => x.unary("$T::abs($0)"),
            2 => x.unary("$T::abs($0)").unary("-$0"),
            3 => x.binary("$T::copysign($0, $1)", self.operand(ty, depth)),
            4 => self.constant(ty).binary("$T::copysign($0, $1)", x),
            _ => {
                let (bits, sign) = (apply("$T::to_bits($0)", ty.unsigned(), [x]), ty.sign_bit());
                let masks =
                    [("$0 ^ $1", sign), ("$0 | $1", sign), ("$0 & $1", sign), ("$0 & $1", !sign)];
                let (template, mask) = self.pick(&masks);
                apply("$T::from_bits($0)", ty, [bits.by(template, mask as i128)])
            }
        }
    }

    fn sign_in_arithmetic(&mut self, ty: Ty, depth: u8) -> Expr {
        let (x, y) = (self.sign_operation(ty, depth), self.operand(ty, 1));
        let result = match self.rng.u8(..6) {
            0 => apply("core::intrinsics::fma$T($0, $1, $2)", ty, [y, self.variable(ty, 1), x]),
            1 => self.variable(Bool, 2).select(x, y),
            _ => {
                let templates = ["$0 + $1", "$0 - $1", "$0 * $1", "$0 / $1", "$T::min($0, $1)"];
                y.binary(self.pick(&templates), x)
            }
        };
        if self.chance(40) { result.unary("-$0") } else { result }
    }

    /// Zero, or a power of two with either sign.
    fn round_constant(&mut self, ty: Ty) -> Expr {
        let exponent = self.pick(&[i32::MIN / 2, i32::MIN / 2, 0, 0, 0, -1, 1, 7, 8, 15, 16, 31]);
        Expr::Constant(ty, ty.power_of_two(exponent) | self.pick(&[0, 0, 0, ty.sign_bit()]))
    }

    fn clamped_float(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = match self.rng.u8(..4) {
            0 => {
                let operands = [depth, 1, 1].map(|depth| self.variable(ty, depth));
                apply("core::intrinsics::fma$T($0, $1, $2)", ty, operands)
            }
            1 => self.at_other_precision(ty, depth),
            _ => self.variable(ty, depth),
        };
        let low = if self.chance(60) { constant(ty, 0) } else { self.round_constant(ty) };
        let one = Expr::Constant(ty, ty.power_of_two(0));
        let high = if self.chance(60) { one } else { self.round_constant(ty) };
        let pairs = [
            ["$T::max($0, $1)", "$T::min($0, $1)"],
            ["$T::maximum($0, $1)", "$T::minimum($0, $1)"],
        ];
        let [max, min] = self.pick(&pairs);
        match self.rng.u8(..4) {
            0 => apply("$T::clamp($0, $1, $2)", ty, [x, low, high]),
            1 => x.binary(max, low),
            2 => x.binary(max, low).binary(min, high),
            _ => x.binary(min, high).binary(max, low),
        }
    }

    /// Rounding twice is not always rounding once.
    fn at_other_precision(&mut self, ty: Ty, depth: u8) -> Expr {
        let other = self.ty(FLOATS);
        let source = self.pick(&[ty, ty, other, F64]);
        let x = self.variable(source, depth).cast(other);
        let result = match self.rng.u8(..6) {
            0 => x,
            1 => x.unary("core::intrinsics::sqrt$T($0)"),
            2 => x.unary(self.pick(&ROUNDINGS)),
            _ => {
                let y = self.operand(source, depth).cast(other);
                x.binary(self.pick(&["$0 + $1", "$0 * $1", "$0 * $1", "$0 / $1"]), y)
            }
        };
        result.cast(ty)
    }

    fn converted_integer(&mut self, ty: Ty, depth: u8) -> Expr {
        let (integer, between) = (self.ty(INTEGERS), self.pick(&[ty, ty, F32, F64]));
        let x = match self.chance(75) {
            true => self.limited(integer, depth),
            false => self.variable(ty, depth).cast(integer),
        };
        let x = x.cast(between).cast(ty);
        if self.chance(60) {
            return x;
        }
        let y = self.limited(integer, 1).cast(ty);
        x.binary(self.pick(&["$0 + $1", "$0 - $1", "$0 * $1"]), y)
    }

    fn scaled(&mut self, ty: Ty, depth: u8) -> Expr {
        let x = self.variable(ty, depth);
        let factor = match self.rng.u8(..5) {
            0 => self.variable(ty, 1).unary("core::intrinsics::sqrt$T($0)"),
            1 => {
                let integer = self.ty(INTEGERS);
                constant(integer, 1).binary("$0 << $1", self.variable(U32, 1)).cast(ty)
            }
            _ => self.round_constant(ty),
        };
        let mut operands = [x, factor];
        self.rng.shuffle(&mut operands);
        let [x, y] = operands;
        x.binary(self.pick(&["$0 * $1", "$0 / $1", "$0 / $1", "$0 + $1", "$0 - $1"]), y)
    }

    fn condition(&mut self, depth: u8) -> Expr {
        let ty = self.ty(NUMBERS);
        let comparison = if self.chance(70) { self.pick(&ORDERS) } else { self.pick(&EQUALITIES) };
        match self.rng.u8(..4) {
            0 => {
                let x = self.variable(ty, depth);
                let y = if self.chance(50) { x.clone() } else { self.variable(ty, 1) };
                let first = x.test(comparison, self.operand(ty, 1));
                let second = y.test(self.pick(&ORDERS), self.operand(ty, 1));
                first.binary(self.pick(&["$0 && $1", "$0 || $1", "$0 ^ $1"]), second)
            }
            _ if ty.is_float() => self.idiom(ty, depth).test(comparison, self.operand(ty, 1)),
            1 => self.bit_field(ty, depth).test(comparison, constant(ty, self.about(0))),
            2 => self.limited(ty, depth).test(comparison, self.limited(ty, 1)),
            _ => self.limited(ty, depth).test(comparison, self.constant(ty)),
        }
    }
}
