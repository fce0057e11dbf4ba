//! What orders accesses: barriers, and the ISA's release and acquire patterns within their scopes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Actor, Clock, Ordering, Scope};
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
}

impl Horizon {
    pub fn covers_block(&self, block: u32, time: u32) -> bool {
        (block == self.actor.block && time <= self.barrier) || time <= self.clock.of_block(block)
    }

    pub fn covers(&self, actor: Actor, time: u32) -> bool {
        actor == self.actor
            || self.covers_block(actor.block, time)
            || time <= self.clock.of_thread(actor)
    }

    /// All of it, with the thread's own accesses so far, for another thread to acquire.
    fn snapshot(&self, time: &mut BlockTime) -> Clock {
        let (Actor { block, thread }, mut clock) = (self.actor, self.clock.clone());
        let (warp, lane) = (usize::from(thread) / WARP_SIZE, usize::from(thread) % WARP_SIZE);
        clock.raise_lanes(block, warp, 1 << lane, time.tick());
        clock.raise_block(block, self.barrier);
        clock
    }
}

/// A clock for the threads of one block, and one for all.
#[derive(Clone, Default)]
struct Scoped {
    block: Clock,
    device: Clock,
}

impl Scoped {
    fn join(&mut self, other: &Scoped, scope: Scope) {
        self.block.join(&other.block);
        if scope == Scope::Device {
            self.device.join(&other.device);
        }
    }
}

/// One thread's part in the order.
pub struct View {
    pub horizon: Horizon,
    /// As of its last release fence, for its relaxed writes to publish.
    released: Scoped,
    /// What its relaxed reads have seen, for its next fence to acquire.
    observed: Scoped,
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
        let horizon = Horizon { actor, barrier: 0, clock: Clock::default() };
        View { horizon, released: Scoped::default(), observed: Scoped::default() }
    }

    pub fn fence(&mut self, ordering: Ordering, scope: Scope, time: &mut BlockTime) {
        if ordering.acquires() {
            self.horizon.clock.join(&std::mem::take(&mut self.observed.block));
            if scope == Scope::Device {
                self.horizon.clock.join(&std::mem::take(&mut self.observed.device));
            }
        }
        if ordering.releases() {
            self.released.block = self.horizon.snapshot(time);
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
        let mut seen = Scoped::default();
        if let Some((_, clock)) = own {
            seen.block = clock.clone();
        }
        if scope == Scope::Device {
            seen.device = sequence.device.clone();
        }
        if ordering.acquires() {
            view.horizon.clock.join(&seen.device);
            view.horizon.clock.join(&seen.block);
        } else {
            view.observed.join(&seen, scope);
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
        let mut released = view.released.clone();
        if ordering.releases() {
            released.block = view.horizon.snapshot(time);
            released.device = released.block.clone();
        }
        if released.block.is_empty() {
            return;
        }
        let head = view.horizon.actor;
        let new = || Sequence { head, device: Clock::default(), blocks: Vec::new() };
        let Sequence { device, blocks, .. } = self.0.entry(address).or_insert_with(new);
        if scope == Scope::Device {
            device.join(&released.device);
        }
        match blocks.iter_mut().find(|(block, _)| *block == head.block) {
            Some((_, clock)) => clock.join(&released.block),
            None => {
                blocks.retain(|(block, _)| resident.contains(block));
                blocks.push((head.block, released.block));
            }
        }
    }
}
