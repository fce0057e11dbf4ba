#![no_std]

include!("kernels.rs");

kernels! {
    fn scaled(x: [f32; 2]) -> [f32; 2] { [x[0], x[1] * 3.0] }
}
