//! Negating a float, or taking its magnitude, must change only the sign bit. LLVM selects PTX's
//! `neg` and `abs`, which may give any NaN for a NaN.
//!
//! This works on the assembly because instruction selection also makes the two out of `copysign`
//! and out of integer operations. Those that feed only arithmetic stay, since ptxas folds them in.

use std::collections::{HashMap, HashSet};

use super::ptx::{self, Line};

/// Given a NaN, none of these lets its sign or its payload be relied on.
const ARITHMETIC: [&str; 20] = [
    "add", "sub", "mul", "fma", "mad", "div", "rcp", "sqrt", "rsqrt", "min", "max", "sin", "cos",
    "tanh", "ex2", "lg2", "cvt", "setp", "atom", "red",
];

/// One of PTX's float types.
#[derive(Clone, Copy)]
struct Float<'a> {
    /// The type of each number in the register.
    lane: &'a str,
    lane_bits: u32,
    bits: u32,
}

impl<'a> Float<'a> {
    fn named(name: &'a str) -> Option<Float<'a>> {
        let (lane, lanes) = name.strip_suffix("x2").map_or((name, 1), |lane| (lane, 2));
        let lane_bits = lane.trim_start_matches('b').strip_prefix('f')?.parse().ok()?;
        Some(Float { lane, lane_bits, bits: lane_bits * lanes })
    }

    fn sign_bits(self) -> u64 {
        (1 << (self.lane_bits - 1)) | (1 << (self.bits - 1))
    }
}

pub fn rewrite(ptx: &str) -> String {
    if !ptx.contains("neg.") && !ptx.contains("abs.") {
        return ptx.into();
    }
    ptx::rewrite_functions(ptx, use_integer_operations)
}

fn use_integer_operations(function: &[Line<'_>]) -> Vec<(usize, String)> {
    let (mut seen_by_lane, mut changes) = (HashMap::new(), Vec::new());
    for (index, line) in function.iter().enumerate() {
        let Some((operation @ ("neg" | "abs"), ty)) = line.opcode.split_once('.') else { continue };
        let (Some(float), &[to, from]) = (Float::named(ty), &line.operands()[..]) else { continue };
        let seen =
            seen_by_lane.entry(float.lane).or_insert_with(|| seen_registers(function, float));
        if seen.contains(to) {
            let (operation, mask) = match operation {
                "neg" => ("xor", float.sign_bits()),
                _ => ("and", (u64::MAX >> (64 - float.bits)) ^ float.sign_bits()),
            };
            changes.push((index, format!("{operation}.b{} \t{to}, {from}, {mask:#x}", float.bits)));
        }
    }
    changes
}

/// The registers whose bits could be told from another NaN's, if they held one of this type.
fn seen_registers<'a>(function: &[Line<'a>], float: Float<'_>) -> HashSet<&'a str> {
    let mut sources_of: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut pending = Vec::new();
    for line in function {
        let operands = line.operands();
        let (to, from) = operands.split_first().expect("splitting gives at least one");
        let sources = || from.iter().flat_map(|operand| ptx::registers(operand));
        let is_of_type = Float::named(line.source_type()).is_some_and(|it| it.lane == float.lane);
        let splits_lanes = operands.iter().any(|it| it.starts_with('{'))
            && line.source_type() != format!("b{}", 2 * float.lane_bits);
        match line.operation() {
            "" => pending.extend(operands.iter().flat_map(|operand| ptx::registers(operand))),
            operation if is_of_type && ARITHMETIC.contains(&operation) => {}
            operation @ ("mov" | "selp" | "neg" | "abs")
                if !splits_lanes && (is_of_type || matches!(operation, "mov" | "selp")) =>
            {
                for register in ptx::registers(to) {
                    sources_of.entry(register).or_default().extend(sources());
                }
            }
            _ => pending.extend(sources()),
        }
    }
    let mut seen = HashSet::new();
    while let Some(register) = pending.pop() {
        if seen.insert(register) {
            pending.extend(sources_of.remove(register).unwrap_or_default());
        }
    }
    seen
}
