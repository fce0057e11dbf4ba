//! All threads get the same `&mut`, so it is `noalias` only where they cannot communicate.
//@ run: IR build --emit llvm-ir
//@ run: PTX build
//@ run: WRITABLE build --emit llvm-ir -- -Zllvm-writable
#![feature(abi_unadjusted, link_llvm_intrinsics, stdarch_nvptx)]

use core::arch::nvptx::{_syncthreads, _thread_idx_x};
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU32, fence};

// WRITABLE-NOT: writable
// IR: @alone(ptr noalias {{.*}} %p0)
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn alone(to: &mut [u32; 64]) {
    to[_thread_idx_x() as usize] = 1;
}

// IR: @barrier(ptr nofree {{[^%]*}} %p0, i64 {{[^%]*}} %p1, ptr noalias {{[^%]*}} readonly
// PTX-LABEL: .entry barrier(
// PTX: bar.sync
// PTX: bar.sync
// PTX: ld.global.b32
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn barrier(shared: &mut [u32], seven: &u32) {
    let thread = _thread_idx_x();
    if thread == 0 {
        shared[0] = 0;
    }
    _syncthreads();
    if thread == 1 {
        shared[0] = *seven;
    }
    _syncthreads();
    if thread == 0 {
        shared[1] = shared[0];
    }
}

// IR: @atomic(ptr noundef nonnull align 4 %p0, i64 {{[^%]*}} %p1, ptr nofree
// PTX-LABEL: .entry atomic(
// PTX-NOT: .nc
// PTX: atom.global.add.u32
// PTX-NOT: .nc
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn atomic(counters: &[AtomicU32], to: &mut u32) {
    *to = counters[0].fetch_add(1, Relaxed);
}

// IR: @fenced(ptr nofree
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn fenced(to: &mut u32) {
    *to = 1;
    fence(SeqCst);
}

// IR: @volatile(ptr nofree
#[unsafe(no_mangle)]
pub unsafe extern "gpu-kernel" fn volatile(to: &mut u32, flag: *const u32) {
    *to = flag.read_volatile();
}

// IR: @unknown_callee(ptr nofree
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn unknown_callee(to: &mut u32, callee: fn() -> u32) {
    *to = callee();
}

unsafe extern "unadjusted" {
    #[link_name = "llvm.readcyclecounter"]
    safe fn cycles() -> u64;
    #[link_name = "llvm.nvvm.shfl.sync.idx.i32"]
    safe fn shuffle(lanes: u32, value: u32, lane: u32, last_lane: u32) -> u32;
}

// It looks harmless, but no list says so.
// IR: @unknown_intrinsic(ptr nofree
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn unknown_intrinsic(to: &mut u64) {
    *to = cycles();
}

// IR: @known_intrinsic(ptr noalias
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn known_intrinsic(to: &mut u32) {
    *to = shuffle(!0, *to, 0, 31).rotate_left(*to);
}

// IR: @through_helpers(ptr nofree
// IR: call void @{{.*}}waits{{.*}}(ptr nofree
// IR-DAG: define internal void @{{.*}}waits{{.*}}(ptr nofree
// IR-DAG: define internal void @{{.*}}works{{.*}}(ptr noalias
#[unsafe(no_mangle)]
pub extern "gpu-kernel" fn through_helpers(to: &mut u32) {
    waits(to);
    works(to);
}

#[inline(never)]
fn waits(to: &mut u32) {
    *to = 1;
    unsafe { _syncthreads() };
    *to += 1;
}

#[inline(never)]
fn works(to: &mut u32) {
    *to += 1;
}
