#![no_std]

include!("kernels.rs");

kernels! {
    fn single(x: f32, y: f32) -> f32 { if x < 7.5 || x > 7.5 { y } else { 7.5 } }
    fn double(x: f64, y: f64) -> f64 { if x < 7.5 || x > 7.5 { y } else { 7.5 } }
}
