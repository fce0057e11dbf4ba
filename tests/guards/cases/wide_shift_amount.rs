use core::simd::prelude::*;
use core::simd::Select;

cases! {
    fn left(x, n) { if n < 64 { x << n } else { 0 } }
    fn right(x, n) { if n > 63 { 0 } else { x >> n } }
    fn member(set, key) { set & if key < 64 { 1 << key } else { 0 } }
    fn of_32_bits(x, n) { u64::from(if n < 32 { (x as u32) << n } else { 0 }) }
    fn of_16_bits(x, n) { u64::from(if n >= 16 { 0 } else { x as u16 >> n }) }
    fn of_8_bits(x, n) { u64::from(if n < 8 { (x as u8) << n } else { 0 }) }
    fn signed_amount(x, n) { if (0..64).contains(&(n as i64)) { x << n } else { 0 } }
    fn difference(x, n) {
        let n = n.wrapping_sub(x & 3);
        if n < 64 { x << n } else { 0 }
    }
    fn narrowed_amount(x, n) { if n < 64 { x.wrapping_shl(n as u32) } else { 0 } }
    fn amount_of_128_bits(x, n) {
        let n = u128::from(x & 1) << 64 | u128::from(n);
        if n < 64 { x >> n } else { 0 }
    }
    fn low_half_of_128_bits(x, n) {
        let n = u128::from(n).wrapping_mul(u128::from(x | 1));
        u64::from(if (n as u64) < 32 { x as u32 >> n as u32 } else { 0 }) ^ (n >> 64) as u64
    }
    fn masked_amount(x, n) {
        let n = n & 0xffff_ffff_0000_003f;
        n ^ if n < 64 { x << n } else { 0 }
    }
    fn by_a_mask(x, n) { x.wrapping_shl(n as u32) & u64::from(n < 64).wrapping_neg() }
    fn in_a_loop(x, n) {
        (0..x & 7).map(|i| n.wrapping_add(i)).fold(0, |set, n| set | if n < 64 { 1 << n } else { 0 })
    }
    fn in_lanes(x, n) {
        let (x, n) = (u64x2::from([x, n]), u64x2::from([n, x]));
        n.simd_lt(Simd::splat(64)).select(x << n, Simd::splat(0)).reduce_xor()
    }
}
