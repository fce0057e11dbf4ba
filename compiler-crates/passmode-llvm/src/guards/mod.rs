//! Guards: each keeps one of LLVM's bugs from reaching a program.
//!
//! Each has a test that fails under `--without-guard NAME`, so a newer LLVM shows which can go.

mod amdgpu;
mod freezer;
mod gpu;
mod nvptx;
mod unsigned_conversions;

use std::collections::HashSet;

use crate::ir::{Attribute, Module, Value};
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
    /// For a bug that costs too much to prevent everywhere. If a module `is_exposed` before the
    /// optimizer and `is_suspect` after it, it is optimized anew with `prevent` run first.
    Retry {
        is_exposed: fn(&Module) -> bool,
        is_suspect: fn(&Module) -> bool,
        prevent: Pass,
    },
    /// Nothing but the code generator's own passes comes after this.
    BeforeCodegen(Pass),
    /// Rewrites the text of the assembly. On NVPTX, that is what every output is made of.
    Assembly(fn(&str) -> String),
}

/// These values, and all that `next` leads to from them.
fn reachable<'m>(
    first: impl IntoIterator<Item = Value<'m>>,
    next: impl Fn(Value<'m>) -> Vec<Value<'m>>,
) -> HashSet<Value<'m>> {
    let (mut pending, mut reached): (Vec<_>, _) = (first.into_iter().collect(), HashSet::new());
    while let Some(value) = pending.pop() {
        if reached.insert(value) {
            pending.extend(next(value));
        }
    }
    reached
}

const GPUS: &[Arch] = &[Arch::Nvptx, Arch::Amdgpu];

pub static GUARDS: &[Guard] = &[
    // NVPTX, and what all targets share. This one is first, so that no other meets its fences.
    Guard {
        name: "converted-zeros",
        targets: GPUS,
        upstream: None,
        actions: &[
            Action::BeforeOptimization(gpu::converted_zeros::add_fences),
            Action::BeforeCodegen(gpu::converted_zeros::remove_fences),
        ],
    },
    Guard {
        name: "shared-tables",
        targets: &[Arch::Nvptx],
        upstream: Some("https://github.com/llvm/llvm-project/issues/219793"),
        actions: &[Action::BeforeCodegen(nvptx::shared_tables::run)],
    },
    Guard {
        name: "unsigned-conversions",
        targets: &[Arch::Nvptx, Arch::Amdgpu, Arch::Host],
        upstream: None,
        actions: &[Action::Retry {
            is_exposed: unsigned_conversions::is_exposed,
            is_suspect: unsigned_conversions::is_suspect,
            prevent: unsigned_conversions::prevent,
        }],
    },
    Guard {
        name: "zero-selects",
        targets: GPUS,
        upstream: Some("https://github.com/llvm/llvm-project/pull/210077"),
        actions: &[Action::BeforeCodegen(gpu::zero_selects::run)],
    },
    Guard {
        name: "wrapping-indices",
        targets: GPUS,
        upstream: None,
        actions: &[Action::BeforeCodegen(gpu::wrapping_indices::run)],
    },
    Guard {
        name: "mixed-strides",
        targets: GPUS,
        upstream: None,
        actions: &[Action::BeforeCodegen(gpu::mixed_strides::run)],
    },
    Guard {
        name: "shifts-of-128-bits",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::shifts_of_128_bits::run)],
    },
    Guard {
        name: "wide-shift-amount",
        targets: &[Arch::Nvptx],
        upstream: Some("https://github.com/llvm/llvm-project/pull/201165"),
        actions: &[Action::BeforeCodegen(nvptx::wide_shift_amount::run)],
    },
    Guard {
        name: "leading-zeros",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::leading_zeros::run)],
    },
    Guard {
        name: "swapped-pairs",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::swapped_pairs::run)],
    },
    Guard {
        name: "sign-bit-shift",
        targets: &[Arch::Nvptx],
        upstream: Some("https://github.com/llvm/llvm-project/pull/200924"),
        actions: &[Action::BeforeCodegen(nvptx::sign_bit_shift::run)],
    },
    Guard {
        name: "odd-globals",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::odd_globals::run)],
    },
    Guard {
        name: "read-only-loads",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::read_only_loads::run)],
    },
    Guard {
        name: "wrapping-pointers",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::wrapping_pointers::run)],
    },
    Guard {
        name: "constant-pointers",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::constant_pointers::run)],
    },
    Guard {
        name: "baseless-pointers",
        targets: &[Arch::Nvptx],
        upstream: Some("https://github.com/llvm/llvm-project/issues/171890"),
        actions: &[Action::BeforeCodegen(nvptx::baseless_pointers::run)],
    },
    // This comes after the guards that may freeze the address of a parameter.
    Guard {
        name: "escaping-parameters",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::BeforeCodegen(nvptx::escaping_parameters::run)],
    },
    Guard {
        name: "nan-signs",
        targets: &[Arch::Nvptx],
        upstream: Some("https://github.com/llvm/llvm-project/pull/219089"),
        actions: &[Action::Assembly(nvptx::nan_signs::rewrite)],
    },
    Guard {
        name: "sign-of-abs",
        targets: &[Arch::Nvptx],
        upstream: Some("https://github.com/llvm/llvm-project/pull/183851"),
        actions: &[Action::Assembly(nvptx::sign_of_abs::rewrite)],
    },
    Guard {
        name: "signed-offsets",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[Action::Assembly(nvptx::signed_offsets::rewrite)],
    },
    Guard {
        name: "made-up-names",
        targets: &[Arch::Nvptx],
        upstream: None,
        actions: &[
            Action::BeforeCodegen(nvptx::made_up_names::set_aside),
            Action::Assembly(nvptx::made_up_names::restore),
        ],
    },
    // AMDGPU.
    Guard {
        name: "integer-pointers",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/issues/171890"),
        actions: &[Action::BeforeOptimization(amdgpu::integer_pointers::run)],
    },
    // The vectorizer fills a lane that is only copied with `x + -0.0`, which changes a NaN.
    Guard {
        name: "copied-lanes",
        targets: &[Arch::Amdgpu, Arch::Nvptx, Arch::Host],
        upstream: None,
        actions: &[Action::Option("-slp-copyable-elements=0")],
    },
    Guard {
        name: "narrow-division",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/201186"),
        actions: &[Action::BeforeCodegen(amdgpu::narrow_division::run)],
    },
    // A product of 24-bit factors loses their masks, and then becomes one of 32-bit factors.
    Guard {
        name: "wide-mul24",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/198729"),
        actions: &[Action::Option("-amdgpu-codegenprepare-mul24=0")],
    },
    // Any operation on a product of bytes is taken for the next addition of a dot product.
    Guard {
        name: "dot4",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/198412"),
        actions: &[
            Action::Features(amdgpu::explicit_instructions::NO_DOT4),
            Action::BeforeCodegen(amdgpu::explicit_instructions::keep_dot4),
        ],
    },
    // An operand that selects a byte extends its sign to 32 bits where 16 were meant. The same pass
    // also combines two selections wrongly.
    Guard {
        name: "sdwa",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/198491"),
        actions: &[Action::Option("-amdgpu-sdwa-peephole=0")],
    },
    // The truth table of `&`, `|` and `^` is wrong if they use a value twice.
    Guard {
        name: "bitop3",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/198556"),
        actions: &[
            Action::Features(amdgpu::explicit_instructions::NO_BITOP3),
            Action::BeforeCodegen(amdgpu::explicit_instructions::keep_bitop3),
        ],
    },
    // A branch and a selection come to share the instruction that tests their condition. A later
    // pass removes it, since the branch can do without.
    Guard {
        name: "shared-condition",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/issues/215745"),
        actions: &[Action::Option("-disable-machine-cse")],
    },
    Guard {
        name: "stack-choice",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/193498"),
        actions: &[Action::BeforeCodegen(amdgpu::stack_choice::run)],
    },
    Guard {
        name: "packed-shifts",
        targets: &[Arch::Amdgpu],
        upstream: None,
        actions: &[Action::BeforeCodegen(amdgpu::packed_shifts::run)],
    },
    Guard {
        name: "carry-out",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/204362"),
        actions: &[Action::BeforeCodegen(amdgpu::carry_out::run)],
    },
    Guard {
        name: "scalar-carry",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/204694"),
        actions: &[Action::BeforeCodegen(amdgpu::scalar_carry::run)],
    },
    Guard {
        name: "idle-lanes",
        targets: &[Arch::Amdgpu],
        upstream: None,
        actions: &[Action::BeforeCodegen(amdgpu::idle_lanes::run)],
    },
    // With registers of 16 bits, LLVM copies only half of some of 32.
    Guard {
        name: "true16",
        targets: &[Arch::Amdgpu],
        upstream: None,
        actions: &[Action::Features("-real-true16")],
    },
    Guard {
        name: "sign-bytes",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/198708"),
        actions: &[Action::BeforeCodegen(amdgpu::sign_bytes::run)],
    },
    Guard {
        name: "or-all-ones",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/189655"),
        actions: &[Action::BeforeCodegen(amdgpu::or_all_ones::run)],
    },
    Guard {
        name: "narrowed-product",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/214544"),
        actions: &[Action::BeforeCodegen(amdgpu::narrowed_product::run)],
    },
    Guard {
        name: "narrowed-sign",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/203492"),
        actions: &[Action::BeforeCodegen(amdgpu::narrowed_sign::run)],
    },
    Guard {
        name: "zero-minus",
        targets: &[Arch::Amdgpu],
        upstream: None,
        actions: &[Action::BeforeCodegen(amdgpu::zero_minus::run)],
    },
    Guard {
        name: "negative-zero-half",
        targets: &[Arch::Amdgpu],
        upstream: None,
        actions: &[Action::BeforeCodegen(amdgpu::negative_zero_half::run)],
    },
    Guard {
        name: "select-of-nan",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/213029"),
        actions: &[Action::BeforeCodegen(amdgpu::select_of_nan::run)],
    },
    Guard {
        name: "negated-median",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/203827"),
        actions: &[Action::BeforeCodegen(amdgpu::negated_median::run)],
    },
    Guard {
        name: "fraction-of-infinity",
        targets: &[Arch::Amdgpu],
        upstream: None,
        actions: &[Action::BeforeCodegen(amdgpu::fraction_of_infinity::run)],
    },
    Guard {
        name: "vector-negation",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/195585"),
        actions: &[Action::BeforeCodegen(amdgpu::vector_negation::run)],
    },
    Guard {
        name: "lost-saturation",
        targets: &[Arch::Amdgpu],
        upstream: None,
        actions: &[Action::BeforeCodegen(amdgpu::lost_saturation::run)],
    },
    Guard {
        name: "zeros-of-zero",
        targets: &[Arch::Amdgpu],
        upstream: Some("https://github.com/llvm/llvm-project/pull/216707"),
        actions: &[Action::BeforeCodegen(amdgpu::zeros_of_zero::run)],
    },
];
