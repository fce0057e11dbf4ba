#![feature(f16)]
#![no_std]

include!("kernels.rs");

kernels! {
    fn pair(x: f16) -> [f16; 2] { [x, -0.0] }
}
