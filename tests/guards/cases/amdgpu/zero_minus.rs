#![no_std]

include!("kernels.rs");

kernels! {
    fn single(x: f32, y: f32) -> f32 { (0.0 - x) * y }
}
