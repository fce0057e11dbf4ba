//! What orders accesses: barriers, and the ISA's release and acquire patterns within their scopes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Actor, Clock, Event, Ordering, Role, Scope};
use crate::launch::WARP_SIZE;

/// One logical time for all of a block's threads. It advances whenever one of them releases.
pub struct BlockTime {
    pub now: u32,
}

impl Default for BlockTime {
    fn default() -> BlockTime {
        BlockTime { now: 1 }
    }
}

impl BlockTime {
    /// Gives a time that covers all accesses so far, and no later one.
    pub fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now - 1
    }
}

/// What happens before a thread's next access.
#[derive(Clone)]
pub struct Horizon {
    pub actor: Actor,
    /// The time of the last barrier of its whole block. Most kernels need no more than this.
    pub barrier: u32,
    pub clock: Clock,
    /// Its last read that acquired.
    reading: Option<Reading>,
}

/// A volatile or atomic read, which comes after the writes of that kind whose result it gets.
#[derive(Clone, Copy)]
pub struct Reading {
    pub flag: u64,
    /// How many events came before it.
    pub serial: u64,
}

impl Horizon {
    pub fn covers_block(&self, block: u32, time: u32) -> bool {
        (block == self.actor.block && time <= self.barrier) || time <= self.clock.of_block(block)
    }

    /// Whether both come from one barrier of one block, and have learnt nothing since.
    pub fn is_shared_with(&self, other: &Horizon) -> bool {
        (self.actor.block, self.barrier) == (other.actor.block, other.barrier)
            && self.clock.is(&other.clock)
    }

    pub fn covers(&self, actor: Actor, time: u32) -> bool {
        actor == self.actor
            || self.covers_block(actor.block, time)
            || time <= self.clock.of_thread(actor)
    }

    /// Whether `event`, after `serial` others, is a write that it has acquired from. A release by
    /// a fence does not cover that write, but the last block may still clear its counter plainly.
    pub fn has_seen(&self, event: &Event, serial: u64) -> bool {
        let address = event.word.address + u64::from(event.bytes.trailing_zeros());
        (event.role == Role::Write && event.scope.is_some())
            && self.reading.is_some_and(|read| read.flag == address && serial < read.serial)
    }
}

/// What a thread has released: all that it knew at a time, and its own accesses until then.
#[derive(Clone)]
struct Snapshot {
    horizon: Horizon,
    time: u32,
}

impl Snapshot {
    fn of(horizon: &Horizon, time: &mut BlockTime) -> Snapshot {
        Snapshot { horizon: horizon.clone(), time: time.tick() }
    }

    fn add_to(&self, clock: &mut Clock) {
        let Actor { block, thread } = self.horizon.actor;
        let (warp, lane) = (usize::from(thread) / WARP_SIZE, usize::from(thread) % WARP_SIZE);
        clock.join(&self.horizon.clock);
        clock.raise_lanes(block, warp, 1 << lane, self.time);
        clock.raise_block(block, self.horizon.barrier);
    }
}

/// One for the threads of a block, and one for all.
#[derive(Clone, Default)]
struct Scoped<T> {
    block: T,
    device: T,
}

/// One thread's part in the order.
pub struct View {
    pub horizon: Horizon,
    /// As of its last release fence, for its relaxed writes to publish.
    released: Scoped<Option<Snapshot>>,
    /// What its relaxed reads have seen, for its next fence to acquire.
    observed: Scoped<Clock>,
    reading: Option<Reading>,
}

impl Ordering {
    fn acquires(self) -> bool {
        matches!(self, Ordering::Acquire | Ordering::AcquireRelease)
    }

    fn releases(self) -> bool {
        matches!(self, Ordering::Release | Ordering::AcquireRelease)
    }
}

impl View {
    pub fn new(actor: Actor) -> View {
        let horizon = Horizon { actor, barrier: 0, clock: Clock::default(), reading: None };
        View { horizon, released: Scoped::default(), observed: Scoped::default(), reading: None }
    }

    pub fn note(&mut self, reading: Reading, ordering: Ordering) {
        self.reading = Some(reading);
        if ordering.acquires() {
            self.horizon.reading = self.reading;
        }
    }

    pub fn fence(&mut self, ordering: Ordering, scope: Scope, time: &mut BlockTime) {
        if ordering.acquires() {
            self.horizon.reading = self.reading;
            self.horizon.clock.join(&std::mem::take(&mut self.observed.block));
            if scope == Scope::Device {
                self.horizon.clock.join(&std::mem::take(&mut self.observed.device));
            }
        }
        if ordering.releases() {
            self.released.block = Some(Snapshot::of(&self.horizon, time));
            if scope == Scope::Device {
                self.released.device = self.released.block.clone();
            }
        }
    }
}

/// What a read of each address can acquire: all that was released by the last store there and by
/// the atomics since.
#[derive(Default)]
pub struct Releases(FxHashMap<u64, Sequence>);

struct Sequence {
    /// Its own later stores continue the sequence.
    head: Actor,
    device: Clock,
    blocks: Vec<(u32, Clock)>,
}

impl Releases {
    pub fn read(&self, address: u64, view: &mut View, ordering: Ordering, scope: Scope) {
        let Some(sequence) = self.0.get(&address) else { return };
        let own = sequence.blocks.iter().find(|&&(block, _)| block == view.horizon.actor.block);
        let acquires = ordering.acquires();
        if scope == Scope::Device {
            let known = if acquires { &mut view.horizon.clock } else { &mut view.observed.device };
            known.join(&sequence.device);
        }
        if let Some((_, clock)) = own {
            let known = if acquires { &mut view.horizon.clock } else { &mut view.observed.block };
            known.join(clock);
        }
    }

    /// A store that is no atomic change ends another thread's sequence.
    pub fn overwrite(&mut self, address: u64, actor: Actor) {
        if !self.0.is_empty() && self.0.get(&address).is_some_and(|it| it.head != actor) {
            self.0.remove(&address);
        }
    }

    /// `resident` holds the blocks that have not ended.
    pub fn write(
        &mut self,
        address: u64,
        view: &View,
        (ordering, scope): (Ordering, Scope),
        time: &mut BlockTime,
        resident: &FxHashSet<u32>,
    ) {
        let now = ordering.releases().then(|| Snapshot::of(&view.horizon, time));
        let Some(to_block) = now.as_ref().or(view.released.block.as_ref()) else { return };
        let head = view.horizon.actor;
        let new = || Sequence { head, device: Clock::default(), blocks: Vec::new() };
        let Sequence { device, blocks, .. } = self.0.entry(address).or_insert_with(new);
        if scope == Scope::Device
            && let Some(to_device) = now.as_ref().or(view.released.device.as_ref())
        {
            to_device.add_to(device);
        }
        if blocks.iter().all(|&(block, _)| block != head.block) {
            blocks.retain(|(block, _)| resident.contains(block));
            blocks.push((head.block, Clock::default()));
        }
        for (_, clock) in blocks.iter_mut().filter(|(block, _)| *block == head.block) {
            to_block.add_to(clock);
        }
    }
}
