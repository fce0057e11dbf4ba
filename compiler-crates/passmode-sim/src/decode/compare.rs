//! Comparisons and selections.

use std::cmp::Ordering;

use super::D;
use super::float::{self, Mode};
use crate::Result;
use crate::float::Format;
use crate::flow::Flow;
use crate::program::{Computation, Operation, Source};
use crate::types::{Basic, Type, low_bits};

const COMPARED: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64 f16 f16x2 bf16 bf16x2";
const SELECTED: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";

// A comparison is the set of outcomes for which it holds.
const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

const FOR_ALL: [(&str, u8); 2] = [("eq", EQUAL), ("ne", LESS | GREATER)];
const FOR_NUMBERS: [(&str, u8); 4] =
    [("lt", LESS), ("le", LESS | EQUAL), ("gt", GREATER), ("ge", GREATER | EQUAL)];
const FOR_UNSIGNED: [(&str, u8); 4] =
    [("lo", LESS), ("ls", LESS | EQUAL), ("hi", GREATER), ("hs", GREATER | EQUAL)];
const FOR_FLOATS: [(&str, u8); 8] = [
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

#[derive(Clone, Copy)]
enum Connective {
    And,
    Or,
    Xor,
}

/// What `set` and `setp` share.
#[derive(Clone, Copy)]
struct Comparison {
    ty: Type,
    float: Option<Mode>,
    outcomes: u8,
    /// Joins the outcome with a third operand.
    connective: Option<Connective>,
}

impl Comparison {
    fn take(d: D) -> Result<Comparison> {
        let ty = d.arithmetic_type(COMPARED)?;
        let float = ty.format().map(|format| {
            let flushes = matches!(format, Format::F32 | Format::F16) && d.flag("ftz");
            Mode { flushes, ..Mode::plain(format) }
        });
        let names = match ty.basic {
            Basic::Bits => FOR_ALL.to_vec(),
            Basic::Signed => [&FOR_ALL[..], &FOR_NUMBERS].concat(),
            Basic::Unsigned => [&FOR_ALL[..], &FOR_NUMBERS, &FOR_UNSIGNED].concat(),
            Basic::Float(_) => [&FOR_ALL[..], &FOR_NUMBERS, &FOR_FLOATS].concat(),
        };
        let connectives =
            [("and", Connective::And), ("or", Connective::Or), ("xor", Connective::Xor)];
        Ok(Comparison {
            ty,
            float,
            outcomes: d.one_of(&names)?,
            connective: d.choice(&connectives),
        })
    }

    fn sources(self, d: D) -> Result<[Source; 3]> {
        let [a, b] = d.sources([self.ty; 2])?;
        match self.connective {
            Some(_) => Ok([a, b, d.source(Type::PREDICATE)?]),
            None => Ok([a, b, Source::constant(0)]),
        }
    }

    fn flow(self) -> Flow {
        if self.float.is_some() {
            match self.connective {
                Some(Connective::And) => Flow::Overruled { by: 0 },
                Some(Connective::Or) => Flow::Overruled { by: 1 },
                Some(Connective::Xor) | None => Flow::Whole,
            }
        } else if FOR_ALL.iter().any(|&(_, outcomes)| outcomes == self.outcomes) {
            Flow::Equality
        } else {
            Flow::Monotonic { sign: self.ty.sign_bit() }
        }
    }

    /// For two elements and the third operand.
    fn holds(self, [a, b, c]: [u64; 3]) -> bool {
        let order = match self.float {
            Some(mode) => mode.input(a).partial_cmp(&mode.input(b)),
            None => Some((a ^ self.ty.sign_bit()).cmp(&(b ^ self.ty.sign_bit()))),
        };
        let outcome = match order {
            Some(Ordering::Less) => LESS,
            Some(Ordering::Equal) => EQUAL,
            Some(Ordering::Greater) => GREATER,
            None => UNORDERED,
        };
        let (holds, c) = (self.outcomes & outcome != 0, c != 0);
        match self.connective {
            None => holds,
            Some(Connective::And) => holds && c,
            Some(Connective::Or) => holds || c,
            Some(Connective::Xor) => holds != c,
        }
    }
}

pub fn setp(d: D) -> Result<Operation> {
    let comparison = Comparison::take(d)?;
    let has_second = matches!(d.rest().first(), Some(crate::syntax::Operand::Pair(..)));
    let (first, second) = d.destination_and_predicate(Type::PREDICATE)?;
    let [a, b, c] = comparison.sources(d)?;
    // Of packed operands it compares the elements at `shift`.
    let compare = |destination, comparison: Comparison, shift: u32| {
        let mask = low_bits(comparison.ty.width) << shift;
        let sources = [Source { mask: a.mask & mask, ..a }, Source { mask: b.mask & mask, ..b }, c];
        Computation::new((destination, 1), sources, comparison.flow(), move |[a, b, c]| {
            comparison.holds([a >> shift, b >> shift, c]).into()
        })
    };
    let first = compare(first, comparison, 0);
    let second = match (comparison.ty.packed, has_second) {
        (false, false) => return Ok(first.into()),
        (false, true) => {
            compare(second, Comparison { outcomes: !comparison.outcomes, ..comparison }, 0)
        }
        (true, _) => compare(second, comparison, comparison.ty.width),
    };
    Ok(Operation::ComputeAll(vec![first, second]))
}

pub fn set(d: D) -> Result<Operation> {
    let result = d.ty("u16 u32 s16 s32 f32 f16 f16x2 bf16 bf16x2")?;
    let comparison @ Comparison { ty, .. } = Comparison::take(d)?;
    let is_short = result.format().is_none() && result.width == 16;
    if (result.packed && result != ty)
        || (ty.packed && result.total_width() != 32)
        || (is_short && (ty.format().is_none() || ty.width != 16))
    {
        return d.error("these types do not go together");
    }
    let (destination, sources) = ((d.destination(result)?, result.mask()), comparison.sources(d)?);
    let truth = result.format().map_or(u64::MAX, Format::one);
    let set = move |[a, b, c]: [u64; 3]| {
        ty.each_element([a, b], |[a, b]| if comparison.holds([a, b, c]) { truth } else { 0 })
    };
    Ok(Computation::new(destination, sources, comparison.flow(), set).into())
}

pub fn selp(d: D) -> Result<Operation> {
    let ty = d.ty(SELECTED)?;
    d.compute(ty, [ty, ty, Type::PREDICATE], Flow::Select, |[a, b, c]| if c != 0 { a } else { b })
}

pub fn slct(d: D) -> Result<Operation> {
    let (ty, condition) = (d.ty(SELECTED)?, d.ty("s32 f32")?);
    let float = condition.format().map(|it| Mode { flushes: d.flag("ftz"), ..Mode::plain(it) });
    d.compute(ty, [ty, ty, condition], Flow::Bitwise { data: 2 }, move |[a, b, c]| {
        let takes_first = float.map_or(condition.number(c) >= 0, |mode| mode.input(c) >= 0.0);
        if takes_first { a } else { b }
    })
}

pub fn testp(d: D) -> Result<Operation> {
    type Test = fn(Format, u64) -> bool;
    let finite: Test = |format, a| format.decode(a).is_finite();
    let test = d.one_of::<Test>(&[
        ("finite", finite),
        ("infinite", |format, a| format.decode(a).is_infinite()),
        ("number", |format, a| !format.is_nan(a)),
        ("notanumber", Format::is_nan),
        // The ISA counts the zeros as normal.
        ("normal", |format, a| format.decode(a).is_finite() && !format.is_subnormal(a)),
        ("subnormal", Format::is_subnormal),
    ])?;
    let (ty, format) = float::unflushed(d, "f32 f64")?;
    d.compute(Type::PREDICATE, [ty], Flow::Whole, move |[a]| test(format, a).into())
}
