//! Finds races by happens-before, so that no order of the threads hides one.
//!
//! A load races only if its value is used, and the store may come long after it. Runs repeat
//! exactly, so that takes two. The first is a *survey*: it keeps a rough summary for each word, and
//! notes each access that may be unordered with an earlier one as a *doubt*. Most kernels raise
//! none, and are done. Otherwise the launch is undone and runs again before a *judge*, who checks
//! every access against the doubts still to come, and so knows of a race with a later write at its
//! first side. A doubt that reads is checked against the writes before it.

mod clock;
mod judge;
mod order;
mod survey;

pub use self::clock::Clock;
pub use self::judge::{Conflict, Judge};
pub use self::order::{BlockTime, Horizon, Reading, Releases, View};
pub use self::survey::Survey;
use crate::program::Pc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
}

/// The threads for which an operation is atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Block,
    Device,
}

/// A thread, by its number in its block and that block's in the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Actor {
    pub block: u32,
    pub thread: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    /// A read of what the whole launch must not write.
    ReadOnly,
}

/// An aligned 8-byte word of global memory, or of one block's shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    pub block: Option<u32>,
    pub address: u64,
}

/// One thread's access to one word.
#[derive(Clone, Copy)]
pub struct Event {
    pub actor: Actor,
    /// Its block's [`BlockTime::now`].
    pub time: u32,
    pub pc: Pc,
    pub role: Role,
    /// `None` unless it is volatile or atomic.
    pub scope: Option<Scope>,
    pub word: Word,
    /// A bit for each byte that it reaches.
    pub bytes: u8,
    /// The size that the instruction states.
    pub size: u8,
    /// The bytes in which it can conflict with a narrower access. Atomics on 8 and 16 bits are built
    /// from ones on 32 bits that leave the neighbours as they are, and those do not count.
    pub changed: u8,
}

/// An access that the survey could not show to be ordered after all that conflict with it.
pub struct Doubt {
    /// How many events came before it.
    serial: u64,
    event: Event,
    horizon: Horizon,
}

pub enum Detector {
    Off,
    Survey(Survey),
    Judge(Judge),
}

/// The survey has as many doubts as it may keep, or the judge has seen all of them.
pub struct Paused;

impl Detector {
    pub fn observe(&mut self, event: Event, horizon: &Horizon) -> Result<Option<Conflict>, Paused> {
        match self {
            Detector::Off => Ok(None),
            Detector::Survey(survey) => survey.observe(event, horizon).map(|()| None),
            Detector::Judge(judge) => judge.observe(event, horizon),
        }
    }

    /// How many it has observed.
    pub fn events(&self) -> u64 {
        match self {
            Detector::Off => 0,
            Detector::Survey(survey) => survey.events,
            Detector::Judge(judge) => judge.events,
        }
    }

    /// What a survey leaves to be judged.
    pub fn into_doubts(self) -> Vec<Doubt> {
        match self {
            Detector::Survey(survey) => survey.doubts,
            Detector::Off | Detector::Judge(_) => Vec::new(),
        }
    }
}
