//! Exported items with the names that LLVM makes up in PTX.
#![no_std]
#![allow(non_upper_case_globals)]

use core::hint::black_box;

use passmode_device::kernel;

macro_rules! statics {
    ($($name:ident = $symbol:literal, $bit:literal;)*) => {
        $(#[unsafe(export_name = $symbol)] pub static mut $name: u32 = 1 << $bit;)*

        #[inline(always)]
        fn all() -> u32 {
            unsafe { 0 $(| $name)* }
        }
    };
}

statics! {
    A = "k_param_0", 0;
    B = "helper_param_0", 1;
    C = "func_retval0", 2;
    D = "__local_depot0", 3;
    E = "__local_depot1", 4;
    F = "retval0", 5;
    G = "prototype_0", 6;
    H = "$L__BB0_1", 7;
}

pub struct Ring(&'static Ring, u32);

#[unsafe(no_mangle)]
pub static k_param_1: Ring = Ring(&k_param_1, 1 << 8);

#[unsafe(no_mangle)]
#[inline(never)]
pub fn param0(x: u32) -> u32 {
    black_box(x)
}

#[unsafe(no_mangle)]
#[inline(never)]
pub fn helper(x: u32) -> u32 {
    if x > 0 { black_box(param0 as fn(u32) -> u32)(all()) } else { 0 }
}

#[kernel]
pub fn k(x: u32, out: &mut [u32; 3]) {
    *out = [param0(all()), helper(x), black_box(&k_param_1).0.1];
}

#[kernel]
pub fn param1(out: &mut u32) {
    *out = 5;
}
