//! Reading a kernel's parameter, or a constant, where it is. On a GPU a copy that is indexed at run
//! time lives in slow per-thread memory, and LLVM removes only copies of a whole parameter.

use std::collections::HashMap;

use rustc_public::mir::{self, Body, FieldIdx, Local, ProjectionElem, Rvalue};

use super::analysis::{is_argument, is_indirect};
use super::dominators::successors;
use super::memory::{Operand, Origin, Place};
use super::{Position, Translator};
use crate::error::Result;
use crate::target::Copies;

#[derive(Default)]
pub struct InPlace {
    copied_parameters: HashMap<Local, CopiedParameter>,
    /// The parts of its parameters that stand for a borrowed local.
    claimed: Vec<Region>,
}

/// A kernel's parameter of which it has made a private copy.
struct CopiedParameter {
    original: Place,
    /// For each block, the first statement at which a pointer may be able to write any of the copy.
    escaped_from: Vec<usize>,
}

pub enum Assignment {
    /// The local stands for the memory that it would be a copy of.
    Elided,
    Needed,
}

/// A local, or a field of it at any depth.
#[derive(Clone)]
pub struct Region {
    local: Local,
    fields: Vec<FieldIdx>,
}

impl Region {
    /// The smallest that holds a place, or the pointer through which it is reached. The fields of
    /// a union or an enum share their bytes, so it ends at those.
    pub fn around(place: &mir::Place, body: &Body) -> Region {
        let (mut ty, mut fields) = (body.locals()[place.local].ty, Vec::new());
        for step in &place.projection {
            let ProjectionElem::Field(index, field) = step else { break };
            if ty.kind().is_union() {
                break;
            }
            fields.push(*index);
            ty = *field;
        }
        Region { local: place.local, fields }
    }

    fn overlaps(&self, other: &Region) -> bool {
        self.local == other.local && self.fields.iter().zip(&other.fields).all(|(a, b)| a == b)
    }
}

impl Translator<'_> {
    /// Notes that an argument's local starts as a copy of `original`.
    pub(super) fn remember_original(&mut self, local: Local, original: Place) {
        let mut escaped_from = vec![usize::MAX; self.body.blocks.len()];
        let mut pending: Vec<_> = self.uses[local].escapes.iter().map(|it| it.position).collect();
        while let Some(Position { block, statement }) = pending.pop() {
            if escaped_from[block] == usize::MAX {
                let next = successors(&self.body.blocks[block].terminator.kind);
                pending.extend(next.into_iter().map(|block| Position { block, statement: 0 }));
            }
            escaped_from[block] = escaped_from[block].min(statement);
        }
        self.in_place.copied_parameters.insert(local, CopiedParameter { original, escaped_from });
    }

    /// For a place in an argument that has a private copy: the parameter itself, if that part of
    /// the copy is neither written nor borrowed, and no pointer to another can have changed it yet.
    pub(super) fn original(&self, place: &mir::Place) -> Option<Operand> {
        let parameter = self.in_place.copied_parameters.get(&place.local)?;
        let Position { block, statement } = self.locations[self.location().0].position?;
        let region = Region::around(place, self.body);
        let is_located = self.uses[place.local].located.iter().any(|it| it.overlaps(&region));
        let is_intact = !is_located && statement < parameter.escaped_from[block];
        is_intact.then(|| Operand::Memory(parameter.original.clone()))
    }

    /// A local that never changes needs no copy of read-only memory.
    pub(super) fn try_eliding(&mut self, to: &mir::Place, rvalue: &Rvalue) -> Result<Assignment> {
        let usage = &self.uses[to.local];
        let Rvalue::Use(from, _) = rvalue else { return Ok(Assignment::Needed) };
        if self.target.copies == Copies::Memcpy || !to.projection.is_empty() || !usage.is_constant()
        {
            return Ok(Assignment::Needed);
        }
        // An argument is assigned by its caller, and the return slot is the caller's memory.
        let layout = self.local_layout(to.local)?;
        if layout.parts.is_some() || to.local <= self.body.arg_locals().len() {
            return Ok(Assignment::Needed);
        }
        if let Operand::Memory(source) = self.operand(from)?
            && source.origin == Origin::ReadOnly
            && source.align >= layout.align
            && (!usage.bytes.borrowed || (layout.ty.is_freeze()? && self.claim_address(from)))
        {
            self.adopt(to.local, source.cast(layout));
            return Ok(Assignment::Elided);
        }
        Ok(Assignment::Needed)
    }

    /// Two live variables have different addresses, so only one may show a parameter's.
    fn claim_address(&mut self, from: &mir::Operand) -> bool {
        let (mir::Operand::Copy(place) | mir::Operand::Move(place)) = from else { return false };
        if is_indirect(place) || !is_argument(self.body, place.local) {
            return false;
        }
        let region = Region::around(place, self.body);
        let mut shown = self.uses[place.local].located.iter().chain(&self.in_place.claimed);
        let is_free = !shown.any(|other| other.overlaps(&region));
        if is_free {
            self.in_place.claimed.push(region);
        }
        is_free
    }
}
