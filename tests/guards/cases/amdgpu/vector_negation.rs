#![feature(portable_simd)]
#![no_std]

include!("kernels.rs");

kernels! {
    fn pair(x: [f32; 2]) -> [f32; 2] { (-core::simd::f32x2::from_array(x)).to_array() }
}
