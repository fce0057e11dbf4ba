//! The second run, which decides each doubt exactly.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Doubt, Event, Horizon, Paused, Role, Scope, Word};

/// Another access with which one races, or that breaks the promise of a read-only load.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub other: Event,
    /// A bit for each byte of the word that is affected.
    pub bytes: u8,
}

/// The doubts about one word that change it or forbid that, and are still to come, by position.
#[derive(Default)]
struct Future {
    writes: VecDeque<usize>,
    read_only: VecDeque<usize>,
    /// These can be passed over together by another of the device's scope.
    device_atomics: VecDeque<usize>,
}

/// The writes to one word so far, for the doubts that read it.
#[derive(Default)]
struct Past {
    reads_to_come: usize,
    writes: Frontier,
    device_atomics: Frontier,
    /// A reader's horizon, and how many events came before it, if it follows their blocks' writes.
    /// So a grid that adds to a word, meets, and reads it costs a search for each block only.
    cleared: Option<(Horizon, u64)>,
}

/// Writes in their order, without most of those for which a later one can stand.
#[derive(Default)]
struct Frontier {
    /// Each with the number of events before it.
    events: Vec<(Event, u64)>,
    /// How many were left when all were last looked through.
    swept: usize,
}

impl Frontier {
    fn push(&mut self, event: Event, serial: u64, horizon: &Horizon) {
        let shape = |it: &Event| (it.bytes, it.changed, it.size, it.scope.map(|scope| scope as u8));
        // A read that races with such an earlier write races with this one too.
        let is_implied = |it: &Event| {
            shape(it) == shape(&event)
                && (it.scope != Some(Scope::Block) || it.actor.block == event.actor.block)
                && horizon.covers(it.actor, it.time)
        };
        while self.events.pop_if(|(last, _)| is_implied(last)).is_some() {}
        if self.events.len() > 2 * self.swept {
            let mut seen = FxHashSet::default();
            let mut is_latest =
                |it: &Event| seen.insert((it.actor.block, it.actor.thread, shape(it)));
            self.events.reverse();
            self.events.retain(|(it, _)| !is_implied(it) && is_latest(it));
            self.events.reverse();
            self.swept = self.events.len();
        }
        self.events.push((event, serial));
    }
}

impl Past {
    /// The earlier write with which a read races.
    fn conflict(&mut self, doubt: &Doubt) -> Option<Conflict> {
        let (read, mut found) = (&doubt.event, None);
        let cleared =
            self.cleared.as_ref().filter(|(other, _)| doubt.horizon.is_shared_with(other));
        let is_new = |it: &&(Event, u64)| cleared.is_none_or(|&(_, serial)| it.1 >= serial);
        let is_atomic = read.scope == Some(Scope::Device);
        let atomics = if is_atomic { &[][..] } else { &self.device_atomics.events };
        let mut follows_all = !is_atomic;
        let [plain, atomics] =
            [&self.writes.events, atomics].map(|it| it.iter().rev().take_while(is_new));
        for &(write, serial) in plain.chain(atomics) {
            follows_all &= doubt.horizon.covers_block(write.actor.block, write.time);
            let bytes = conflicting_bytes(&write, serial, doubt);
            if bytes != 0 && merge(&mut found, write, bytes) == read.bytes {
                break;
            }
        }
        if follows_all {
            self.cleared = Some((doubt.horizon.clone(), doubt.serial));
        }
        found
    }
}

pub struct Judge {
    doubts: Vec<Doubt>,
    pasts: FxHashMap<Word, Past>,
    futures: FxHashMap<Word, Future>,
    /// The first doubt that has not happened yet.
    next: usize,
    pub events: u64,
    /// Whether the survey paused, so that nothing is known past the last doubt.
    pauses: bool,
}

/// The bytes in which `event`, after `serial` others, conflicts with the later `doubt`.
fn conflicting_bytes(event: &Event, serial: u64, doubt: &Doubt) -> u8 {
    let later = &doubt.event;
    let roles = [event.role, later.role];
    let are_atomic = match (event.scope, later.scope) {
        (Some(Scope::Device), Some(Scope::Device)) => true,
        (Some(_), Some(_)) => event.actor.block == later.actor.block,
        _ => false,
    };
    let bytes = match event.size.cmp(&later.size) {
        std::cmp::Ordering::Less => event.bytes & later.changed,
        std::cmp::Ordering::Equal => event.bytes & later.bytes,
        std::cmp::Ordering::Greater => event.changed & later.bytes,
    };
    let is_ordered =
        || doubt.horizon.covers(event.actor, event.time) || doubt.horizon.has_seen(event, serial);
    let conflicts = bytes != 0
        && roles.contains(&Role::Write)
        && (roles.contains(&Role::ReadOnly) || !(are_atomic || is_ordered()));
    if conflicts { bytes } else { 0 }
}

fn merge(conflict: &mut Option<Conflict>, other: Event, bytes: u8) -> u8 {
    let conflict = conflict.get_or_insert(Conflict { other, bytes });
    conflict.bytes |= bytes;
    conflict.bytes
}

impl Judge {
    pub fn new(doubts: Vec<Doubt>, pauses: bool) -> Judge {
        let mut futures = FxHashMap::<Word, Future>::default();
        let mut pasts = FxHashMap::<Word, Past>::default();
        for (index, Doubt { event, .. }) in doubts.iter().enumerate() {
            if event.role == Role::Read {
                pasts.entry(event.word).or_default().reads_to_come += 1;
                continue;
            }
            let future = futures.entry(event.word).or_default();
            match (event.role, event.scope) {
                (Role::Write, Some(Scope::Device)) => future.device_atomics.push_back(index),
                (Role::Write, _) => future.writes.push_back(index),
                _ => future.read_only.push_back(index),
            }
        }
        Judge { doubts, pasts, futures, next: 0, events: 0, pauses }
    }

    pub(super) fn observe(
        &mut self,
        event: Event,
        horizon: &Horizon,
    ) -> Result<Option<Conflict>, Paused> {
        let Some(next) = self.doubts.get(self.next) else {
            return if self.pauses { Err(Paused) } else { Ok(None) };
        };
        let (serial, mut found) = (self.events, None);
        let is_doubt = next.serial == serial;
        self.next += usize::from(is_doubt);
        self.events += 1;
        if let Some(past) = self.pasts.get_mut(&event.word).filter(|it| it.reads_to_come > 0) {
            match (event.role, event.scope) {
                (Role::Write, Some(Scope::Device)) => {
                    past.device_atomics.push(event, serial, horizon)
                }
                (Role::Write, _) => past.writes.push(event, serial, horizon),
                (Role::Read, _) if is_doubt => {
                    past.reads_to_come -= 1;
                    found = past.conflict(next);
                }
                _ => {}
            }
        }
        let Some(Future { writes, read_only, device_atomics }) = self.futures.get_mut(&event.word)
        else {
            return Ok(found);
        };
        // What conflicts with this event after a plain write that follows it also conflicts with
        // that write, so the search ends there.
        let mut end = usize::MAX;
        let lists = [
            Some(writes),
            (event.scope != Some(Scope::Device)).then_some(device_atomics),
            (event.role == Role::Write).then_some(read_only),
        ];
        for list in lists.into_iter().flatten() {
            let mut kept = Vec::new();
            while found.is_none_or(|it| it.bytes != event.bytes)
                && let Some(index) = list.pop_front_if(|index| *index < end)
            {
                if index < self.next {
                    continue;
                }
                let doubt @ Doubt { event: later, .. } = &self.doubts[index];
                let bytes = conflicting_bytes(&event, serial, doubt);
                if bytes != 0 {
                    merge(&mut found, *later, bytes);
                } else if later.role == Role::Write
                    && later.scope.is_none()
                    && event.bytes & !later.bytes == 0
                {
                    end = index;
                }
                kept.push(index);
            }
            for index in kept.into_iter().rev() {
                list.push_front(index);
            }
        }
        Ok(found)
    }
}
