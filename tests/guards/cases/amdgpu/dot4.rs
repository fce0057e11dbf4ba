#![no_std]

include!("kernels.rs");

kernels! {
    fn rounded(a: u32, b: u32) -> u32 {
        let product = (a & 255) * (b & 255);
        product + (product & 1)
    }
    fn mixed(a: u8, b: u8, c: u8, d: u8) -> u32 {
        let [a, b, c, d] = [a, b, c, d].map(u32::from);
        a * b + ((c * d) ^ 0x55)
    }
    fn signed(a: i8, b: i8, c: i8, d: i8) -> i32 {
        let [a, b, c, d] = [a, b, c, d].map(i32::from);
        a * b + (c * d).min(9)
    }
}
