//! `cp.async`. A copy lands as late as it can, and its destination is unwritten until then.

use std::collections::VecDeque;

use super::locate::Location;
use super::traffic::Traffic;
use super::{Executor, Lanes, Outcome};
use crate::Kind;
use crate::program::{AsyncCopy, Pc, Strength};
use crate::value::Value;

/// A thread with more words in flight sees the oldest land.
const MAX_PENDING: usize = 1 << 12;
const WORD_BYTES: u64 = 4;

/// One thread's copies that have not landed.
#[derive(Default)]
pub struct Copies {
    pending: VecDeque<Pending>,
    /// How many groups it has committed.
    groups: u64,
}

struct Pending {
    to: Location,
    word: Value,
    group: u64,
    pc: Pc,
}

impl Executor<'_, '_> {
    pub(super) fn start_copies(&mut self, copy: &AsyncCopy, lanes: u32) -> Outcome {
        let (mut loads, mut stores) = (Traffic::new(&copy.from), Traffic::new(&copy.to));
        for lane in Lanes(lanes) {
            let to = self.address(&copy.to, lane)?;
            if !to.holds(copy.to.bytes) {
                return Err(self.out_of_bounds(lane, to.pointer, copy.to.bytes));
            }
            stores.add(lane, to.pointer);
            let bytes = self.read_source(copy, lane, &mut loads)?;
            for offset in (0..copy.to.bytes).step_by(WORD_BYTES as usize) {
                let (to, pc, word) =
                    (to.advanced(offset), self.pc, bytes[(offset / WORD_BYTES) as usize]);
                self.store_element(lane, &to, WORD_BYTES, Strength::Weak, Value::UNWRITTEN)?;
                let copies = &mut self.thread(lane).copies;
                copies.pending.push_back(Pending { to, word, group: copies.groups, pc });
            }
            self.land(lane, |copies, _| copies.pending.len() > MAX_PENDING)?;
        }
        loads.count_load(&mut self.grid.counters);
        stores.count_store(&mut self.grid.counters);
        Ok(())
    }

    /// The words to copy. Those bytes that it is told not to read are zero.
    fn read_source(
        &mut self,
        copy: &AsyncCopy,
        lane: usize,
        traffic: &mut Traffic,
    ) -> Outcome<[Value; 4]> {
        let (mut words, size) =
            ([Value::of(0); 4], self.decisive(lane, copy.read_bytes, "a size")?);
        if size == 0 || self.decisive(lane, copy.ignores_source, "a size")? != 0 {
            return Ok(words);
        }
        let from = self.address(&copy.from, lane)?;
        if size > copy.from.bytes {
            let detail = format!("it is to read {size} bytes for a copy of {}", copy.from.bytes);
            return Err(self.finding_at(Kind::OutOfBounds, lane, from.pointer, detail).into());
        }
        if !from.holds(size) {
            return Err(self.out_of_bounds(lane, from.pointer, size));
        }
        traffic.add(lane, from.pointer);
        for (word, offset) in words.iter_mut().zip((0..size).step_by(WORD_BYTES as usize)) {
            let size = WORD_BYTES.min(size - offset);
            *word = self.load_element(lane, &from.advanced(offset), size, Strength::Weak)?;
        }
        Ok(words)
    }

    pub(super) fn commit_copies(&mut self, lanes: u32) {
        for lane in Lanes(lanes) {
            self.thread(lane).copies.groups += 1;
        }
    }

    /// Until only the last `pending_groups` groups and what is not committed are left, or nothing.
    pub(super) fn await_copies(&mut self, pending_groups: Option<u64>, lanes: u32) -> Outcome {
        for lane in Lanes(lanes) {
            if pending_groups.is_none() {
                self.thread(lane).copies.groups += 1;
            }
            self.land(lane, |copies, oldest| {
                oldest.group + pending_groups.unwrap_or(0) < copies.groups
            })?;
        }
        Ok(())
    }

    fn land(&mut self, lane: usize, is_due: impl Fn(&Copies, &Pending) -> bool) -> Outcome {
        let here = self.pc;
        while let copies = &mut self.thread(lane).copies
            && copies.pending.front().is_some_and(|oldest| is_due(copies, oldest))
            && let Some(Pending { to, word, pc, .. }) = copies.pending.pop_front()
        {
            // A finding names the copy, not the wait.
            self.pc = pc;
            self.store_element(lane, &to, WORD_BYTES, Strength::Weak, word)?;
        }
        self.pc = here;
        Ok(())
    }
}
