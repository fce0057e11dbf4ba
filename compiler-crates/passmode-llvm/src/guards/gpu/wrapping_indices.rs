//! Two passes take `p[sext(i + c)]` for `p[sext(i)]` and `c` further, though the sum may wrap:
//! SeparateConstOffsetFromGEP and StraightLineStrengthReduce. The first also looks through a
//! truncation that drops bits.

use crate::Target;
use crate::guards::freezer::Freezer;
use crate::guards::reachable;
use crate::ir::{Flag, Module, Opcode, Value};

/// Below this width, the distance between two indices can wrap within an ordinary array.
const WIDE_BITS: u32 = 32;
const DEPTH: u32 = 6;

pub fn run(module: &Module, _: &Target) {
    for function in module.functions() {
        let instructions = function.instructions();
        let steps = instructions.iter().filter(|it| it.opcode() == Opcode::GetElementPtr);
        let terms = reachable(steps.flat_map(|it| it.operands().split_off(1)), terms_of);
        let extensions = terms.iter().filter(|it| it.operator() == Some(Opcode::ZExt));
        let extended = reachable(extensions.copied(), terms_of);
        let mut hazards = instructions;
        hazards.retain(|it| match it.opcode() {
            Opcode::SExt => terms.contains(it) && may_wrap(it.operand(0), DEPTH),
            Opcode::Trunc => {
                extended.contains(it)
                    && !it.has_flag(Flag::NoUnsignedWrap)
                    && !terms_of(it.operand(0)).is_empty()
            }
            _ => false,
        });
        let mut freezer = Freezer::default();
        for cast in hazards {
            freezer.freeze_operand(cast, 0);
        }
    }
}

/// Where the search for a constant term goes on.
fn terms_of(index: Value<'_>) -> Vec<Value<'_>> {
    use Opcode::*;
    match index.operator() {
        Some(Add | Sub | Or | SExt | ZExt | Trunc) => index.operands(),
        _ => Vec::new(),
    }
}

/// Whether this number, or its distance from another, may differ from the exact one.
fn may_wrap(value: Value<'_>, depth: u32) -> bool {
    if value.is_constant() {
        return false;
    }
    if depth == 0 || value.ty().int_bits() < Some(WIDE_BITS) {
        return true;
    }
    match value.as_instruction() {
        Some(it) if it.has_flag(Flag::NoSignedWrap) || it.has_flag(Flag::Disjoint) => {
            it.operands().into_iter().any(|operand| may_wrap(operand, depth - 1))
        }
        Some(it) if !matches!(it.opcode(), Opcode::Load | Opcode::Call) => true,
        _ => {
            let mut differences =
                value.users().into_iter().filter_map(|it| it.defined_by(Opcode::Sub));
            differences.any(|it| !it.has_flag(Flag::NoSignedWrap))
        }
    }
}
