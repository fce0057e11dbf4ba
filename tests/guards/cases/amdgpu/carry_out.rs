#![no_std]

include!("kernels.rs");

kernels! {
    fn carried(a: u32, b: u32, c: u32, d: u32) -> [u32; 2] {
        let (sum, over) = a.wrapping_add(b).overflowing_add(c.overflowing_add(d).1.into());
        [sum, over.into()]
    }
    fn product(a: u64, b: u64, c: u32) -> [u64; 2] {
        let (sum, over) = a.wrapping_mul(b).overflowing_add(c.into());
        [sum, over.into()]
    }
}
