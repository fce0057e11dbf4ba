/// Keeps the arithmetic in 32 bits.
fn result(count: u32) -> u64 {
    core::hint::black_box(count).into()
}

fn joined(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

cases! {
    fn empty_words(x, _) { result((x | 1).leading_zeros() / 32) }
    fn of_one_bit(x, _) { result((x & 4).leading_zeros() >> 5) }
    fn other_count_for_zero(x, _) { result(if x == 0 { 32 } else { x.leading_zeros() }) }
    fn logarithm(x, _) { result((x | 2).ilog2() / 32) }
    fn of_128_bits(x, y) { result(joined(x, y).leading_zeros()) }
    fn words_of_128_bits(x, y) { result(joined(x | 1, y).leading_zeros() / 32) }
}
