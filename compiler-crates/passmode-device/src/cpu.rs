//! What the CPU device tells a kernel, under the paths that launchers outside passmode use.

pub use passmode_protocol::DYNAMIC_SHARED_ALIGN;
pub use passmode_protocol::cpu::{Collective as Meeting, Thread, WARP_SIZE};
