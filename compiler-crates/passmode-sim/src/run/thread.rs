//! One thread's registers and stack.

use std::hash::{Hash, Hasher};

use super::async_copy::Copies;
use crate::flow::{Operands, is_poisoned};
use crate::memory::{Extent, GAP, LOCAL, Private};
use crate::program::{Computation, MAX_SOURCES, Pc, Register, Source};
use crate::race::{Actor, View};
use crate::value::Value;

/// Where one call's registers, stack and variables start.
#[derive(Clone, Copy, Default, Hash)]
pub struct Frame {
    pub function: usize,
    pub registers: usize,
    pub stack: usize,
    pub variables: usize,
}

pub struct Thread {
    /// The next instruction, or the one at which it waits.
    pub pc: Pc,
    pub frame: Frame,
    /// Each with the call at which it stands.
    pub callers: Vec<(Frame, Pc)>,
    pub registers: Vec<Value>,
    pub stack: Private,
    /// The local variables of all its frames, by rising address.
    pub variables: Vec<Extent>,
    /// The lanes for which it waits at a collective.
    pub members: u32,
    pub copies: Copies,
    pub view: View,
}

impl Thread {
    pub fn new(actor: Actor) -> Thread {
        Thread {
            pc: 0,
            frame: Frame::default(),
            callers: Vec::new(),
            registers: Vec::new(),
            stack: Private::default(),
            variables: Vec::new(),
            members: 0,
            copies: Copies::default(),
            view: View::new(actor),
        }
    }

    /// Makes it a new thread, with the allocations of the old one.
    pub fn reset(&mut self, actor: Actor) {
        self.callers.clear();
        self.drop_frames_from(Frame::default());
        (self.copies, self.view) = (Copies::default(), View::new(actor));
    }

    pub fn drop_frames_from(&mut self, frame: Frame) {
        self.registers.truncate(frame.registers);
        self.stack.resize(frame.stack);
        self.variables.truncate(frame.variables);
    }

    /// The lowest address that another local variable can have.
    pub fn next_address(&self) -> u64 {
        self.variables.last().map_or(LOCAL.start, Extent::end) + GAP
    }

    /// Gives an address to bytes of the stack, unless none is left.
    pub fn add_variable(
        &mut self,
        offset: usize,
        size: u64,
        align: u64,
        name: usize,
    ) -> Option<u64> {
        let address = self.next_address().next_multiple_of(align.max(16));
        self.variables.push(Extent { address, size, offset, name });
        (address + size <= LOCAL.end).then_some(address)
    }

    #[inline]
    pub fn read(&self, source: Source) -> Value {
        self.read_in(self.frame, source)
    }

    #[inline]
    pub fn read_in(&self, frame: Frame, source: Source) -> Value {
        let value = self.registers[frame.registers + source.register.0 as usize];
        let (bits, poison) = (value.bits & source.mask ^ source.flip, value.poison & source.mask);
        Value { bits, poison, ..value }
    }

    #[inline]
    pub fn write(&mut self, register: Register, value: Value) {
        self.registers[self.frame.registers + register.0 as usize] = value;
    }

    /// `N` is at least the computation's arity.
    #[inline(always)]
    pub fn operands<const N: usize>(&self, computation: &Computation) -> Operands {
        let mut operands = [Value::of(0); MAX_SOURCES];
        for (operand, &source) in operands.iter_mut().zip(&computation.sources[..N]) {
            *operand = self.read(source);
        }
        operands
    }

    /// Most instructions come here, so the rare path reads and writes by itself: sharing values
    /// with it would put them in memory on the usual one too.
    #[inline(always)]
    pub fn compute<const N: usize>(&mut self, computation: &Computation) {
        let operands = self.operands::<N>(computation);
        if is_poisoned(&operands) {
            return self.compute_poisoned(computation);
        }
        self.write(computation.destination, computation.apply_to_sound(&operands));
    }

    #[inline(never)]
    fn compute_poisoned(&mut self, computation: &Computation) {
        let result = computation.apply(&self.operands::<MAX_SOURCES>(computation));
        self.write(computation.destination, result);
    }
}

/// All that decides what it does next.
impl Hash for Thread {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.pc, &self.callers, &self.stack).hash(state);
        for register in &self.registers {
            register.bits.hash(state);
        }
    }
}
