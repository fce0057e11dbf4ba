#![feature(abi_unadjusted, link_llvm_intrinsics)]
#![allow(internal_features)]
#![no_std]

include!("kernels.rs");

kernels! {
    fn dot4(a: u32, b: u32) -> u32 {
        let product = (a & 255) * (b & 255);
        udot4(a, b, 0, false) ^ (product + (product & 1))
    }
    fn bitop3(a: u32, b: u32, c: u32) -> u32 {
        let differ = a ^ b;
        truth_table(a, b, c, 0xe8) + ((differ | c) ^ (differ & a))
    }
}

unsafe extern "unadjusted" {
    #[link_name = "llvm.amdgcn.udot4"]
    safe fn udot4(a: u32, b: u32, sum: u32, saturate: bool) -> u32;
    #[link_name = "llvm.amdgcn.bitop3.i32"]
    safe fn truth_table(a: u32, b: u32, c: u32, table: u32) -> u32;
}
