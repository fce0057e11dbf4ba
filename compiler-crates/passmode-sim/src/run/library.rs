//! The functions that NVIDIA's driver gives a kernel.

use super::locate::Pointer;
use super::{Executor, Outcome};
use crate::Kind;
use crate::memory::Owner;
use crate::program::{Call, Library, Strength};
use crate::race::Detector;
use crate::types::Space;
use crate::value::Value;

impl Executor<'_, '_> {
    pub(super) fn call_library(&mut self, function: Library, call: &Call, lane: usize) -> Outcome {
        let (frame, mut arguments) = (self.thread(lane).frame, Vec::new());
        for &slot in &call.arguments {
            let argument = self.thread(lane).read_slot(frame, slot);
            self.require_sound(lane, argument, "what the driver is asked for")?;
            arguments.push(argument);
        }
        self.grid.activity.stored = true;
        let result = match function {
            Library::Vprintf => self.vprintf(lane, arguments[0], arguments[1])? as u64,
            Library::Malloc => {
                let heap_bytes = self.grid.job.options.heap_bytes;
                self.grid.global.allocate_on_heap(arguments[0].bits, heap_bytes).unwrap_or(0)
            }
            Library::Free => self.free(lane, arguments[0].bits).map(|()| 0)?,
            Library::AssertFail => {
                let condition = self.read_string(lane, arguments[0], usize::MAX)?;
                let file = self.read_string(lane, arguments[1], usize::MAX)?;
                let [condition, file] = [&condition, &file].map(|it| String::from_utf8_lossy(it));
                let line = arguments[2].bits as u32;
                let detail = format!("the assertion `{condition}` at {file}:{line} failed");
                return Err(self.finding(Kind::Trap, lane, detail).into());
            }
        };
        if let Some(&slot) = call.results.first() {
            self.thread(lane).write_slot(frame, slot, Value::of(result));
        }
        Ok(())
    }

    fn free(&mut self, lane: usize, address: u64) -> Outcome {
        match self.grid.global.free(address, |owner| *owner == Owner::Heap) {
            Some(size) => {
                if let Detector::Survey(survey) = &mut self.grid.detector {
                    survey.forget(address..address + size);
                }
                Ok(())
            }
            None if address == 0 => Ok(()),
            None => {
                let detail =
                    format!("`free` got {address:#x}, which is not or no longer from `malloc`");
                Err(self.finding(Kind::OutOfBounds, lane, detail).into())
            }
        }
    }

    /// Loads from a generic address, as the kernel itself would.
    pub(super) fn read_scalar(&mut self, lane: usize, address: Value, size: u64) -> Outcome<Value> {
        let location = self.locate(lane, Pointer::new(Space::Generic, address), size)?;
        let value = self.load_element(lane, &location, size, Strength::Weak)?;
        self.require_sound(lane, value, "what is printed")?;
        Ok(value)
    }

    /// The bytes before a NUL, but no more than `most`.
    pub(super) fn read_string(
        &mut self,
        lane: usize,
        mut address: Value,
        most: usize,
    ) -> Outcome<Vec<u8>> {
        let mut text = Vec::new();
        while text.len() < most
            && let byte @ 1.. = self.read_scalar(lane, address, 1)?.bits
        {
            text.push(byte as u8);
            address.bits += 1;
        }
        Ok(text)
    }
}
