#![feature(f16)]
#![no_std]

include!("kernels.rs");

kernels! {
    fn pair(a: [f16; 2], b: [f64; 2]) -> [f16; 2] { [0, 1].map(|i| a[i].copysign(b[i] as f16)) }
}
