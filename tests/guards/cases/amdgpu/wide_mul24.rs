#![no_std]

include!("kernels.rs");

kernels! {
    fn accumulate(a: u64, b: u64, c: u64) -> u64 { ((a & 0xff_ffff) * (b & 0xff_ffff)).wrapping_add(c) }
}
