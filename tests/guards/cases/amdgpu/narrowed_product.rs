#![feature(f16)]
#![no_std]

include!("kernels.rs");

kernels! {
    fn product(a: f32, b: f32) -> u16 { ((a * b) as f16).to_bits() }
    fn negated(a: f32, b: f32) -> u16 { (-(a * b) as f16).to_bits() }
}
