//! The second run, which decides each doubt exactly.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Doubt, Event, Paused, Role, Scope, Word};

/// Another access with which one races, or that breaks the promise of a read-only load.
#[derive(Clone, Copy)]
pub struct Conflict {
    pub other: Event,
    /// A bit for each byte of the word that is affected.
    pub bytes: u8,
}

/// The doubts about one word that are still to come, by their positions.
#[derive(Default)]
struct Future {
    writes: VecDeque<usize>,
    reads: VecDeque<usize>,
    /// These can be passed over together by another of the device's scope.
    device_atomics: VecDeque<usize>,
}

pub struct Judge {
    doubts: Vec<Doubt>,
    /// For each doubt that reads, the earlier write with which it races.
    races: Vec<Option<Conflict>>,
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
        for (index, Doubt { event, .. }) in doubts.iter().enumerate() {
            let future = futures.entry(event.word).or_default();
            match (event.role, event.scope) {
                (_, Some(Scope::Device)) => future.device_atomics.push_back(index),
                (Role::Write, _) => future.writes.push_back(index),
                (Role::Read | Role::ReadOnly, _) => future.reads.push_back(index),
            }
        }
        Judge { races: vec![None; doubts.len()], doubts, futures, next: 0, events: 0, pauses }
    }

    pub(super) fn observe(&mut self, event: Event) -> Result<Option<Conflict>, Paused> {
        let Some(next) = self.doubts.get(self.next) else {
            return if self.pauses { Err(Paused) } else { Ok(None) };
        };
        let (serial, mut found) = (self.events, None);
        if next.serial == serial {
            found = self.races[self.next];
            self.next += 1;
        }
        self.events += 1;
        let Some(Future { writes, reads, device_atomics }) = self.futures.get_mut(&event.word)
        else {
            return Ok(found);
        };
        // What conflicts with this event after a plain write that follows it also conflicts with
        // that write, so the search ends there.
        let mut end = usize::MAX;
        let lists = [
            Some(writes),
            (event.scope != Some(Scope::Device)).then_some(device_atomics),
            (event.role == Role::Write).then_some(reads),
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
                if bytes != 0 && later.role == Role::Read {
                    if merge(&mut self.races[index], event, bytes) == later.bytes {
                        continue;
                    }
                } else if bytes != 0 {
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
