//! Guards: each keeps one of LLVM's bugs from reaching a program.
//!
//! Each has a test that fails under `--without-guard NAME`, so a newer LLVM shows which can go.

mod signed_offsets;

use crate::ir::{Attribute, Module};
use crate::{Arch, Target};

pub struct Guard {
    /// What `--without-guard` calls it.
    pub name: &'static str,
    pub targets: &'static [Arch],
    /// The address of the report or the fix in LLVM's tracker, if there is one.
    pub upstream: Option<&'static str>,
    pub actions: &'static [Action],
}

/// A pass of ours. The module is verified after it.
pub type Pass = fn(&Module, &Target);

/// What a guard does. The kinds are in the order in which they act; within a kind, the table's
/// order holds.
pub enum Action {
    /// Sets an option of LLVM, such as `-amdgpu-sdwa-peephole=0`, unless `-Cllvm-args` names it.
    Option(&'static str),
    /// Overrides target features, such as `-dot1-insts,-dot7-insts`, in every function.
    Features(&'static str),
    /// Gives every function with a body an attribute.
    FunctionAttribute(Attribute<'static>),
    BeforeOptimization(Pass),
    /// Nothing but the code generator's own passes comes after this.
    BeforeCodegen(Pass),
    /// Rewrites the text of the assembly. On NVPTX, that is what every output is made of.
    Assembly(fn(&str) -> String),
}

pub static GUARDS: &[Guard] = &[
    // NVPTX, and what all targets share.
    Guard {
        name: "signed-offsets",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::Assembly(signed_offsets::rewrite)],
    },
    // AMDGPU.
];
