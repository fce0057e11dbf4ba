//! What LLVM compiles well for both GPUs.

use core::mem::transmute;

use super::Packed;

#[derive(Clone, Copy)]
#[repr(simd)]
pub struct Halves([f16; 2]);

// SAFETY: These are the signatures of LLVM's intrinsics.
#[allow(improper_ctypes)]
unsafe extern "unadjusted" {
    #[link_name = "llvm.fma.v2f16"]
    safe fn fma(a: Halves, b: Halves, c: Halves) -> Halves;
    #[link_name = "llvm.minimumnum.v2f16"]
    safe fn min(a: Halves, b: Halves) -> Halves;
    #[link_name = "llvm.maximumnum.v2f16"]
    safe fn max(a: Halves, b: Halves) -> Halves;
}

#[inline(always)]
pub fn halves(word: u32) -> Halves {
    // SAFETY: Any 32 bits are two `f16`.
    unsafe { transmute(word) }
}

#[inline(always)]
pub fn f16_from_f32(value: f32) -> u16 {
    (value as f16).to_bits()
}

#[inline(always)]
pub fn f16_to_f32(bits: u16) -> f32 {
    f16::from_bits(bits) as f32
}

#[inline(always)]
pub fn f16x2(operation: Packed) -> u32 {
    let result = match operation {
        Packed::MulAdd(a, b, c) => fma(halves(a), halves(b), halves(c)),
        Packed::Min(a, b) => min(halves(a), halves(b)),
        Packed::Max(a, b) => max(halves(a), halves(b)),
    };
    // SAFETY: Any 32 bits are a `u32`.
    unsafe { transmute(result) }
}
