//! From checked arguments to a finished launch.

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use passmode_manifest::{self as manifest, LaunchBounds, Map, WORD_BYTES};

use crate::arg::Place;
use crate::backend::{Byte, Entry, Extent};
use crate::check::{self, Checked, Pointer};
use crate::memory::{Region, bytes_of, bytes_of_mut};
use crate::{Arg, Device, Grid, Result};

/// One of a module's kernels.
#[derive(Clone)]
pub struct Kernel<'m> {
    pub(crate) device: &'m Device,
    pub(crate) description: &'m manifest::Kernel,
    pub(crate) bounds: Option<LaunchBounds>,
    pub(crate) entry: Rc<dyn Entry + 'm>,
}

/// A piece of an argument buffer, with the greatest alignment that a slot may have.
#[derive(Clone, Copy)]
#[repr(C, align(128))]
struct Chunk([Byte; 128]);

/// A launch whose arguments are checked and on the device. It can run any number of times.
pub struct Prepared<'a> {
    kernel: Kernel<'a>,
    grid: Grid,
    buffer: Vec<Chunk>,
    extents: Vec<Extent>,
    /// What the buffer points to, and where on the host it is copied back.
    regions: Vec<(Region, Option<&'a mut [Byte]>)>,
}

impl<'m> Kernel<'m> {
    /// Its entry in the manifest.
    pub fn description(&self) -> &'m manifest::Kernel {
        self.description
    }

    /// What its `#[kernel]` attribute says of its launches. A larger block is refused.
    pub fn bounds(&self) -> Option<LaunchBounds> {
        self.bounds
    }

    /// Checks the arguments, copies the host's slices to the device, runs the kernel to its end,
    /// and copies back the slices that it may have written.
    ///
    /// # Safety
    ///
    /// These cannot be checked:
    /// - No two threads race. All of them get the same `&mut`.
    /// - The kernel's `unsafe` code is sound with this grid and these arguments. In particular it
    ///   stays within the elements that are given for a raw pointer.
    /// - Host and kernel lay out each type alike, as they do under `repr(C)`. Values that are
    ///   given as another type, such as [`Arg::untyped`] ones, are valid in both.
    pub unsafe fn launch(&self, grid: Grid, args: Vec<Arg<'_>>) -> Result<()> {
        let prepared = self.prepare(grid, args)?;
        // SAFETY: the caller's.
        unsafe { prepared.run() }?;
        prepared.finish()
    }

    /// Checks the arguments and copies the host's slices to the device.
    pub fn prepare<'a>(&self, grid: Grid, args: Vec<Arg<'a>>) -> Result<Prepared<'a>>
    where
        'm: 'a,
    {
        let mut limits = self.entry.limits();
        if let Some(bounds) = self.bounds {
            limits.threads = limits.threads.min(bounds.max_threads);
        }
        grid.check(self.description, limits)?;
        let Checked { values, pointers } = check::arguments(self.device, self.description, args)?;
        let size = self.description.slots().last().map_or(0, |last| last.offset + last.size);
        let buffer = vec![Chunk([Byte::new(0); _]); (size as usize).div_ceil(size_of::<Chunk>())];
        let (extents, regions) = (Vec::new(), Vec::new());
        let mut prepared = Prepared { kernel: self.clone(), grid, buffer, extents, regions };
        for (offset, bytes) in values {
            prepared.put(offset, &bytes);
        }
        for pointer in pointers {
            prepared.map(pointer)?;
        }
        Ok(prepared)
    }
}

impl<'a> Prepared<'a> {
    fn put(&mut self, offset: u64, bytes: &[Byte]) {
        // SAFETY: any bytes are a valid `Chunk`.
        let buffer = unsafe { bytes_of_mut(&mut self.buffer) };
        buffer[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    fn map(&mut self, pointer: Pointer<'a>) -> Result<()> {
        let Pointer { name, offset, reference, place, length, scalars } = pointer;
        self.extents.push(Extent { name, offset, size: place.size(), scalars });
        let align = reference.assumes.align as usize;
        let copy = |bytes: &[Byte]| Region::holding(self.kernel.device, bytes, align);
        let (region, home) = match place {
            Place::Resident(region) => (region, None),
            Place::Shared(bytes) => (copy(bytes)?, None),
            Place::Mutable(bytes) => {
                (copy(bytes)?, reference.map.contains(Map::FROM).then_some(bytes))
            }
        };
        self.put(offset, bytes_of(&[region.address()]));
        if let Some(length) = length {
            self.put(offset + WORD_BYTES, bytes_of(&[length]));
        }
        self.regions.push((region, home));
        Ok(())
    }

    /// # Safety
    /// As for [`Kernel::launch`].
    unsafe fn start(&self) -> Result<()> {
        // SAFETY: `prepare` checked the grid and filled the buffer; the rest is the caller's.
        unsafe { self.kernel.entry.start(&self.grid, bytes_of(&self.buffer), &self.extents) }
    }

    /// Runs the kernel to its end. It sees what earlier runs have written.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`].
    pub unsafe fn run(&self) -> Result<()> {
        // SAFETY: the caller's.
        unsafe { self.start() }?;
        self.kernel.device.0.synchronize()
    }

    /// Runs the kernel `repeats` times in a row and tells how long all of them took: between two
    /// CUDA events on a GPU, and otherwise by the clock. On the simulator that says nothing about
    /// a GPU: see [`Device::counters`].
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`].
    pub unsafe fn time(&self, repeats: u32) -> Result<Duration> {
        // SAFETY: the caller's.
        self.kernel.device.0.time(&mut || (0..repeats).try_for_each(|_| unsafe { self.start() }))
    }

    /// Copies back the slices that the kernel may have written. Without this they stay as they were.
    pub fn finish(self) -> Result<()> {
        let mut regions = self.regions.into_iter();
        regions.try_for_each(|(region, home)| home.map_or(Ok(()), |bytes| region.read(bytes)))
    }
}

impl fmt::Debug for Kernel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} on {:?})", self.description.name, self.device)
    }
}

impl fmt::Debug for Prepared<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Prepared({:?}, {:?})", self.kernel, self.grid)
    }
}
