//! The operations that expressions are made of, as Rust's text.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;

use self::Place::{Is, Other, Same, Unsigned};
use crate::types::Ty::{self, *};
use crate::types::{ALL, FLOATS, INTEGERS, NUMBERS, SIGNED, UNSIGNED};

/// What every crate that uses them begins with.
pub const FEATURES: &str =
    "#![feature(core_intrinsics, f16, float_minimum_maximum, funnel_shifts)]";
pub const MOST_OPERANDS: usize = 4;
pub const IF: &str = "if $0 { $1 } else { $2 }";
pub const CAST: &str = "$0 as $R";

/// What an operation does with a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nans {
    /// It looks at no NaN's bits, and Rust leaves those of a NaN result open.
    Arithmetic,
    /// It passes its first operand's bits on, or looks at them, and at those of any other operand.
    Bitwise,
}

/// The type of an operand or of the result.
#[derive(Clone, Copy)]
enum Place {
    Same,
    /// A second type that the row is repeated for.
    Other,
    Unsigned,
    Is(Ty),
}

/// Texts that share a signature, each with its weight among the operations for a type. In a text,
/// `$T` is the type that the row is repeated for, `$R` the result's, and `$0` the first operand.
#[derive(Clone, Copy)]
struct Row {
    types: &'static [Ty],
    others: &'static [Ty],
    operands: &'static [Place],
    result: Place,
    texts: &'static [(u32, &'static str)],
    requires: &'static str,
    nans: Nans,
}

const fn row(
    types: &'static [Ty],
    operands: &'static [Place],
    result: Place,
    texts: &'static [(u32, &'static str)],
) -> Row {
    let (others, requires, nans) = (&[Bool], "true", Nans::Arithmetic);
    Row { types, others, operands, result, texts, requires, nans }
}

impl Row {
    const fn with(self, others: &'static [Ty]) -> Row {
        Row { others, ..self }
    }

    /// Without this, the operation would panic, or have no defined result.
    const fn requiring(self, requires: &'static str) -> Row {
        Row { requires, ..self }
    }

    const fn bitwise(self) -> Row {
        Row { nans: Nans::Bitwise, ..self }
    }
}

const ONE: &[Place] = &[Same];
const TWO: &[Place] = &[Same, Same];
const THREE: &[Place] = &[Same, Same, Same];
const WITH_COUNT: &[Place] = &[Same, Is(U32)];
const WITH_CARRY: &[Place] = &[Same, Same, Is(Bool)];

#[rustfmt::skip]
const ROWS: &[Row] = &[
    row(ALL, &[Is(Bool), Same, Same], Same, &[(60, IF)]),
    row(NUMBERS, ONE, Other, &[(120, CAST)]).with(NUMBERS),
    row(&[Bool], ONE, Other, &[(16, CAST)]).with(INTEGERS),
    row(NUMBERS, TWO, Same, &[(50, "$0 + $1"), (40, "$0 - $1"), (50, "$0 * $1")]),
    row(NUMBERS, TWO, Is(Bool), &[
        (60, "$0 < $1"), (40, "$0 <= $1"), (40, "$0 > $1"), (40, "$0 >= $1"), (50, "$0 == $1"),
        (40, "$0 != $1"),
    ]),
    row(NUMBERS, THREE, Same, &[(8, "$T::clamp($0, $1, $2)")]).requiring("$1 <= $2"),
    row(&[Bool], ONE, Same, &[(20, "!$0")]),
    row(&[Bool], TWO, Same, &[
        (20, "$0 & $1"), (20, "$0 | $1"), (20, "$0 ^ $1"), (20, "$0 && $1"), (20, "$0 || $1"),
        (8, "$0 == $1"), (4, "$0 < $1"),
    ]),

    row(INTEGERS, ONE, Same, &[
        (14, "!$0"), (10, "$T::wrapping_neg($0)"), (10, "$T::swap_bytes($0)"),
        (6, "$T::reverse_bits($0)"),
    ]),
    row(INTEGERS, ONE, Is(U32), &[
        (20, "$T::count_ones($0)"), (24, "$T::leading_zeros($0)"), (20, "$T::trailing_zeros($0)"),
        (4, "$T::leading_ones($0)"), (4, "$T::trailing_ones($0)"),
    ]),
    row(INTEGERS, TWO, Same, &[
        (40, "$0 & $1"), (36, "$0 | $1"), (36, "$0 ^ $1"), (16, "$T::min($0, $1)"),
        (16, "$T::max($0, $1)"), (10, "$T::saturating_add($0, $1)"),
        (10, "$T::saturating_sub($0, $1)"), (4, "$T::saturating_mul($0, $1)"),
        (3, "$T::midpoint($0, $1)"),
    ]),
    row(INTEGERS, TWO, Same, &[
        (10, "$0 / $1"), (8, "$0 % $1"), (1, "$T::div_euclid($0, $1)"), (1, "$T::rem_euclid($0, $1)"),
    ]).requiring("$T::checked_div($0, $1).is_some()"),
    row(INTEGERS, TWO, Same, &[(2, "$T::wrapping_div($0, $1)"), (1, "$T::wrapping_rem($0, $1)")])
        .requiring("$1 != 0"),
    row(INTEGERS, THREE, Same, &[
        (3, "$T::checked_add($0, $1).unwrap_or($2)"), (3, "$T::checked_sub($0, $1).unwrap_or($2)"),
        (3, "$T::checked_mul($0, $1).unwrap_or($2)"), (1, "$T::checked_div($0, $1).unwrap_or($2)"),
    ]),
    // These promise LLVM that nothing wraps, as a checked operation does on its good path.
    row(INTEGERS, TWO, Same, &[(6, "$T::unchecked_add($0, $1)")])
        .requiring("$T::checked_add($0, $1).is_some()"),
    row(INTEGERS, TWO, Same, &[(6, "$T::unchecked_sub($0, $1)")])
        .requiring("$T::checked_sub($0, $1).is_some()"),
    row(INTEGERS, TWO, Same, &[(8, "$T::unchecked_mul($0, $1)")])
        .requiring("$T::checked_mul($0, $1).is_some()"),
    row(INTEGERS, TWO, Is(Bool), &[
        (10, "$T::overflowing_add($0, $1).1"), (8, "$T::overflowing_sub($0, $1).1"),
        (8, "$T::overflowing_mul($0, $1).1"),
    ]),
    row(INTEGERS, TWO, Unsigned, &[(8, "$T::abs_diff($0, $1)")]),
    row(INTEGERS, TWO, Is(I8), &[(12, "$T::cmp(&$0, &$1) as i8")]),
    row(INTEGERS, &[Same, Other], Same, &[(24, "$0 << $1"), (24, "$0 >> $1")]).with(INTEGERS),
    row(INTEGERS, WITH_COUNT, Same, &[
        (8, "$T::rotate_left($0, $1)"), (8, "$T::rotate_right($0, $1)"),
        (6, "$T::unbounded_shl($0, $1)"), (6, "$T::unbounded_shr($0, $1)"),
        (3, "$T::checked_shl($0, $1).unwrap_or(0)"), (3, "$T::checked_shr($0, $1).unwrap_or(0)"),
    ]),
    row(&[U16, U32, U64, I16, I32, I64], &[Same, Is(U8)], Is(U8), &[
        (20, "$T::to_le_bytes($0)[$1 as usize % size_of::<$T>()]"),
    ]),
    row(&[U16, I16], &[Is(U8); 2], Same, &[(2, "$T::from_le_bytes([$0, $1])")]),
    row(&[U32, I32], &[Is(U8); 4], Same, &[(2, "$T::from_le_bytes([$0, $1, $2, $3])")]),
    row(SIGNED, ONE, Same, &[
        (10, "-$0"), (16, "$T::wrapping_abs($0)"), (4, "$T::saturating_abs($0)"),
        (3, "$T::saturating_neg($0)"), (6, "$T::signum($0)"),
    ]),
    row(SIGNED, ONE, Unsigned, &[(8, "$T::unsigned_abs($0)")]),
    row(SIGNED, &[Same, Unsigned], Same, &[
        (2, "$T::saturating_add_unsigned($0, $1)"), (2, "$T::saturating_sub_unsigned($0, $1)"),
    ]),
    row(UNSIGNED, ONE, Same, &[(2, "$T::checked_next_power_of_two($0).unwrap_or(0)")]),
    row(UNSIGNED, ONE, Is(Bool), &[(6, "$T::is_power_of_two($0)")]),
    row(UNSIGNED, ONE, Is(U32), &[(6, "$T::ilog2($0)")]).requiring("$0 != 0"),
    row(UNSIGNED, TWO, Same, &[(2, "$T::div_ceil($0, $1)")]).requiring("$1 != 0"),
    row(UNSIGNED, THREE, Same, &[(4, "$T::carrying_mul($0, $1, $2).1")]),
    row(UNSIGNED, WITH_CARRY, Same, &[
        (3, "$T::carrying_add($0, $1, $2).0"), (3, "$T::borrowing_sub($0, $1, $2).0"),
    ]),
    row(UNSIGNED, WITH_CARRY, Is(Bool), &[
        (6, "$T::carrying_add($0, $1, $2).1"), (6, "$T::borrowing_sub($0, $1, $2).1"),
    ]),
    row(UNSIGNED, &[Same, Same, Is(U32)], Same, &[
        (4, "$T::funnel_shl($0, $1, $2 % $T::BITS)"), (4, "$T::funnel_shr($0, $1, $2 % $T::BITS)"),
    ]),

    row(FLOATS, ONE, Same, &[(36, "-$0"), (30, "$T::abs($0)")]).bitwise(),
    row(FLOATS, TWO, Same, &[(24, "$T::copysign($0, $1)")]).bitwise(),
    row(FLOATS, ONE, Unsigned, &[(24, "$T::to_bits($0)")]).bitwise(),
    row(FLOATS, &[Unsigned], Same, &[(30, "$T::from_bits($0)")]).bitwise(),
    row(FLOATS, ONE, Is(Bool), &[(10, "$T::is_sign_negative($0)")]).bitwise(),
    row(FLOATS, TWO, Is(I8), &[(4, "$T::total_cmp(&$0, &$1) as i8")]).bitwise(),
    row(FLOATS, ONE, Is(Bool), &[
        (10, "$T::is_nan($0)"), (6, "$T::is_finite($0)"), (6, "$T::is_infinite($0)"),
        (3, "$T::is_normal($0)"), (3, "$T::is_subnormal($0)"),
    ]),
    row(FLOATS, ONE, Same, &[
        (12, "core::intrinsics::sqrt$T($0)"), (10, "core::intrinsics::floor$T($0)"),
        (10, "core::intrinsics::ceil$T($0)"), (10, "core::intrinsics::trunc$T($0)"),
        (10, "core::intrinsics::round$T($0)"), (10, "core::intrinsics::round_ties_even_$T($0)"),
        (5, "$T::signum($0)"), (8, "$T::recip($0)"),
    ]),
    row(FLOATS, TWO, Same, &[
        (30, "$0 / $1"), (1, "$0 % $1"), (10, "$T::minimum($0, $1)"), (10, "$T::maximum($0, $1)"),
    ]),
    // Of two zeros, these may give either.
    row(FLOATS, TWO, Same, &[(20, "$T::min($0, $1)"), (20, "$T::max($0, $1)")])
        .requiring("$0 != $1 || $T::to_bits($0) == $T::to_bits($1)"),
    row(FLOATS, THREE, Same, &[(20, "core::intrinsics::fma$T($0, $1, $2)")]),
];

/// One text of a row, for one choice of types.
#[derive(Clone, Debug)]
pub struct Operation {
    /// Its place in [`all`].
    pub index: usize,
    pub operands: Vec<Ty>,
    pub result: Ty,
    pub nans: Nans,
    pub template: &'static str,
    requires: &'static str,
    /// What `$T` stands for.
    ty: Ty,
}

impl PartialEq for Operation {
    fn eq(&self, other: &Operation) -> bool {
        self.index == other.index
    }
}

impl Operation {
    pub fn text(&self, operands: &[String]) -> String {
        self.fill(self.template, operands)
    }

    /// The condition under which the result is defined.
    pub fn requirement(&self, operands: &[String]) -> String {
        self.fill(self.requires, operands)
    }

    /// Whether its text needs parentheses as an operand of another.
    pub fn is_compound(&self) -> bool {
        let is_call = self.template.starts_with("$T::") || self.template.starts_with("core::");
        !is_call || self.template.ends_with(" as i8")
    }

    fn fill(&self, template: &str, operands: &[String]) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap().to_string();
        for piece in pieces {
            text += match piece.as_bytes()[0] {
                b'T' => self.ty.name(),
                b'R' => self.result.name(),
                digit => &operands[usize::from(digit - b'0')],
            };
            text += &piece[1..];
        }
        text
    }

    /// How often it is chosen among those of its text.
    fn weight(&self) -> u32 {
        self.operands.iter().map(|ty| ty.weight()).min().unwrap()
    }
}

#[derive(Default)]
struct Table {
    all: Vec<Operation>,
    by_signature: HashMap<(&'static str, Vec<Ty>, Ty), usize>,
    /// For each result, the operations with the running sum of their weights.
    by_result: [Vec<(u32, usize)>; ALL.len()],
}

impl Table {
    fn add(&mut self, row: &Row, weight: u32, template: &'static str) {
        let first = self.all.len();
        for &ty in row.types {
            for &other in row.others {
                let resolve = |place: &Place| match *place {
                    Same => ty,
                    Other => other,
                    Unsigned => ty.unsigned(),
                    Is(ty) => ty,
                };
                let operands: Vec<_> = row.operands.iter().map(resolve).collect();
                let (index, result) = (self.all.len(), resolve(&row.result));
                if template != CAST || result != ty {
                    let Row { nans, requires, .. } = *row;
                    self.by_signature.insert((template, operands.clone(), result), index);
                    self.all.push(Operation {
                        index,
                        operands,
                        result,
                        nans,
                        template,
                        requires,
                        ty,
                    });
                }
            }
        }
        let added = &self.all[first..];
        for operation in added {
            let rivals = added.iter().filter(|it| it.result == operation.result);
            let share = 1000 * operation.weight() / rivals.map(Operation::weight).sum::<u32>();
            let sums = &mut self.by_result[operation.result as usize];
            sums.push((sums.last().map_or(0, |last| last.0) + weight * share, operation.index));
        }
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for row in ROWS {
        for &(weight, template) in row.texts {
            table.add(row, weight, template);
        }
    }
    table
});

pub fn all() -> &'static [Operation] {
    &TABLE.all
}

pub fn find(template: &'static str, operands: Vec<Ty>, result: Ty) -> &'static Operation {
    let signature = (template, operands, result);
    let index = TABLE.by_signature.get(&signature);
    &all()[*index.unwrap_or_else(|| panic!("there is no operation {signature:?}"))]
}

pub fn choose(rng: &mut Rng, result: Ty) -> &'static Operation {
    let sums = &TABLE.by_result[result as usize];
    let point = rng.u32(..sums.last().unwrap().0);
    &all()[sums[sums.partition_point(|sum| sum.0 <= point)].1]
}
