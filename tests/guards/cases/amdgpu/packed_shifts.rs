#![no_std]

include!("kernels.rs");

kernels! {
    fn pair(x: i32, y: i32) -> i32 { (x >> 4).clamp(0, 255) | (y >> 4).clamp(0, 255) << 8 }
}
