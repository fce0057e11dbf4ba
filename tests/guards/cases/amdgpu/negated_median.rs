#![no_std]

include!("kernels.rs");

kernels! {
    fn limited(x: f32, y: f32) -> [f32; 2] {
        let limited = x.max(2.0).min(4.0);
        [-limited, limited * y]
    }
}
