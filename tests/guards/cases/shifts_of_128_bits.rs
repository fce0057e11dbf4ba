fn joined(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

fn mixed(value: u128) -> u64 {
    value as u64 ^ ((value >> 64) as u64).rotate_left(13)
}

/// Takes the inputs to both sides of 64, and to 0, 64 and 127 themselves.
fn amount(x: u64) -> u32 {
    x as u32 & 127
}

cases! {
    fn left(x, n) { mixed(joined(x, !x >> 3) << amount(n)) }
    fn right(x, n) { mixed(joined(x, !x >> 3) >> amount(n)) }
    fn signed(x, n) { mixed((joined(x, !x >> 3) as i128 >> amount(n)) as u128) }
    fn low_half_of_a_mask(_, n) { ((u128::MAX << amount(n)) as u64).leading_zeros().into() }
    fn low_half_of_a_bit(x, n) {
        let bit = (1_u128 << amount(n)) as u64;
        (x & bit == bit).into()
    }
    fn high_half_of_a_bit(x, n) {
        let bit = (1_u128 << 127 >> amount(n) >> 64) as u64;
        (x & bit == bit).into()
    }
    fn as_a_divisor(_, n) { (1.5 / ((1_u128 << amount(n)) as u64) as f64).to_bits() }
    fn quotient(x, y) { mixed(u128::MAX / (joined(x, y) | 1)) ^ mixed((1 << 127) % (joined(y, x) | 2)) }
}
