//! C (f32) = A (f16, row-major) * B (f16, column-major): a warp makes 16 x 8 with mma.m16n8k16.
//! Rust has no word for that instruction, so this takes LLVM's intrinsic by name. NVPTX only.
#![no_std]
#![feature(abi_unadjusted, f16, link_llvm_intrinsics, repr_simd, simd_ffi)]
#![allow(internal_features, improper_ctypes)]
use passmode_device::{block_idx, kernel, warp};

#[derive(Clone, Copy)]
#[repr(simd)]
pub struct H2([f16; 2]);
#[derive(Clone, Copy)]
#[repr(C)]
struct Acc(f32, f32, f32, f32);

unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.mma.m16n8k16.row.col.f32.f32"]
    fn mma(
        a0: H2,
        a1: H2,
        a2: H2,
        a3: H2,
        b0: H2,
        b1: H2,
        c0: f32,
        c1: f32,
        c2: f32,
        c3: f32,
    ) -> Acc;
}

#[kernel]
pub fn mma_gemm(a: &[H2], b: &[H2], c: &mut [[f32; 2]], n: u32, k: u32) {
    let (g, q) = (warp::lane() as usize / 4, warp::lane() as usize % 4);
    let (row, col) = (block_idx().y as usize * 16 + g, block_idx().x as usize * 8);
    let (k2, n2) = (k as usize / 2, n as usize / 2);
    let mut d = Acc(0.0, 0.0, 0.0, 0.0);
    for step in 0..k2 / 8 {
        let (top, right) = (row * k2 + step * 8 + q, (col + g) * k2 + step * 8 + q);
        let low = top + 8 * k2;
        // SAFETY: The whole warp is here, and the intrinsic touches no memory.
        d = unsafe {
            mma(a[top], a[low], a[top + 4], a[low + 4], b[right], b[right + 4], d.0, d.1, d.2, d.3)
        };
    }
    c[row * n2 + col / 2 + q] = [d.0, d.1];
    c[(row + 8) * n2 + col / 2 + q] = [d.2, d.3];
}
