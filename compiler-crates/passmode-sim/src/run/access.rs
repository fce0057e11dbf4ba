//! Loads and stores.

use super::locate::{Location, Pointer};
use super::report::Suspicion;
use super::traffic::Traffic;
use super::{Executor, Lanes, Outcome};
use crate::Kind;
use crate::program::{Access, Address, Register, Source, Strength};
use crate::race::{Conflict, Event, Role};
use crate::types::{Space, Type, low_bits, sign_extend};
use crate::value::{Cause, GARBAGE, Value};

/// The bits of the bytes that `bytes` has a bit for.
pub fn bits_of(bytes: u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| if bytes >> byte & 1 == 1 { 0xff } else { 0 }))
}

/// A bit for each byte that has one of `bits`.
pub fn bytes_of(bits: u64) -> u8 {
    bits.to_le_bytes().iter().rev().fold(0, |bytes, &byte| bytes << 1 | u8::from(byte != 0))
}

/// A loaded value as it fills a register that may be wider.
fn extended(value: Value, ty: Type) -> Value {
    if !ty.is_signed() {
        return value;
    }
    let [bits, poison] = [value.bits, value.poison].map(|it| sign_extend(it, ty.width) as u64);
    Value { bits, poison, ..value }
}

impl Executor<'_, '_> {
    /// Where a lane's access goes, if not to a parameter of its frame.
    #[inline(always)]
    pub(super) fn address(&mut self, access: &Access, lane: usize) -> Outcome<Location> {
        let Address::Pointer { space, base, offset } = access.address else {
            unreachable!("only `ld.param` and `st.param` name a frame's parameter");
        };
        let mut value = self.thread(lane).read(base);
        self.require_sound(lane, value, "an address")?;
        value.bits = value.bits.wrapping_add(offset);
        if base.mask == u32::MAX.into() {
            value.bits &= base.mask;
        }
        self.locate(lane, Pointer::new(space, value), access.bytes)
    }

    #[inline(never)]
    pub(super) fn load(
        &mut self,
        access: &Access,
        destinations: &[Register],
        lanes: u32,
    ) -> Outcome {
        let (ty, size) = (access.ty, access.ty.bytes());
        if let Address::Frame(offset) = access.address {
            for lane in Lanes(lanes) {
                let thread = self.thread(lane);
                let offsets = (thread.frame.stack + offset..).step_by(size as usize);
                for (&register, offset) in destinations.iter().zip(offsets) {
                    thread.write(register, extended(thread.stack.load(offset, size as usize), ty));
                }
            }
            return Ok(());
        }
        let mut traffic = Traffic::new(access);
        for lane in Lanes(lanes) {
            let mut location = self.address(access, lane)?;
            traffic.add(lane, location.pointer);
            for &register in destinations {
                let value = self.load_element(lane, &location, size, access.strength)?;
                self.thread(lane).write(register, extended(value, ty));
                location.pointer.address += size;
            }
        }
        traffic.count_load(&mut self.grid.counters);
        if let Strength::Strong(..) = access.strength {
            self.poll();
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn load_element(
        &mut self,
        lane: usize,
        location: &Location,
        size: u64,
        strength: Strength,
    ) -> Outcome<Value> {
        let mut value = self.read(lane, location, size);
        if !self.grid.checks() {
            return Ok(value);
        }
        let pointer = location.pointer;
        if !location.holds(size) {
            // Compilers widen an aligned load, and then leave the other bytes unused.
            value.cause = self.suspect(lane, pointer, Suspicion::OutOfBounds { size });
        }
        let role = if strength == Strength::ReadOnly { Role::ReadOnly } else { Role::Read };
        if let Strength::Strong(ordering, scope) = strength {
            self.acquire(lane, pointer, size, ordering, scope);
        }
        if let Some(conflict) = self.observe(lane, location, size, role, strength, u8::MAX)? {
            self.taint(lane, pointer, role, conflict, &mut value)?;
        }
        Ok(value)
    }

    /// Makes a racing load's value a finding once it is used.
    #[cold]
    pub(super) fn taint(
        &mut self,
        lane: usize,
        pointer: Pointer,
        role: Role,
        conflict: Conflict,
        value: &mut Value,
    ) -> Outcome {
        if role != Role::Read {
            return Err(self.conflict(lane, pointer, role, conflict).into());
        }
        value.poison |= bits_of(conflict.bytes >> (pointer.address % 8));
        value.cause = self.suspect(lane, pointer, Suspicion::Race(conflict));
        Ok(())
    }

    /// What memory holds, where the bytes outside the object are unwritten.
    #[inline(always)]
    pub(super) fn read(&mut self, lane: usize, location: &Location, size: u64) -> Value {
        match location.holds(size) {
            true => self.read_whole(lane, location, size),
            false => self.read_partly(lane, location.clone(), size),
        }
    }

    #[inline(always)]
    fn read_whole(&mut self, lane: usize, location: &Location, size: u64) -> Value {
        let Pointer { space, address, .. } = location.pointer;
        let (offset, size) = (address.wrapping_add(location.shift) as usize, size as usize);
        self.grid.activity.loaded |= space == Space::Global;
        match space {
            Space::Local => self.thread(lane).stack.load(offset, size),
            Space::Parameter => self.grid.parameters.load(offset, size),
            Space::Shared => {
                let value = self.block.shared.load(offset, size);
                let value = self.block.pointers.load(address, size, value);
                if value.poison == 0 {
                    value
                } else {
                    Value { cause: Cause::of_shared(address), ..value }
                }
            }
            _ => self.grid.pointers.load(address, size, self.grid.global.load(address, size)),
        }
    }

    #[cold]
    fn read_partly(&mut self, lane: usize, location: Location, size: u64) -> Value {
        let (start, mask) = (location.pointer.address, low_bits(8 * size as u32));
        let mut whole = Value { poison: mask, ..Value::of(GARBAGE & mask) };
        for address in location.inside(start, size) {
            let byte = self.read_whole(lane, &location.advanced(address - start), 1);
            let shift = 8 * (address - start);
            whole.bits = whole.bits & !(0xff << shift) | byte.bits << shift;
            whole.poison = whole.poison & !(0xff << shift) | byte.poison << shift;
        }
        whole
    }

    #[inline(never)]
    pub(super) fn store(&mut self, access: &Access, sources: &[Source], lanes: u32) -> Outcome {
        let size = access.ty.bytes();
        if let Address::Frame(offset) = access.address {
            for lane in Lanes(lanes) {
                let thread = self.thread(lane);
                let offsets = (thread.frame.stack + offset..).step_by(size as usize);
                for (&source, offset) in sources.iter().zip(offsets) {
                    thread.stack.store(offset, size as usize, thread.read(source));
                }
            }
            return Ok(());
        }
        let mut traffic = Traffic::new(access);
        for lane in self.in_seeded_order(lanes) {
            let mut location = self.address(access, lane)?;
            traffic.add(lane, location.pointer);
            if !location.holds(access.bytes) {
                return Err(self.out_of_bounds(lane, location.pointer, access.bytes));
            }
            self.require_writable(lane, &location)?;
            for &source in sources {
                let value = self.thread(lane).read(source);
                self.store_element(lane, &location, size, access.strength, value)?;
                location.pointer.address += size;
            }
        }
        traffic.count_store(&mut self.grid.counters);
        Ok(())
    }

    /// The ISA leaves open which of a warp's writes to one address comes last.
    pub(super) fn in_seeded_order(&mut self, lanes: u32) -> impl Iterator<Item = usize> + use<> {
        let span = lanes.trailing_zeros()..u32::BITS - lanes.leading_zeros();
        let later = if span.len() > 1 { (1 << self.grid.random.u32(span)) - 1 } else { 0 };
        Lanes(lanes & !later).chain(Lanes(lanes & later))
    }

    pub(super) fn require_writable(&mut self, lane: usize, location: &Location) -> Outcome {
        if location.is_writable {
            return Ok(());
        }
        let detail = "constants and a kernel's parameters cannot change";
        Err(self.finding_at(Kind::ReadOnlyWritten, lane, location.pointer, detail).into())
    }

    #[inline(always)]
    pub(super) fn store_element(
        &mut self,
        lane: usize,
        location: &Location,
        size: u64,
        strength: Strength,
        value: Value,
    ) -> Outcome {
        let pointer = location.pointer;
        if pointer.space != Space::Local && self.grid.checks() {
            self.require_unsuspected(lane, value)?;
            if let Some(conflict) =
                self.observe(lane, location, size, Role::Write, strength, u8::MAX)?
            {
                return Err(self.conflict(lane, pointer, Role::Write, conflict).into());
            }
            self.overwrite(lane, pointer, size);
            if let Strength::Strong(ordering, scope) = strength {
                self.release(lane, pointer, size, ordering, scope);
            }
        }
        let is_flag = strength != Strength::Weak && pointer.space != Space::Local;
        if is_flag && self.read(lane, location, size).bits != value.bits {
            self.signal();
        }
        self.write(lane, location, size, value);
        Ok(())
    }

    /// The bytes are within a writable object.
    #[inline(always)]
    pub(super) fn write(&mut self, lane: usize, location: &Location, size: u64, value: Value) {
        let Pointer { space, address, .. } = location.pointer;
        let (offset, size) = (address.wrapping_add(location.shift) as usize, size as usize);
        match space {
            Space::Local => return self.thread(lane).stack.store(offset, size, value),
            Space::Shared => {
                self.block.shared.store(offset, size, value);
                self.block.pointers.store(address, size, value);
            }
            _ => {
                self.grid.global.store(address, size, value);
                self.grid.pointers.store(address, size, value);
                if value.poison != 0 && self.grid.checks() {
                    self.note_unwritten_store(lane, address, value.poison);
                }
            }
        }
        self.grid.activity.stored = true;
    }

    /// Tells the race detector of an access. `changed` has a bit for each of its bytes.
    #[inline(always)]
    pub(super) fn observe(
        &mut self,
        lane: usize,
        location: &Location,
        size: u64,
        role: Role,
        strength: Strength,
        changed: u8,
    ) -> Outcome<Option<Conflict>> {
        let (pointer, actor) = (location.pointer, self.actor(lane));
        let inside = location.inside(pointer.address, size);
        let Some(word) = pointer.word(actor.block).filter(|_| !inside.is_empty()) else {
            return Ok(None);
        };
        let bytes = (low_bits((inside.end - inside.start) as u32) << (inside.start % 8)) as u8;
        let event = Event {
            actor,
            time: self.block.time.now,
            pc: self.pc,
            role,
            scope: if let Strength::Strong(_, scope) = strength { Some(scope) } else { None },
            word,
            bytes,
            size: size as u8,
            changed: bytes & changed << (pointer.address % 8),
        };
        let horizon = &self.block.threads[usize::from(actor.thread)].view.horizon;
        Ok(self.grid.detector.observe(event, horizon)?)
    }
}
