#![no_std]

include!("kernels.rs");

kernels! {
    fn word(x: u32, y: u64) -> [u64; 2] { [!u64::from(x) | y, !u64::from(x)] }
}
