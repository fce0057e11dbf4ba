//! The CPU device.

use passmode_protocol::cpu::{Collective, Thread, WARP_SIZE};

use super::{EVERY_LANE, Packed, Source};
use crate::Dim3;
use crate::compiler::thread_slot;
use crate::half::software::F16;

#[inline]
fn thread() -> &'static Thread {
    // SAFETY: The slot is null until a kernel's entry stores the launcher's record, which outlasts
    // the kernel. No reference to it leaves this module.
    unsafe { (*thread_slot()).cast::<Thread>().as_ref() }.expect("no kernel is running")
}

#[inline]
fn meet(kind: Collective, value: u32, lane: u32) -> u32 {
    let thread: *const Thread = thread();
    // SAFETY: This is the running thread's record. The threads that ran meanwhile have put theirs
    // in the slot, so it is written again.
    unsafe {
        let result = ((*thread).meet)(thread, kind, value, lane);
        *thread_slot() = thread.cast();
        result
    }
}

#[inline]
fn dim3([x, y, z]: [u32; 3]) -> Dim3 {
    Dim3 { x, y, z }
}

#[inline]
pub fn thread_idx() -> Dim3 {
    dim3(thread().thread_index)
}

#[inline]
pub fn block_idx() -> Dim3 {
    dim3(thread().block_index)
}

#[inline]
pub fn block_dim() -> Dim3 {
    dim3(thread().block_size)
}

#[inline]
pub fn grid_dim() -> Dim3 {
    dim3(thread().grid_size)
}

#[inline]
pub fn barrier() {
    meet(Collective::Barrier, 0, 0);
}

#[inline]
pub fn dynamic_shared<T>() -> *mut T {
    thread().dynamic_shared.cast()
}

#[inline]
pub fn warp_size() -> u32 {
    WARP_SIZE
}

#[inline]
pub fn lane() -> u32 {
    let (thread, block) = (thread_idx(), block_dim());
    ((thread.z * block.y + thread.y) * block.x + thread.x) % WARP_SIZE
}

#[inline]
pub fn shuffle(members: u64, value: u32, source: Source, operand: u32) -> u32 {
    let lane = source.lane(operand);
    if members == EVERY_LANE {
        return meet(Collective::Shuffle, value, lane);
    }
    // Only a ballot can name its members, so the value crosses bit by bit.
    let mut result = 0;
    for bit in 0..u32::BITS {
        result |= (ballot(members, value >> bit & 1 == 1) >> lane & 1) << bit;
    }
    result as u32
}

#[inline]
pub fn ballot(members: u64, vote: bool) -> u64 {
    let named = if members as u32 == u32::MAX { 0 } else { members as u32 };
    meet(Collective::Ballot, vote.into(), named).into()
}

/// A block's threads share one of the host's, so meeting is enough.
#[inline]
pub fn sync(members: u64) {
    ballot(members, false);
}

#[inline]
pub fn f16_from_f32(value: f32) -> u16 {
    F16.round(value.into())
}

#[inline]
pub fn f16_to_f32(bits: u16) -> f32 {
    F16.widen(bits)
}

#[inline]
pub fn f16x2(operation: Packed) -> u32 {
    F16.apply(operation)
}
