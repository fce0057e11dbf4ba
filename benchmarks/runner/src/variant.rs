//! The ways in which the suite is compiled, and where a bundle keeps each.

use std::fmt;
use std::path::{Path, PathBuf};

use passmode_launch::manifest::Target;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    Passmode,
    /// passmode with `--param-attrs none`.
    NoAttrs,
    /// rustc's own NVPTX target.
    Rustc,
    /// The CUDA twins. For the CPU device, the C++ compiler builds them.
    Nvcc,
}

impl Variant {
    pub const ALL: [Variant; 4] =
        [Variant::Passmode, Variant::NoAttrs, Variant::Rustc, Variant::Nvcc];

    /// rustc's own target has no counterpart on the CPU.
    pub fn built_for(target: Target) -> impl Iterator<Item = Variant> {
        Variant::ALL.into_iter().filter(move |it| target != Target::Host || *it != Variant::Rustc)
    }

    pub fn manifest(self, bundle: &Path, target: Target) -> PathBuf {
        bundle.join(format!("{target}/{self}.json"))
    }

    pub fn module(self, bundle: &Path, target: Target) -> PathBuf {
        let extension = if target == Target::Host { "so" } else { "cubin" };
        self.manifest(bundle, target).with_extension(extension)
    }

    /// What its cubin is made of, and the simulator runs.
    pub fn ptx(self, bundle: &Path) -> PathBuf {
        self.manifest(bundle, Target::Nvptx64).with_extension("ptx")
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
