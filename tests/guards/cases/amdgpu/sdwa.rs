#![no_std]

include!("kernels.rs");

kernels! {
    fn high_byte(x: u32, y: u32) -> u32 { u32::from((x as i16 >> 8) as u16) ^ y }
}
