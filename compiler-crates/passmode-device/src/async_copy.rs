//! Copies from global to shared memory that go on while the thread computes: PTX's `cp.async`,
//! which needs `sm_80`. On AMD's GPUs and the CPU device a copy is done as soon as it is started.
//!
//! A thread waits only for its own copies. Others see them after a [`barrier`](crate::barrier).

use crate::{Shared, platform};

/// Starts to copy a value that is aligned to 4 bytes or more. At 16 it is fastest.
///
/// # Safety
///
/// `from` lies in global memory, which is where a kernel's reference arguments point. Until this
/// thread has waited for the copy, nothing writes `from`, and nothing accesses `to`. A barrier must
/// lie between any other thread's access to `to` and the time from this call to that wait.
#[inline(always)]
pub unsafe fn start<T: Copy>(to: Shared<T>, from: &T) {
    const { assert!(align_of::<T>() >= 4, "an asynchronous copy needs an alignment of 4 bytes") };
    #[cfg(all(passmode, target_arch = "nvptx64"))]
    {
        let (to, from) = (to.as_ptr().cast::<u8>(), (&raw const *from).cast::<u8>());
        let bytes = align_of::<T>().min(16);
        for piece in 0..size_of::<T>() / bytes {
            let offset = piece * bytes;
            // SAFETY: The piece is aligned, and lies within both values. The rest is the caller's.
            unsafe { crate::compiler::start_copy(to.add(offset), from.add(offset), bytes) };
        }
    }
    #[cfg(not(all(passmode, target_arch = "nvptx64")))]
    // SAFETY: The caller rules out a race.
    unsafe {
        to.write(*from);
    }
}

/// Makes a group of the copies that this thread has started since its last group.
#[inline(always)]
pub fn commit() {
    platform::commit_copies();
}

/// Waits for this thread's groups, except for the `PENDING` latest.
#[inline(always)]
pub fn wait<const PENDING: u32>() {
    platform::await_copies::<PENDING>();
}

/// Waits for all of this thread's copies, in a group or not.
#[inline(always)]
pub fn wait_all() {
    platform::await_all_copies();
}
