#![no_std]

include!("kernels.rs");

kernels! {
    fn sum(x: u32) -> u32 { x.saturating_add(1000) }
    fn difference(x: u32) -> u32 { x.saturating_sub(1000) }
}
