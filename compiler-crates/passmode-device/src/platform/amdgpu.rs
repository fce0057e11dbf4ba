//! AMD's GPUs.

use core::intrinsics::gpu;

use passmode_protocol::name;

use super::Source;
use crate::Dim3;

// SAFETY: These are the signatures of LLVM's intrinsics and of passmode's builtins.
unsafe extern "unadjusted" {
    #[link_name = "llvm.amdgcn.workitem.id.x"]
    safe fn workitem_x() -> u32;
    #[link_name = "llvm.amdgcn.workitem.id.y"]
    safe fn workitem_y() -> u32;
    #[link_name = "llvm.amdgcn.workitem.id.z"]
    safe fn workitem_z() -> u32;
    #[link_name = "llvm.amdgcn.workgroup.id.x"]
    safe fn workgroup_x() -> u32;
    #[link_name = "llvm.amdgcn.workgroup.id.y"]
    safe fn workgroup_y() -> u32;
    #[link_name = "llvm.amdgcn.workgroup.id.z"]
    safe fn workgroup_z() -> u32;
    #[link_name = "llvm.amdgcn.s.barrier"]
    safe fn s_barrier();
    #[link_name = "llvm.amdgcn.wavefrontsize"]
    pub safe fn warp_size() -> u32;
    #[link_name = "llvm.amdgcn.mbcnt.lo"]
    safe fn count_lower_lanes_low(lanes: u32, start: u32) -> u32;
    #[link_name = "llvm.amdgcn.mbcnt.hi"]
    safe fn count_lower_lanes_high(lanes: u32, start: u32) -> u32;
    #[link_name = "llvm.amdgcn.ds.bpermute"]
    safe fn ds_bpermute(byte_offset: u32, value: u32) -> u32;
    #[link_name = "llvm.amdgcn.ballot.i64"]
    safe fn active_ballot(vote: bool) -> u64;
    #[link_name = "llvm.amdgcn.wave.barrier"]
    safe fn wave_barrier();
    #[link_name = name!(WORKGROUP_RELEASE)]
    safe fn workgroup_release();
    #[link_name = name!(WORKGROUP_ACQUIRE)]
    safe fn workgroup_acquire();
}

/// The start of HSA's kernel dispatch packet.
#[repr(C)]
struct Dispatch {
    header_and_setup: u32,
    workgroup_size: [u16; 3],
    /// In threads, not in workgroups.
    grid_size: [u32; 3],
}

#[inline(always)]
fn dispatch() -> &'static Dispatch {
    // SAFETY: Every kernel is started by such a packet, which stays unchanged while it runs.
    unsafe { &*gpu::amdgpu_dispatch_ptr().cast() }
}

#[inline(always)]
pub fn thread_idx() -> Dim3 {
    Dim3 { x: workitem_x(), y: workitem_y(), z: workitem_z() }
}

#[inline(always)]
pub fn block_idx() -> Dim3 {
    Dim3 { x: workgroup_x(), y: workgroup_y(), z: workgroup_z() }
}

#[inline(always)]
pub fn block_dim() -> Dim3 {
    let [x, y, z] = dispatch().workgroup_size;
    Dim3 { x: x.into(), y: y.into(), z: z.into() }
}

#[inline(always)]
pub fn grid_dim() -> Dim3 {
    let ([x, y, z], block) = (dispatch().grid_size, block_dim());
    // No size is zero. Saying so spares each division its check.
    let blocks = |threads: u32, size: u32| threads.div_ceil(size.max(1));
    Dim3 { x: blocks(x, block.x), y: blocks(y, block.y), z: blocks(z, block.z) }
}

/// The instruction alone orders no memory access.
#[inline(always)]
pub fn barrier() {
    workgroup_release();
    s_barrier();
    workgroup_acquire();
}

#[inline(always)]
pub fn dynamic_shared<T>() -> *mut T {
    gpu::gpu_launch_sized_workgroup_mem()
}

#[inline(always)]
pub fn lane() -> u32 {
    count_lower_lanes_high(u32::MAX, count_lower_lanes_low(u32::MAX, 0))
}

#[inline(always)]
pub fn shuffle(_members: u64, value: u32, source: Source, operand: u32) -> u32 {
    ds_bpermute(source.lane(operand) * 4, value)
}

#[inline(always)]
pub fn ballot(members: u64, vote: bool) -> u64 {
    active_ballot(vote) & members
}

/// Lanes that are at the same call run in step, so only their accesses need an order.
#[inline(always)]
pub fn sync(_members: u64) {
    workgroup_release();
    wave_barrier();
    workgroup_acquire();
}
