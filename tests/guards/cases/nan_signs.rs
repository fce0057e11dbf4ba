use core::simd::prelude::*;

fn half(bits: u64) -> f16 {
    f16::from_bits(bits as u16)
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// Keeps the optimizer from seeing that the bits are taken.
fn bits_of<T: Copy>(value: T) -> u64 {
    let mut bits = 0_u64;
    // SAFETY: Every type here has at most eight bytes, and no padding.
    unsafe { (&raw mut bits).cast::<T>().write_unaligned(core::hint::black_box(value)) };
    bits
}

#[inline(never)]
fn through_a_call(x: f32) -> f32 {
    -x.abs()
}

cases! {
    fn negated_half(x, _) { bits_of(-half(x)) }
    fn negated_single(x, _) { bits_of(-single(x)) }
    fn negated_double(x, _) { bits_of(-f64::from_bits(x)) }
    fn absolute_half(x, _) { bits_of(half(x).abs()) }
    fn absolute_single(x, _) { bits_of(single(x).abs()) }
    fn absolute_double(x, _) { bits_of(f64::from_bits(x).abs()) }
    fn returned(x, _) { through_a_call(single(x)).to_bits().into() }
    fn sign_of_half(x, y) { bits_of(half(x).copysign(half(y))) }
    fn sign_of_single(x, y) { bits_of(single(x).copysign(-single(y))) }
    fn constant_sign(x, _) { bits_of(f64::from_bits(x).copysign(-1.0)) }
    fn sign_then_arithmetic(x, _) { bits_of(3_f32.copysign(-single(x)) + 1.0) }
    fn by_xor(x, _) { bits_of(f32::from_bits(single(x).to_bits() ^ 1 << 31)) }
    fn by_sum(x, y) {
        let x = core::hint::black_box(single(x));
        bits_of(f32::from_bits(x.to_bits().wrapping_add(1 << 31))) ^ u64::from(x < single(y))
    }
    fn chosen(x, y) { bits_of(if y & 1 == 0 { -single(x) } else { single(x).abs() }) }
    fn in_a_loop(x, y) {
        bits_of((0..y & 7).fold(single(x), |x, i| if i == 5 { x.abs() } else { -x }))
    }
    fn also_compared(x, y) {
        let x = single(x).abs();
        bits_of(x) + u64::from(x < single(y))
    }
    fn sign_tested(x, y) {
        let x = if y & 1 == 0 { -f64::from_bits(x) } else { f64::from_bits(y) };
        x.is_sign_negative().into()
    }
    fn pair_of_halves(x, y) { bits_of([-half(x), -half(y), half(x).abs(), half(y).abs()]) }
    fn lanes(x, y) { bits_of(-f32x2::from([single(x), single(y)])) }
    fn absolute_lanes(x, y) { bits_of(f32x2::from([single(x), single(y)]).abs()) }
    fn as_another_float(x, y) {
        // SAFETY: Any bits are a float.
        let double: f64 = unsafe { core::mem::transmute(-f32x2::from([single(x), single(y & 0xff)])) };
        (double * 2.0).to_bits()
    }
}
