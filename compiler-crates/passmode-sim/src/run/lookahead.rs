//! What a survey does after a finding.
//!
//! A load that comes too early gets unwritten or stale bits, which may lead to a finding before the
//! store that it races with has happened. So the survey holds those threads, as if they were slow,
//! and lets the others run on. The judge then knows of the race, under any seed, and reports it.

use super::block::Block;
use super::{Grid, Outcome, Stop};
use crate::Kind;
use crate::race::Detector;

/// For how many thread instructions, so that a large grid still fails soon.
const LOOKAHEAD: u64 = 1 << 22;

impl Grid<'_> {
    /// Holds the `lanes` of a warp that have come to `stop`, or else ends the run with it.
    pub(super) fn hold(
        &mut self,
        stop: Stop,
        block: &mut Block,
        warp: usize,
        lanes: u32,
    ) -> Outcome {
        let (Stop::Finding(finding), Detector::Survey(_)) = (&stop, &self.detector) else {
            return Err(stop);
        };
        if matches!(finding.kind, Kind::Endless | Kind::StackOverflow) {
            return Err(stop);
        }
        self.lookahead_end.get_or_insert(self.counters.thread_instructions + LOOKAHEAD);
        block.warps[warp].held |= lanes;
        Ok(())
    }

    pub(super) fn check_lookahead(&self) -> Outcome {
        match self.lookahead_end {
            Some(end) if self.counters.thread_instructions > end => Err(Stop::Paused),
            _ => Ok(()),
        }
    }
}
