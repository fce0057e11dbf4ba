//! What differs between devices. Each has the same functions: in its own module, in `gpu`, or in
//! `emulated`.

#[cfg_attr(target_arch = "nvptx64", path = "nvptx.rs")]
#[cfg_attr(target_arch = "amdgpu", path = "amdgpu.rs")]
#[cfg_attr(not(any(target_arch = "nvptx64", target_arch = "amdgpu")), path = "host.rs")]
mod device;

#[cfg(not(target_arch = "nvptx64"))]
mod emulated;
#[cfg(any(target_arch = "nvptx64", target_arch = "amdgpu"))]
mod gpu;

pub use self::device::*;
#[cfg(not(target_arch = "nvptx64"))]
pub use self::emulated::*;
#[cfg(any(target_arch = "nvptx64", target_arch = "amdgpu"))]
pub use self::gpu::*;

/// The `members` of a call that the whole warp makes. They have a bit for each lane.
pub const EVERY_LANE: u64 = u64::MAX;

#[derive(Clone, Copy)]
pub enum Reduction {
    Add,
    Min,
    Max,
    SignedMin,
    SignedMax,
    And,
    Or,
    Xor,
}

/// All other arithmetic on 16-bit floats is made of these. Each word holds two floats.
#[derive(Clone, Copy)]
pub enum Packed {
    MulAdd(u32, u32, u32),
    Min(u32, u32),
    Max(u32, u32),
}

/// How a shuffle's operand names the lane to read.
#[derive(Clone, Copy)]
pub enum Source {
    Lane,
    Below,
    Above,
    Xor,
}

#[cfg(not(target_arch = "nvptx64"))]
impl Source {
    /// For a device that can only read a lane by its number.
    #[inline(always)]
    fn lane(self, operand: u32) -> u32 {
        let (own, operand) = (lane(), operand % warp_size());
        let source = match self {
            Source::Lane => operand,
            Source::Below => own.wrapping_sub(operand),
            Source::Above => own + operand,
            Source::Xor => own ^ operand,
        };
        if source < warp_size() { source } else { own }
    }
}
