//! What each kind of device provides.

use std::alloc::Layout;
use std::any::Any;
use std::mem::MaybeUninit;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use passmode_manifest::{Kernel, Manifest, Target};

use crate::{Grid, Result};

/// A byte of the user's data, which may be padding.
pub type Byte = MaybeUninit<u8>;

/// The defaults are for a device that does its work at once, on this machine.
pub trait Backend: Any {
    fn name(&self) -> &str;
    fn target(&self) -> Target;
    fn cache_bytes(&self) -> Option<usize> {
        None
    }

    /// Gives the start of fresh memory, whose first aligned address has room for the layout. It is
    /// not null, even if the size is zero.
    fn allocate(&self, layout: Layout) -> Result<u64>;
    /// # Safety
    /// These were given to and by `allocate`, and the memory is not used again.
    unsafe fn free(&self, start: u64, layout: Layout);
    /// # Safety
    /// The device's bytes are allocated.
    unsafe fn write(&self, address: u64, bytes: &[Byte]) -> Result<()>;
    /// # Safety
    /// The device's bytes are allocated.
    unsafe fn read(&self, address: u64, bytes: &mut [Byte]) -> Result<()>;
    /// Starts a copy within the device.
    /// # Safety
    /// Both ranges are allocated, and they do not overlap.
    unsafe fn copy(&self, to: u64, from: u64, size: usize) -> Result<()>;

    /// Waits for everything that was started.
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
    /// Waits for what `work` starts, and tells how long the device took over it.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    }

    /// # Safety
    /// The file is a module for this device, whose initializers may run.
    unsafe fn load(self: Rc<Self>, path: &Path, manifest: &Manifest) -> Result<Box<dyn Image>>;
}

/// A loaded module's code.
pub trait Image {
    fn entry<'a>(&'a self, kernel: &'a Kernel) -> Result<Box<dyn Entry + 'a>>;
}

/// A loaded kernel's code.
pub trait Entry {
    fn limits(&self) -> Limits;
    /// # Safety
    /// `grid` is within the limits, `arguments` is a filled argument buffer, and the kernel is
    /// sound with them.
    unsafe fn start(&self, grid: &Grid, arguments: &[Byte], extents: &[Extent]) -> Result<()>;
}

/// What one pointer in an argument buffer may reach.
pub struct Extent {
    /// The argument's, with the path to the field that holds the pointer.
    pub name: String,
    /// Of the pointer within the buffer.
    pub offset: u64,
    pub size: u64,
    /// Whether the bytes are nothing but scalars, so that none of them is padding.
    pub scalars: bool,
}

/// The most that one block of a kernel may have.
#[derive(Clone, Copy)]
pub struct Limits {
    pub threads: u32,
    pub shared_bytes: u32,
}
