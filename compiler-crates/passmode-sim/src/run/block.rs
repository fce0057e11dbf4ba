//! The state of one block.

use super::barrier::BarrierState;
use super::thread::Thread;
use super::{Executor, Grid, Outcome};
use crate::launch::WARP_SIZE;
use crate::memory::{Bytes, Pointers};
use crate::race::{Actor, BlockTime, Releases};
use crate::types::low_bits;

/// Each mask has a bit for each lane.
#[derive(Clone, Copy, Default)]
pub struct Warp {
    /// Those that have not exited.
    pub alive: u32,
    pub at_barrier: u32,
    pub at_collective: u32,
    /// Those that wait for their block's next turn.
    pub yielded: u32,
    /// Those that a survey has left at a finding.
    pub held: u32,
    /// Backward branches since some last yielded.
    pub laps: u64,
    /// Looks at a flag, since then or since the warp last changed one.
    pub polls: u64,
}

impl Warp {
    pub fn ready(&self) -> u32 {
        self.alive & !(self.at_barrier | self.at_collective | self.yielded | self.held)
    }
}

pub struct Block {
    /// Its position in the grid, where x changes fastest.
    pub number: u32,
    pub threads: Vec<Thread>,
    pub warps: Vec<Warp>,
    pub shared: Bytes,
    /// Those in its shared memory.
    pub pointers: Pointers,
    pub barriers: Vec<BarrierState>,
    pub time: BlockTime,
    /// Those in its shared memory.
    pub releases: Releases,
    /// What its threads have executed together.
    pub instructions: u64,
    /// By how much its warps may lap and poll more than usual before they yield.
    pub patience: u64,
}

impl Block {
    /// `threads` are those of a block that has ended, if there is one.
    pub fn start(grid: &mut Grid<'_>, number: u32, mut threads: Vec<Thread>) -> Outcome<Block> {
        let count = grid.job.launch.block_threads() as usize;
        for index in 0..count {
            let actor = Actor { block: number, thread: index as u16 };
            match threads.get_mut(index) {
                Some(thread) => thread.reset(actor),
                None => threads.push(Thread::new(actor)),
            }
        }
        let warp =
            |first| Warp { alive: low_bits((count - first) as u32) as u32, ..Warp::default() };
        let dynamic = grid.shared[0];
        let mut block = Block {
            number,
            threads,
            warps: (0..count).step_by(WARP_SIZE).map(warp).collect(),
            shared: Bytes::unwritten(dynamic.offset + dynamic.size as usize),
            pointers: Pointers::default(),
            barriers: Vec::new(),
            time: BlockTime::default(),
            releases: Releases::default(),
            instructions: 0,
            patience: 1,
        };
        let kernel = grid.job.kernel.function;
        let mut executor = Executor { grid, block: &mut block, warp: 0, pc: 0 };
        for index in 0..count {
            executor.warp = index / WARP_SIZE;
            executor.start_kernel(index % WARP_SIZE, kernel)?;
        }
        Ok(block)
    }

    pub fn has_ended(&self) -> bool {
        self.warps.iter().all(|warp| warp.alive == 0)
    }

    /// The first thread that is among the `lanes` of its warp.
    pub fn find(&self, lanes: impl Fn(&Warp) -> u32) -> Option<usize> {
        let warp = self.warps.iter().position(|warp| lanes(warp) != 0)?;
        Some(warp * WARP_SIZE + super::first(lanes(&self.warps[warp])))
    }
}
