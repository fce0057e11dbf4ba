//! Calls, returns, and the stack.

use super::thread::{Frame, Thread};
use super::{Executor, Lanes, Outcome, Stop};
use crate::Kind;
use crate::launch::{WARP_SIZE, coordinates};
use crate::memory;
use crate::program::{Body, Call, Callee, Operation, Register, Slot, Source, Special};
use crate::value::Value;

/// What a call takes beside its variables: the way back, at the stack's alignment.
const CALL_BYTES: u64 = 16;
/// A GPU keeps its callers' registers on the stack, so at least this many overflow any.
const MAX_REGISTERS: u64 = 1 << 19;
/// The threads of a larger block share the registers of so many, which bounds the memory.
const MAX_DEEP_THREADS: usize = 64;

impl Thread {
    /// What an argument of at most eight bytes holds.
    pub(super) fn read_slot(&self, frame: Frame, slot: Slot) -> Value {
        match slot {
            Slot::Frame { offset, size } => self.stack.load(frame.stack + offset, size),
            Slot::Register { source, .. } | Slot::Constant(source) => self.read_in(frame, source),
        }
    }

    pub(super) fn write_slot(&mut self, frame: Frame, slot: Slot, value: Value) {
        match slot {
            Slot::Frame { offset, size } => self.stack.store(frame.stack + offset, size, value),
            Slot::Register { source, .. } => {
                self.registers[frame.registers + source.register.0 as usize] = value;
            }
            Slot::Constant(_) => {}
        }
    }

    fn pass(&mut self, (to, targets): (Frame, &[Slot]), (from, sources): (Frame, &[Slot])) {
        for (&target, &source) in targets.iter().zip(sources) {
            match (target, source) {
                (Slot::Frame { offset: target, size }, Slot::Frame { offset: source, .. }) => {
                    self.stack.copy(to.stack + target, from.stack + source, size);
                }
                _ => self.write_slot(to, target, self.read_slot(from, source)),
            }
        }
    }
}

impl Executor<'_, '_> {
    pub(super) fn start_kernel(&mut self, lane: usize, kernel: usize) -> Outcome {
        if let Body::Kernel(start) = self.grid.job.program.functions[kernel].body {
            (self.pc, self.thread(lane).pc) = (start, start);
        }
        self.push_frame(lane, kernel)
    }

    fn push_frame(&mut self, lane: usize, index: usize) -> Outcome {
        let function = &self.grid.job.program.functions[index];
        let stack = self.grow_stack(lane, function.frame_bytes as u64)?;
        let most_registers = self.grid.job.options.stack_bytes.max(MAX_REGISTERS)
            / self.block.threads.len().div_ceil(MAX_DEEP_THREADS) as u64;
        let thread = self.thread(lane);
        let (registers, variables) = (thread.registers.len(), thread.variables.len());
        if registers as u64 > most_registers {
            return Err(self.stack_overflow(lane));
        }
        thread.frame = Frame { function: index, registers, stack, variables };
        thread.registers.resize(registers + function.registers, Value::UNWRITTEN);
        thread.write(Register::ZERO, Value::of(0));
        for local in &function.locals {
            let thread = self.thread(lane);
            match thread.add_variable(stack + local.offset, local.size, local.align, local.name) {
                Some(address) => thread.write(local.register, Value::of(address)),
                None => return Err(self.stack_overflow(lane)),
            }
        }
        for &(register, special) in &function.specials {
            let value = Value::of(self.special(lane, special));
            self.thread(lane).write(register, value);
        }
        Ok(())
    }

    /// Gives the offset of that many new bytes.
    fn grow_stack(&mut self, lane: usize, bytes: u64) -> Outcome<usize> {
        let limit = self.grid.job.options.stack_bytes.min(memory::LOCAL.end - memory::LOCAL.start);
        let thread = self.thread(lane);
        let (offset, calls) = (thread.stack.len(), thread.callers.len() as u64);
        if bytes.saturating_add(offset as u64 + calls * CALL_BYTES) > limit {
            return Err(self.stack_overflow(lane));
        }
        thread.stack.resize(offset + bytes.next_multiple_of(8) as usize);
        Ok(offset)
    }

    fn stack_overflow(&mut self, lane: usize) -> Stop {
        let (limit, calls) = (self.grid.job.options.stack_bytes, self.thread(lane).callers.len());
        let detail = format!("{calls} calls deep, it has passed the limit of {limit} bytes");
        self.finding(Kind::StackOverflow, lane, detail).into()
    }

    fn special(&self, lane: usize, special: Special) -> u64 {
        let launch = self.grid.job.launch;
        let value = match special {
            Special::Thread(axis) => {
                coordinates((self.warp * WARP_SIZE + lane) as u32, launch.threads)[axis]
            }
            Special::Threads(axis) => launch.threads[axis],
            Special::Block(axis) => coordinates(self.block.number, launch.blocks)[axis],
            Special::Blocks(axis) => launch.blocks[axis],
            Special::Lane => lane as u32,
            Special::Warp => self.warp as u32,
            Special::LaneMask { below, own, above } => {
                let bit = 1_u32 << lane;
                let part = |wanted: bool, mask: u32| if wanted { mask } else { 0 };
                part(below, bit - 1) | part(own, bit) | part(above, !(bit | (bit - 1)))
            }
            Special::DynamicSharedBytes => launch.shared_bytes,
            Special::TotalSharedBytes => self.block.shared.len() as u32,
            Special::Constant(value) => return value,
        };
        value.into()
    }

    fn callee(&mut self, call: &Call, lane: usize) -> Outcome<usize> {
        let address = match call.callee {
            Callee::Direct(index) => return Ok(index),
            Callee::Indirect(source) => self.decisive(lane, source, "which function is called")?,
        };
        let functions = &self.grid.job.program.functions;
        let detail = match memory::function_at(address).filter(|&index| index < functions.len()) {
            Some(index) => match functions[index].refuses(call) {
                Some(problem) => problem,
                None => return Ok(index),
            },
            None => format!("there is no function at {address:#x}"),
        };
        Err(self.finding(Kind::InvalidCall, lane, detail).into())
    }

    pub(super) fn call(&mut self, call: &Call, lanes: u32) -> Outcome {
        for lane in Lanes(lanes) {
            let (index, pc) = (self.callee(call, lane)?, self.pc);
            let callee = &self.grid.job.program.functions[index];
            self.thread(lane).pc = match callee.body {
                Body::Code(start) => {
                    let caller = self.thread(lane).frame;
                    self.thread(lane).callers.push((caller, pc));
                    self.push_frame(lane, index)?;
                    let thread = self.thread(lane);
                    thread.pass((thread.frame, &callee.parameters), (caller, &call.arguments));
                    start
                }
                Body::Library(function) => {
                    self.call_library(function, call, lane)?;
                    pc + 1
                }
                Body::Missing | Body::Kernel(_) => unreachable!("such a call is refused"),
            };
        }
        Ok(())
    }

    pub(super) fn ret(&mut self, lanes: u32) -> Outcome {
        let (program, mut exited) = (self.grid.job.program, 0);
        for lane in Lanes(lanes) {
            let thread = self.thread(lane);
            let Some((caller, pc)) = thread.callers.pop() else {
                exited |= 1 << lane;
                continue;
            };
            let callee = thread.frame;
            if let Operation::Call(call) = &program.code[pc as usize].operation {
                let results = &program.functions[callee.function].results;
                thread.pass((caller, &call.results), (callee, results));
            }
            thread.drop_frames_from(callee);
            (thread.frame, thread.pc) = (caller, pc + 1);
        }
        if exited == 0 { Ok(()) } else { self.exit(exited) }
    }

    pub(super) fn alloca(&mut self, to: Register, size: Source, align: u64, lanes: u32) -> Outcome {
        for lane in Lanes(lanes) {
            let size = self.decisive(lane, size, "a size")?;
            let offset = self.grow_stack(lane, size.max(1))?;
            let name = self.grid.job.program.alloca_name;
            match self.thread(lane).add_variable(offset, size, align, name) {
                Some(address) => self.thread(lane).write(to, Value::of(address)),
                None => return Err(self.stack_overflow(lane)),
            }
        }
        Ok(())
    }

    pub(super) fn save_stack(&mut self, register: Register, lanes: u32) {
        for lane in Lanes(lanes) {
            let thread = self.thread(lane);
            thread.write(register, Value::of(thread.next_address()));
        }
    }

    pub(super) fn restore_stack(&mut self, saved: Source, lanes: u32) -> Outcome {
        let functions = &self.grid.job.program.functions;
        for lane in Lanes(lanes) {
            let address = self.decisive(lane, saved, "an address")?;
            let thread = self.thread(lane);
            let declared = thread.frame.variables + functions[thread.frame.function].locals.len();
            while thread.variables.len() > declared
                && let Some(freed) = thread.variables.pop_if(|last| last.address >= address)
            {
                thread.stack.resize(freed.offset);
            }
        }
        Ok(())
    }
}
