#![no_std]

use passmode_device::Float;

include!("kernels.rs");

kernels! {
    fn fraction(x: f32) -> f32 { if x.is_nan() { x } else { (x - x.floor()).min(0.99999994) } }
}
