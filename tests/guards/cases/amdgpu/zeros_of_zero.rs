#![no_std]

include!("kernels.rs");

kernels! {
    fn trailing(; x: u64) -> u32 { x.swap_bytes().trailing_zeros() }
}
