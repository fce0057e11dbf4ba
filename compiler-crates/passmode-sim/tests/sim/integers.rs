//! Integer instructions on seeded inputs, against Rust's arithmetic on `i128`.

use crate::form::Form;
use crate::table::expand;
use crate::types::{Type, mask};

/// `oracle` gets the width of the first input and the inputs' values, and its result is cut to fit.
/// It gives `None` where the ISA leaves the result open.
#[track_caller]
fn agrees<const N: usize>(forms: &str, oracle: impl Fn(u32, [i128; N]) -> Option<i128>) {
    for name in expand(&forms.replace("INT", "{u,s}{16,32,64}")) {
        let form = Form::new(&name, N, 1);
        form.assert_on(&form.sample(500), |row, result| {
            let values = std::array::from_fn(|index| form.inputs[index].integer(row[index]));
            let ty = form.results[0];
            let fit = |value: i128| ty.integer(value as u64) as u64 & mask(ty.register_bits());
            oracle(form.inputs[0].bits, values).is_none_or(|value| fit(value) == result)
        });
    }
}

fn saturate(value: i128) -> Option<i128> {
    Some(value.clamp(i32::MIN.into(), i32::MAX.into()))
}

#[test]
fn arithmetic() {
    agrees("add.INT", |_, [a, b]| Some(a + b));
    agrees("sub.INT", |_, [a, b]| Some(a - b));
    agrees("add.sat.s32", |_, [a, b]| saturate(a + b));
    agrees("sub.sat.s32", |_, [a, b]| saturate(a - b));
    agrees("mul.wide.{u,s}{16,32}", |_, [a, b]| Some(a * b));
    agrees("mul.lo.INT", |_, [a, b]| Some(a.wrapping_mul(b)));
    agrees("mul.hi.INT", |bits, [a, b]| Some(a.wrapping_mul(b) >> bits));
    agrees("mad.lo.INT", |_, [a, b, c]| Some(a.wrapping_mul(b).wrapping_add(c)));
    agrees("mad.hi.INT", |bits, [a, b, c]| Some((a.wrapping_mul(b) >> bits) + c));
    agrees("mad.hi.sat.s32", |_, [a, b, c]| saturate(((a * b) >> 32) + c));
    agrees("mad.wide.{u,s}{16,32}", |_, [a, b, c]| Some(a * b + c));
    agrees("div.INT", |bits, [a, b]| a.checked_div(b).filter(|q| b != -1 || *q != 1 << (bits - 1)));
    agrees("rem.INT", |_, [a, b]| a.checked_rem(b));
    agrees("sad.INT", |_, [a, b, c]| Some((a - b).abs() + c));
    agrees("abs.s{16,32,64}", |_, [a]| Some(a.abs()));
    agrees("neg.s{16,32,64}", |_, [a]| Some(-a));
    agrees("min.INT", |_, [a, b]| Some(a.min(b)));
    agrees("max.INT", |_, [a, b]| Some(a.max(b)));
}

#[test]
fn comparisons() {
    agrees("setp.eq.INT", |_, [a, b]| Some((a == b).into()));
    agrees("setp.ne.INT", |_, [a, b]| Some((a != b).into()));
    agrees("setp.lt.INT", |_, [a, b]| Some((a < b).into()));
    agrees("setp.le.INT", |_, [a, b]| Some((a <= b).into()));
    agrees("setp.gt.INT", |_, [a, b]| Some((a > b).into()));
    agrees("setp.ge.INT", |_, [a, b]| Some((a >= b).into()));
    agrees("selp.INT", |_, [a, b, p]| Some(if p == 1 { a } else { b }));
}

#[test]
fn bits() {
    agrees("and.b{16,32,64}", |_, [a, b]| Some(a & b));
    agrees("or.b{16,32,64}", |_, [a, b]| Some(a | b));
    agrees("xor.b{16,32,64}", |_, [a, b]| Some(a ^ b));
    agrees("not.b{16,32,64}", |_, [a]| Some(!a));
    agrees("shl.b{16,32,64}", |_, [a, n]| Some(a << n.min(64)));
    agrees("shr.INT", |_, [a, n]| Some(a >> n.min(64)));
    agrees("shf.l.wrap.b32", |_, [a, b, n]| Some((b << 32 | a) << (n % 32) >> 32));
    agrees("shf.l.clamp.b32", |_, [a, b, n]| Some((b << 32 | a) << n.min(32) >> 32));
    agrees("shf.r.wrap.b32", |_, [a, b, n]| Some((b << 32 | a) >> (n % 32)));
    agrees("shf.r.clamp.b32", |_, [a, b, n]| Some((b << 32 | a) >> n.min(32)));
    agrees("popc.b{32,64}", |_, [a]| Some(a.count_ones().into()));
    agrees("clz.b{32,64}", |bits, [a]| Some((a.leading_zeros() + bits - 128).into()));
    agrees("brev.b{32,64}", |bits, [a]| Some(a.reverse_bits() >> (128 - bits)));
    agrees("bfind.{u,s}{32,64}", |_, [a]| Some(127 - i128::from(a.max(!a).leading_zeros())));
    agrees("bfe.u{32,64}", |_, [a, at, length]| Some(a >> byte(at) & ((1 << byte(length)) - 1)));
    agrees("bfe.s{32,64}", |_, [a, at, length]| {
        let spare = 128 - byte(length);
        Some((a >> byte(at)).checked_shl(spare).map_or(0, |field| field >> spare))
    });
    agrees("bfi.b{32,64}", |_, [a, b, at, length]| {
        let field = ((1 << byte(length)) - 1) << byte(at);
        Some(b & !field | a << byte(at) & field)
    });
    agrees("prmt.b32", |_, [a, b, selector]| {
        let pick = |index: u32| {
            let digit = selector >> (4 * index) & 15;
            let byte = ((b << 32 | a) >> (8 * (digit & 7))) as i8;
            i128::from(if digit < 8 { byte } else { byte >> 7 } as u8) << (8 * index)
        };
        Some((0..4).map(pick).sum())
    });
}

/// A bit field's position or length. All above 64 act alike.
fn byte(operand: i128) -> u32 {
    u32::from(operand as u8).min(64)
}

#[test]
fn conversions() {
    let types = expand("{u,s}{8,16,32,64}");
    for to in &types {
        let (min, max) = Type::named(to).unwrap().range();
        for from in &types {
            agrees(&format!("cvt.{to}.{from}"), |_, [a]| Some(a));
            // `.sat` is illegal where every value fits.
            let (low, high) = Type::named(from).unwrap().range();
            if low < min || high > max {
                agrees(&format!("cvt.sat.{to}.{from}"), |_, [a]| Some(a.clamp(min, max)));
            }
        }
    }
}
