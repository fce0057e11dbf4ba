#![no_std]

include!("kernels.rs");

kernels! {
    fn swapped(x: u64) -> u64 { x.swap_bytes() }
}
