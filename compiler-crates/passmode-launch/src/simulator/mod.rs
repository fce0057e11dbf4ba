//! The simulator as a device. Each allocation has its exact size, so that its bounds are exact.

mod environment;
mod module;

use std::alloc::Layout;
use std::arch::asm;
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::slice;

use passmode_manifest::{Manifest, Target};
use passmode_sim::{self as sim, Counters, Options};

pub use self::environment::options_from_environment;
use rustc_demangle::demangle;

use crate::backend::{Backend, Byte, Image};
use crate::{Error, Result};

pub struct Simulator {
    gpu: RefCell<sim::Simulator>,
    last_counters: RefCell<Option<Counters>>,
}

impl Simulator {
    pub fn new(options: Options) -> Simulator {
        Simulator { gpu: sim::Simulator::new(options).into(), last_counters: None.into() }
    }

    pub fn counters(&self) -> Option<Counters> {
        self.last_counters.borrow().clone()
    }
}

fn failed(error: sim::Error) -> Error {
    match error {
        sim::Error::Finding(mut finding) => {
            if let Some(place) = &mut finding.place {
                // LLVM splits a variable whose elements are only ever named by constants.
                place.name = match place.name.split_once("_$_") {
                    Some((whole, part)) => format!("{:#}, part {part}", demangle(whole)),
                    None => format!("{:#}", demangle(&place.name)),
                };
            }
            Error::Finding(finding)
        }
        sim::Error::OutOfMemory(size) => Error::OutOfMemory(size),
        other => Error::Simulator(other.to_string()),
    }
}

/// A copy in which padding has whatever value the machine's memory holds, as on a GPU.
fn freeze(bytes: &[Byte]) -> Vec<u8> {
    let mut copy = Vec::<u8>::with_capacity(bytes.len());
    copy.spare_capacity_mut()[..bytes.len()].copy_from_slice(bytes);
    // SAFETY: Rust has no operation that reads padding. But assembly that is given the pointer may
    // have stored each byte anew, and the machine's bytes all have values. So the compiler must
    // take them as initialized, as it does those that a driver has copied.
    unsafe {
        asm!("/* {} */", in(reg) copy.as_mut_ptr(), options(nostack, preserves_flags));
        copy.set_len(bytes.len());
    }
    copy
}

impl Backend for Simulator {
    fn name(&self) -> &str {
        "PTX simulator"
    }

    fn target(&self) -> Target {
        Target::Nvptx64
    }

    fn allocate(&self, layout: Layout) -> Result<u64> {
        self.gpu.borrow_mut().allocate(layout.size(), layout.align()).map_err(failed)
    }

    unsafe fn free(&self, start: u64, _: Layout) {
        // It is gone already if a kernel has passed it to `free`.
        let _ = self.gpu.borrow_mut().free(start);
    }

    unsafe fn write(&self, address: u64, bytes: &[Byte]) -> Result<()> {
        self.gpu.borrow_mut().write(address, &freeze(bytes)).map_err(failed)
    }

    unsafe fn read(&self, address: u64, bytes: &mut [Byte]) -> Result<()> {
        bytes.fill(Byte::new(0));
        // SAFETY: the same memory for the same time, and it has just been initialized.
        let bytes = unsafe { slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), bytes.len()) };
        self.gpu.borrow().read(address, bytes).map_err(failed)
    }

    unsafe fn copy(&self, to: u64, from: u64, size: usize) -> Result<()> {
        self.gpu.borrow_mut().copy(to, from, size).map_err(failed)
    }

    unsafe fn load(self: Rc<Self>, path: &Path, _: &Manifest) -> Result<Box<dyn Image>> {
        Ok(Box::new(module::Module::load(self, path)?))
    }
}
