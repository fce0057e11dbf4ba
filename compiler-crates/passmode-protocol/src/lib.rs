//! What the compiler, the device library and the launcher agree on. It knows none of them.
//!
//! Compiled modules and released versions of the device library rely on all of this, so it can grow
//! but not change.

#![no_std]
#![warn(missing_docs)]

pub mod cpu;
pub mod names;

use core::fmt;

/// The size of an address, and of a slice's length, on every target.
pub const WORD_BYTES: u64 = 8;

/// The alignment of the shared memory whose size is given at launch.
pub const DYNAMIC_SHARED_ALIGN: usize = 16;

/// What a module was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    all(feature = "serde", not(passmode)),
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Target {
    /// An NVIDIA GPU.
    Nvptx64,
    /// An AMD GPU.
    Amdgcn,
    /// The processor of the machine that compiled it.
    Host,
}

impl Target {
    /// What `--target`, a manifest and the folder of its modules call it.
    pub const fn name(self) -> &'static str {
        match self {
            Target::Nvptx64 => "nvptx64",
            Target::Amdgcn => "amdgcn",
            Target::Host => "host",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
