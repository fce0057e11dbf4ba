//! The plan by which `passmode build` passes each kernel's arguments.

use passmode_abi::kernel::{Passing, PlannedArgument};
use passmode_abi::{Dialect, Lowering, Source};
use passmode_codegen::{Kernel, Unplanned};
use rustc_public::CrateDef;
use rustc_public::mir::mono::Instance;
use rustc_public::target::{Arch, MachineInfo, SessionInfo};
use serde::Serialize;

use super::functions::Listing;
use crate::build::PlanOptions;

#[derive(Serialize)]
pub struct Plan {
    pub name: String,
    pub args: Vec<Argument>,
    /// Why the kernel has no plan.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Argument {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub passing: &'static str,
    pub slots: Vec<Slot>,
    pub references: Vec<Reference>,
    pub reasons: Vec<String>,
}

#[derive(Serialize)]
pub struct Slot {
    pub offset: u64,
    pub size: u64,
    pub align: u64,
    pub llvm: String,
}

#[derive(Serialize)]
pub struct Reference {
    pub offset: u64,
    #[serde(rename = "type")]
    pub ty: String,
    pub attributes: Vec<String>,
}

/// Of the kernels that the listing names.
pub fn plans(
    listing: &Listing,
    session: &SessionInfo,
    (options, lowering): (&PlanOptions, &Lowering),
    dialect: Dialect,
) -> Vec<Plan> {
    let is_marked = || listing.functions.iter().any(|it| passmode_codegen::is_marked(&it.symbol));
    let is_gpu = matches!(session.arch, Arch::Nvptx64 | Arch::AmdGpu);
    if !is_gpu && (MachineInfo::target_pointer_width().bits() != 64 || !is_marked()) {
        return Vec::new();
    }
    let is_listed = |kernel: Instance| {
        listing.functions.iter().any(|function| function.instance == kernel)
            || listing.skipped.iter().any(|generic| generic.name == kernel.def.name())
    };
    let planner = options.planner(lowering.clone(), session);
    let plans = passmode_codegen::plan_kernels(planner, crate::queries::options());
    let plans = plans.into_iter().filter_map(|plan| match plan {
        Ok(kernel) => is_listed(kernel.instance).then(|| describe(kernel, dialect)),
        Err(Unplanned { instance, name, reason }) => {
            is_listed(instance).then(|| Plan { name, args: Vec::new(), error: Some(reason) })
        }
    });
    plans.collect()
}

fn describe(Kernel { name, plan, arguments, .. }: Kernel, dialect: Dialect) -> Plan {
    let args =
        plan.arguments.iter().zip(arguments).enumerate().map(|(index, (planned, source))| {
            let PlannedArgument { ty, passing, slots, references, reasons } = planned;
            let params = plan.signature.params_of(Source::Argument(index));
            let slots = slots.iter().zip(params).map(|(slot, (_, param))| Slot {
                offset: slot.offset,
                size: slot.size,
                align: slot.align,
                llvm: dialect.param(param).to_string(),
            });
            let references = references.iter().map(|reference| Reference {
                offset: reference.offset,
                ty: reference.ty.to_string(),
                attributes: reference.attrs.iter().map(ToString::to_string).collect(),
            });
            Argument {
                name: source.name,
                ty: ty.to_string(),
                passing: match passing {
                    Passing::Nothing => "nothing",
                    Passing::Scalar => "scalar",
                    Passing::WidePointer => "wide pointer",
                    Passing::Direct => "direct",
                    Passing::InPlace => "read in place",
                    Passing::Copied => "private copy",
                },
                slots: slots.collect(),
                references: references.collect(),
                reasons: reasons.iter().map(ToString::to_string).collect(),
            }
        });
    Plan { name, args: args.collect(), error: None }
}
