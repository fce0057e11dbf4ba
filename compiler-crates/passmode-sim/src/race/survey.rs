//! The first run, which takes constant time and memory for each word, and misses no race.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Actor, Doubt, Event, Horizon, Paused, Role, Scope};

const PAGE_BYTES: u64 = 256;

/// The kinds of access that are summed up apart.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    ReadOnly,
}

impl Class {
    fn of(event: &Event) -> Class {
        match (event.role, event.scope) {
            (Role::Read, None) => Class::Read,
            (Role::Write, None) => Class::Write,
            (Role::Read, Some(_)) => Class::AtomicRead,
            (Role::Write, Some(_)) => Class::AtomicWrite,
            (Role::ReadOnly, _) => Class::ReadOnly,
        }
    }

    fn is_atomic(self) -> bool {
        matches!(self, Class::AtomicRead | Class::AtomicWrite)
    }
}

const WRITES: [Class; 2] = [Class::Write, Class::AtomicWrite];
const CLASSES: [Class; 5] =
    [Class::Read, Class::Write, Class::AtomicRead, Class::AtomicWrite, Class::ReadOnly];

/// Who made the accesses of a [`Summary`].
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    #[default]
    Nobody,
    Thread,
    Block,
    Grid,
}

/// Accesses of one class to one cell, by the last of them.
#[derive(Clone, Copy, Default)]
struct Summary {
    block: u32,
    time: u32,
    thread: u16,
    spread: Spread,
    /// Whether one was atomic only within its block.
    is_narrow: bool,
}

impl Summary {
    fn happens_before(&self, horizon: &Horizon) -> bool {
        let Summary { block, thread, time, .. } = *self;
        match self.spread {
            Spread::Nobody => true,
            Spread::Thread => horizon.covers(Actor { block, thread }, time),
            Spread::Block => horizon.covers_block(block, time),
            Spread::Grid => false,
        }
    }

    /// For atomics, whether each lies in the scope of `event`, and that in theirs.
    fn shares_scope(&self, event: &Event) -> bool {
        (!self.is_narrow && event.scope == Some(Scope::Device))
            || (self.spread < Spread::Grid && self.block == event.actor.block)
    }

    fn add(&mut self, event: &Event) {
        let Actor { block, thread } = event.actor;
        let apart = match self.spread {
            Spread::Nobody => Spread::Thread,
            _ if self.block != block => Spread::Grid,
            _ if self.thread != thread => Spread::Block,
            _ => Spread::Thread,
        };
        let is_narrow = self.is_narrow || event.scope == Some(Scope::Block);
        *self =
            Summary { block, thread, time: event.time, spread: self.spread.max(apart), is_narrow };
    }
}

/// A cell is four bytes until an access of fewer splits the page's into single ones.
#[derive(Default)]
struct Page {
    is_split: bool,
    /// For each class, none or one for each cell.
    summaries: [Vec<Summary>; CLASSES.len()],
}

impl Page {
    fn cells(&mut self, event: &Event) -> Range<usize> {
        let start =
            (event.word.address % PAGE_BYTES) as usize + event.bytes.trailing_zeros() as usize;
        let end = start + event.bytes.count_ones() as usize;
        if !self.is_split && (start | end).is_multiple_of(4) {
            return start / 4..end / 4;
        }
        if !self.is_split {
            self.is_split = true;
            for summaries in &mut self.summaries {
                *summaries = summaries.iter().flat_map(|&summary| [summary; 4]).collect();
            }
        }
        start..end
    }

    /// Notes an access, and tells whether it is in doubt.
    fn observe(&mut self, event: &Event, horizon: &Horizon) -> bool {
        let (class, cells, mut is_doubtful) = (Class::of(event), self.cells(event), false);
        for &earlier in if event.role == Role::Write { &CLASSES[..] } else { &WRITES } {
            let Some(summaries) = self.summaries[earlier as usize].get_mut(cells.clone()) else {
                continue;
            };
            for summary in summaries.iter_mut().filter(|it| it.spread != Spread::Nobody) {
                let are_atomic = class.is_atomic() && earlier.is_atomic();
                is_doubtful |= [class, earlier].contains(&Class::ReadOnly)
                    || !((are_atomic && summary.shares_scope(event))
                        || summary.happens_before(horizon));
                // What races with them from now on races with this write too.
                if class == Class::Write {
                    *summary = Summary::default();
                }
            }
        }
        let summaries = &mut self.summaries[class as usize];
        if summaries.is_empty() {
            summaries.resize(
                PAGE_BYTES as usize / if self.is_split { 1 } else { 4 },
                Summary::default(),
            );
        }
        for summary in &mut summaries[cells] {
            if class == Class::Read && summary.happens_before(horizon) {
                *summary = Summary::default();
            }
            summary.add(event);
        }
        is_doubtful
    }
}

type Pages = FxHashMap<u64, Page>;

pub struct Survey {
    global: Pages,
    /// By block.
    shared: FxHashMap<u32, Pages>,
    pub events: u64,
    pub doubts: Vec<Doubt>,
    most_doubts: usize,
}

impl Survey {
    pub fn new(most_doubts: usize) -> Survey {
        let (global, shared) = Default::default();
        Survey { global, shared, events: 0, doubts: Vec::new(), most_doubts }
    }

    pub(super) fn observe(&mut self, event: Event, horizon: &Horizon) -> Result<(), Paused> {
        if self.doubts.len() == self.most_doubts {
            return Err(Paused);
        }
        let pages = match event.word.block {
            Some(block) => self.shared.entry(block).or_default(),
            None => &mut self.global,
        };
        if pages.entry(event.word.address / PAGE_BYTES).or_default().observe(&event, horizon) {
            self.doubts.push(Doubt { serial: self.events, event, horizon: horizon.clone() });
        }
        self.events += 1;
        Ok(())
    }

    pub fn forget_block(&mut self, block: u32) {
        self.shared.remove(&block);
    }

    /// For global memory that was freed.
    pub fn forget(&mut self, addresses: Range<u64>) {
        for page in addresses.start / PAGE_BYTES..addresses.end.div_ceil(PAGE_BYTES) {
            self.global.remove(&page);
        }
    }
}
