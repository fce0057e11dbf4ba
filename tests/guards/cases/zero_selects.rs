use core::simd::prelude::*;
use core::simd::Select;

/// All comparisons with each zero, with the zero in each arm.
macro_rules! choices {
    ($float:ty, $x:expr) => {{
        let x = <$float>::from_bits($x as _);
        let results = [
            if x < 0.0 { x } else { 0.0 },
            if x < 0.0 { x } else { -0.0 },
            if x > 0.0 { x } else { 0.0 },
            if x > 0.0 { x } else { -0.0 },
            if x <= 0.0 { x } else { 0.0 },
            if x >= 0.0 { x } else { 0.0 },
            if x <= 0.0 { x } else { -0.0 },
            if x >= 0.0 { x } else { -0.0 },
            if x < 0.0 { 0.0 } else { x },
            if x > 0.0 { -0.0 } else { x },
        ];
        results.iter().fold(0, |signs, it| signs << 1 | u64::from(it.is_sign_negative()))
    }};
}

cases! {
    fn halves(x, _) { choices!(f16, x) }
    fn singles(x, _) { choices!(f32, x) }
    fn doubles(x, _) { choices!(f64, x) }
    fn negative_part(x, _) {
        let x = f32::from_bits(x as u32);
        (if x < 0.0 { x } else { 0.0 }).to_bits().into()
    }
    fn positive_part(x, _) {
        let x = f64::from_bits(x);
        (if x >= 0.0 { x } else { 0.0 }).to_bits()
    }
    fn computed_twice(x, y) {
        let [a, b, c] = [x as u16, y as u16, (y >> 16) as u16].map(f16::from_bits);
        let chosen = if (if a > b { c } else { a }) >= 0.0 { if a > b { c } else { a } } else { 0.0 };
        chosen.to_bits().into()
    }
    fn lanes(x, y) {
        let (x, limits) = (f64x2::from_bits([x, y].into()), f64x2::from([0.0, 1.0]));
        x.simd_lt(limits).select(x, limits).to_bits().reduce_xor()
    }
}
