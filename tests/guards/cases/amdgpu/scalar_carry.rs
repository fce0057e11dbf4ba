#![no_std]

include!("kernels.rs");

kernels! {
    fn sum(high: u64; low: u128, other: u128) -> u128 { (low ^ u128::from(high) << 64).wrapping_add(other) }
    fn difference(high: u64; low: u128, other: u128) -> u128 { (low ^ u128::from(high) << 64).wrapping_sub(other) }
}
