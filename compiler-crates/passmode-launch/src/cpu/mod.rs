//! The CPU device. Its memory is apart from the host's data, as a GPU's is, so that a kernel gives
//! the same results on both.

mod block;
mod grid;

use std::alloc::{self, Layout};
use std::error::Error as _;
use std::path::{self, Path};
use std::ptr;
use std::rc::Rc;

use libloading::Library;
use passmode_manifest::{Kernel, Manifest, Target};
use passmode_protocol::cpu::Thread;

use crate::backend::{Backend, Byte, Entry, Extent, Image, Limits};
use crate::{Error, Grid, Result};

/// Those of an sm_90 GPU.
const LIMITS: Limits = Limits { threads: 1024, shared_bytes: 227 * 1024 };

type EntryPoint = unsafe extern "C" fn(arguments: *const Byte, thread: *const Thread);

pub struct Cpu;

fn pointer(address: u64) -> *mut Byte {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Backend for Cpu {
    fn name(&self) -> &str {
        "CPU"
    }

    fn target(&self) -> Target {
        Target::Host
    }

    fn allocate(&self, layout: Layout) -> Result<u64> {
        if layout.size() == 0 {
            return Ok(layout.align() as u64);
        }
        // SAFETY: the size is not zero.
        match unsafe { alloc::alloc(layout) }.expose_provenance() {
            0 => Err(Error::OutOfMemory(layout.size())),
            address => Ok(address as u64),
        }
    }

    unsafe fn free(&self, start: u64, layout: Layout) {
        if layout.size() > 0 {
            // SAFETY: `allocate` gave this address for this layout.
            unsafe { alloc::dealloc(pointer(start).cast(), layout) }
        }
    }

    unsafe fn write(&self, address: u64, bytes: &[Byte]) -> Result<()> {
        // SAFETY: the device's bytes are allocated, and no slice of the host's covers them.
        unsafe { pointer(address).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }

    unsafe fn read(&self, address: u64, bytes: &mut [Byte]) -> Result<()> {
        // SAFETY: as in `write`.
        unsafe { pointer(address).copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        Ok(())
    }

    unsafe fn copy(&self, to: u64, from: u64, size: usize) -> Result<()> {
        // SAFETY: the caller's.
        unsafe { pointer(to).copy_from_nonoverlapping(pointer(from), size) };
        Ok(())
    }

    unsafe fn load(self: Rc<Self>, path: &Path, _: &Manifest) -> Result<Box<dyn Image>> {
        // A bare file name would be looked for among the system's libraries.
        let file =
            path::absolute(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        // SAFETY: the caller's.
        let library = unsafe { Library::new(file) }.map_err(|error| {
            let message = error.source().map_or(error.to_string(), ToString::to_string);
            Error::Load { path: path.into(), message }
        })?;
        Ok(Box::new(library))
    }
}

struct Function<'a> {
    kernel: &'a Kernel,
    entry: EntryPoint,
}

impl Image for Library {
    fn entry<'a>(&'a self, kernel: &'a Kernel) -> Result<Box<dyn Entry + 'a>> {
        // SAFETY: a kernel's symbol in a host module has this type. The result borrows the library.
        let entry = unsafe { self.get::<EntryPoint>(kernel.symbol.as_bytes()) };
        let entry = *entry.map_err(|_| Error::MissingSymbol(kernel.symbol.clone()))?;
        Ok(Box::new(Function { kernel, entry }))
    }
}

impl Entry for Function<'_> {
    fn limits(&self) -> Limits {
        LIMITS
    }

    unsafe fn start(&self, grid: &Grid, arguments: &[Byte], _: &[Extent]) -> Result<()> {
        // SAFETY: the caller's.
        unsafe { grid::Launch::new(&self.kernel.name, self.entry, arguments.as_ptr(), *grid) }.run()
    }
}
