//! The CPU device.

use passmode_protocol::cpu::{Collective, Thread, WARP_SIZE};

use super::Source;
use crate::Dim3;
use crate::compiler::thread_slot;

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
pub fn shuffle(value: u32, source: Source, operand: u32) -> u32 {
    meet(Collective::Shuffle, value, source.lane(operand))
}

#[inline]
pub fn ballot(vote: bool) -> u64 {
    meet(Collective::Ballot, vote.into(), 0).into()
}
