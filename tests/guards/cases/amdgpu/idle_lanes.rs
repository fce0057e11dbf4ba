#![no_std]

include!("kernels.rs");

kernels! {
    fn differ(; a: u32, b: u32, x: f32, y: f32) -> u32 { a.wrapping_add(((a < b) ^ (x < y)).into()) }
}
