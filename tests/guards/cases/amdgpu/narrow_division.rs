#![no_std]

include!("kernels.rs");

kernels! {
    fn quotient(a: u32, b: u32) -> u32 { (a >> 8) / (b >> 8) }
    fn remainder(a: u32, b: u32) -> u32 { (a & 0xff_ffff) % (b & 0xff_ffff) }
    fn shared(; a: u32, b: u32) -> u32 { (a >> 9) / (b >> 9) }
    fn from_i8(a: i8, b: i8) -> i32 { i32::from(a) / i32::from(b) }
    fn from_i16(a: i16, b: i16) -> i64 { i64::from(a) / i64::from(b) }
    fn from_i32(a: i32, b: i32) -> i64 { i64::from(a) / i64::from(b) }
    // When size matters, instruction selection narrows even a division by a constant.
    fn by_three(a: u32) -> u32 { (a & 0x7f_ffff) / 3 }
}
