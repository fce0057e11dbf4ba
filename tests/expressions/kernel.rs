//! The kernels that evaluate cases, and the memory that they work on.
//!
//! Each thread has a row of its own. For each case of the kernel, a row has a slot for each input
//! and one for the result.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::case::{Case, Sample, THREADS};
use crate::expression::INPUTS;
use crate::operations::FEATURES;
use crate::oracle::Value;
use crate::types::{Ty, ones};

const SLOT_BYTES: usize = 16;
const SLOTS: usize = INPUTS.len() + 1;
/// Fills what is to be overwritten.
const FILLER: u8 = 0xa5;

const GPU_FEATURES: &str = "#![feature(abi_gpu_kernel)]\n#![no_std]\n";
const GPU_HEAD: &str = "unsafe extern \"gpu-kernel\" fn NAME(rows: *mut Row) { unsafe {
    let row = &mut *rows.add(passmode_device::thread_idx().x as usize);";
const HOST_HEAD: &str = "extern \"C\" fn NAME(row: &mut Row) { unsafe {";

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Gpu,
    /// A function takes one row.
    Host,
}

/// How cases are dealt out to kernels. One kernel for many saves LLVM's cost for each function.
#[derive(Clone, Copy)]
pub struct Kernels {
    pub cases_in_each: usize,
}

pub fn name(index: usize) -> String {
    format!("kernel_{index}")
}

/// The field of the union `Slot` through which a case reaches a value.
fn field(ty: Ty, lanes: usize) -> String {
    if lanes == 1 { ty.to_string() } else { format!("{ty}x{lanes}") }
}

fn statements(text: &mut String, index: usize, case: &Case) {
    let Case { expression, inputs, lanes, .. } = case;
    for lane in 0..*lanes {
        let lane = if *lanes == 1 { String::new() } else { format!("[{lane}]") };
        let place = |slot: &str, ty| format!("row.{index}.{slot}.{}{lane}", field(ty, *lanes));
        for (name, ty) in INPUTS.iter().zip(inputs) {
            writeln!(text, "    let {name} = {};", place(name, *ty)).unwrap();
        }
        writeln!(text, "    {} = {expression};", place("result", expression.ty())).unwrap();
    }
}

impl Kernels {
    pub fn source(self, cases: &[Case], target: Target) -> String {
        let mut fields = BTreeSet::new();
        for Case { expression, inputs, lanes, .. } in cases {
            for &ty in inputs.iter().chain([&expression.ty()]) {
                let whole = if *lanes == 1 { ty.to_string() } else { format!("[{ty}; {lanes}]") };
                fields.insert(format!("{}: {whole}", field(ty, *lanes)));
            }
        }
        let (features, head) =
            if target == Target::Gpu { (GPU_FEATURES, GPU_HEAD) } else { ("", HOST_HEAD) };
        let mut text = format!(
            "{FEATURES}\n{features}\
             #![allow(warnings, unused, arithmetic_overflow, overflowing_literals, unconditional_panic)]\n\
             #[repr(C, align({SLOT_BYTES}))] union Slot {{ {fields} }}\n\
             #[repr(C)] struct Case {{ {inputs}result: Slot }}\n\
             #[repr(C)] struct Row({row});\n",
            fields = Vec::from_iter(fields).join(", "),
            inputs = INPUTS.map(|name| format!("{name}: Slot, ")).concat(),
            row = vec!["Case"; self.cases_in_each].join(", "),
        );
        for (index, cases) in cases.chunks(self.cases_in_each).enumerate() {
            writeln!(text, "#[unsafe(no_mangle)]\n{}", head.replace("NAME", &name(index))).unwrap();
            for (index, case) in cases.iter().enumerate() {
                statements(&mut text, index, case);
            }
            text += "} }\n";
        }
        text
    }

    pub fn row_bytes(self) -> usize {
        self.cases_in_each * SLOTS * SLOT_BYTES
    }

    fn slot(self, thread: usize, case: usize, slot: usize) -> usize {
        thread * self.row_bytes() + (case * SLOTS + slot) * SLOT_BYTES
    }

    /// The rows for one kernel's cases, with their inputs.
    pub fn rows(self, cases: &[Case]) -> Vec<u8> {
        let mut rows = vec![FILLER; THREADS * self.row_bytes()];
        for (index, case) in cases.iter().enumerate() {
            for (slot, size) in case.inputs.iter().map(|ty| ty.bytes()).enumerate() {
                for thread in 0..THREADS {
                    for lane in 0..case.lanes {
                        let bytes = case.sample(thread, lane).inputs[slot].to_le_bytes();
                        let start = self.slot(thread, index, slot) + lane * size;
                        rows[start..start + size].copy_from_slice(&bytes[..size]);
                    }
                }
            }
        }
        rows
    }

    /// Describes the first wrong result of the case at `index` in its kernel.
    pub fn wrong_result(self, rows: &[u8], index: usize, case: &Case) -> Option<String> {
        let (ty, size) = (case.expression.ty(), case.expression.ty().bytes());
        for thread in 0..THREADS {
            let slot = rows[self.slot(thread, index, INPUTS.len())..].first_chunk().unwrap();
            for lane in 0..case.lanes {
                let found = u128::from_le_bytes(*slot) >> (8 * size * lane);
                let (found, sample) = (found & ones(8 * size as u32), case.sample(thread, lane));
                if !sample.result.allows(ty, found) {
                    return Some(describe(sample, found));
                }
            }
        }
        None
    }
}

fn describe(Sample { inputs, result }: &Sample, found: u128) -> String {
    let inputs = INPUTS.iter().zip(inputs).map(|(name, bits)| format!("{name} = {bits:#x}"));
    let right = match result {
        Value::Bits(bits) => format!("{bits:#x}"),
        Value::AnyNan => "a NaN".into(),
    };
    format!("with {} it gives {found:#x}, not {right}", inputs.collect::<Vec<_>>().join(", "))
}
