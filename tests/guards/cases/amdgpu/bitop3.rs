#![no_std]

include!("kernels.rs");

kernels! {
    fn word(a: u32, b: u32, c: u32) -> u32 { ((a ^ b) | c) ^ ((a ^ b) & a) }
    fn half(a: u16, b: u16, c: u16) -> u16 { ((a ^ b) | c) ^ ((a ^ b) & a) }
}
