//! Whose turn it is, among blocks and among a block's warps.
//!
//! A block runs to its end before the next one starts, unless its threads spin. Then it stays
//! resident, and more blocks start, since it may wait for one of them.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::block::Block;
use super::{Executor, Grid, Outcome};
use crate::Kind;
use crate::race::Detector;

/// Blocks start roughly in their order, as on a GPU: they are shuffled within waves of this many.
const WAVE_BLOCKS: u64 = 128;
/// As on an H100. A kernel that needs more at one time does not end there either.
const MAX_RESIDENT_THREADS: usize = 132 * 2048;
/// Threads can keep each other busy while they all wait for a block that has not started.
const BUSY_ROUNDS: u64 = 256;

/// What happened in a round, in which each resident block had a turn.
#[derive(Clone, Copy, Default)]
pub struct Activity {
    /// A thread exited, or changed a flag.
    pub progressed: bool,
    /// A thread looked at a flag: it made a volatile or atomic read.
    pub polled: bool,
    pub loaded: bool,
    pub stored: bool,
}

/// The blocks that have not started.
struct Queue {
    wave: Vec<u32>,
    next: u64,
    count: u64,
}

impl Queue {
    fn pop(&mut self, random: &mut fastrand::Rng) -> Option<u32> {
        if self.wave.is_empty() {
            let end = self.count.min(self.next + WAVE_BLOCKS);
            self.wave.extend((self.next..end).map(|number| number as u32));
            self.next = end;
            random.shuffle(&mut self.wave);
        }
        self.wave.pop()
    }

    fn is_empty(&self) -> bool {
        self.wave.is_empty() && self.next == self.count
    }
}

impl Grid<'_> {
    pub(super) fn run(&mut self) -> Outcome {
        let mut queue = Queue { wave: Vec::new(), next: 0, count: self.job.launch.block_count() };
        let most_resident = MAX_RESIDENT_THREADS / self.job.launch.block_threads().max(64) as usize;
        let (mut resident, mut spare_threads) = (Vec::new(), Vec::new());
        let (mut starts, mut busy_rounds, mut last_state) = (1, 0, None);
        loop {
            for _ in 0..starts.min(most_resident - resident.len()) {
                let Some(number) = queue.pop(&mut self.random) else { break };
                resident.push(Block::start(self, number, std::mem::take(&mut spare_threads))?);
                self.resident.insert(number);
            }
            if resident.is_empty() {
                return Ok(());
            }
            self.activity = Activity::default();
            for block in &mut resident {
                self.turn(block)?;
            }
            for block in resident.extract_if(.., |block| block.has_ended()) {
                self.resident.remove(&block.number);
                if let Detector::Survey(survey) = &mut self.detector {
                    survey.forget_block(block.number);
                }
                (spare_threads, busy_rounds) = (block.threads, 0);
            }

            let Activity { progressed, polled, loaded, stored } = self.activity;
            for block in &mut resident {
                block.patience = if progressed { 1 } else { block.patience.saturating_mul(2) };
            }
            busy_rounds += 1;
            starts = match (progressed, polled) {
                (true, _) => usize::from(resident.is_empty() || busy_rounds % BUSY_ROUNDS == 0),
                (false, true) => resident.len(),
                (false, false) => 1,
            };
            let awaits_start = loaded && !queue.is_empty() && resident.len() < most_resident;
            let state = (!progressed && !stored && !awaits_start).then(|| state_of(&resident));
            if state.is_some() && state == last_state {
                let detail = "its threads repeat the same steps, and none changes anything";
                let thread = resident[0].find(|warp| warp.yielded).expect("it has not ended");
                return Err(self.finding_in(&resident[0], thread, Kind::Endless, detail).into());
            }
            last_state = state;
        }
    }

    /// Runs a block until each of its threads has exited, has yielded, or waits for one that has.
    fn turn(&mut self, block: &mut Block) -> Outcome {
        for warp in &mut block.warps {
            warp.yielded = 0;
        }
        let mut order: Vec<usize> = (0..block.warps.len()).collect();
        while block.warps.iter().any(|warp| warp.ready() != 0) {
            self.check_lookahead()?;
            self.random.shuffle(&mut order);
            for &warp in &order {
                Executor { grid: self, block, warp, pc: 0 }.run_warp()?;
            }
        }
        if block.has_ended() || block.find(|warp| warp.yielded).is_some() {
            return Ok(());
        }
        if block.find(|warp| warp.held).is_none() {
            return Err(self.deadlock(block).into());
        }
        // The rest wait for those that are held, so nothing more happens in this block.
        for warp in &mut block.warps {
            warp.alive = 0;
        }
        self.activity.progressed = true;
        Ok(())
    }
}

fn state_of(blocks: &[Block]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for block in blocks {
        block.threads.hash(&mut hasher);
    }
    hasher.finish()
}
