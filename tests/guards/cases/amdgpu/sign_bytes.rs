#![no_std]

include!("kernels.rs");

kernels! {
    fn shifted(x: i32, y: u32) -> u32 {
        let (s, y) = ((x >> 24).to_le_bytes(), y.to_le_bytes());
        u32::from_le_bytes([s[1], y[2], s[2], y[0]])
    }
    fn widened(x: u32, y: u32) -> u32 {
        let (s, y) = (i32::from((x >> 24) as i8).to_le_bytes(), y.to_le_bytes());
        u32::from_le_bytes([s[1], y[2], s[3], y[0]])
    }
    fn merged(x: i32, y: u32) -> u32 { (x >> 24) as u32 | y << 8 }
}
