//! Bytes on a device, and the host's values as bytes.

use std::alloc::Layout;
use std::ops::Range;
use std::rc::Rc;
use std::slice;

use crate::backend::Byte;
use crate::{Device, Error, Result};

/// What CUDA's own allocator gives, and wide loads profit from.
const LEAST_ALIGN: usize = 256;

pub fn bytes_of<T: Copy>(values: &[T]) -> &[Byte] {
    // SAFETY: the same memory for the same time, and anything is a valid `Byte`.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// # Safety
/// Only valid values of `T` are left in the bytes.
pub unsafe fn bytes_of_mut<T: Copy>(values: &mut [T]) -> &mut [Byte] {
    // SAFETY: as in `bytes_of`; the caller answers for what is written.
    unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) }
}

struct Allocation {
    device: Device,
    start: u64,
    layout: Layout,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: this came from `allocate`, and every region within it is gone.
        unsafe { self.device.0.free(self.start, self.layout) }
    }
}

/// A range of a device's memory, which it keeps allocated.
#[derive(Clone)]
pub struct Region {
    allocation: Rc<Allocation>,
    address: u64,
    size: usize,
}

impl Region {
    /// Even an empty one has an aligned address that is not null, as a Rust slice needs.
    pub fn holding(device: &Device, bytes: &[Byte], align: usize) -> Result<Region> {
        let layout = Layout::from_size_align(bytes.len(), align.max(LEAST_ALIGN));
        let layout = layout.map_err(|_| Error::OutOfMemory(bytes.len()))?;
        let start = device.0.allocate(layout)?;
        let allocation = Rc::new(Allocation { device: device.clone(), start, layout });
        let address = start.next_multiple_of(layout.align() as u64);
        let region = Region { allocation, address, size: bytes.len() };
        region.write(bytes)?;
        Ok(region)
    }

    pub fn device(&self) -> &Device {
        &self.allocation.device
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn part(&self, Range { start, end }: Range<usize>) -> Region {
        assert!(start <= end && end <= self.size);
        Region { address: self.address + start as u64, size: end - start, ..self.clone() }
    }

    pub fn overlaps(&self, other: &Region) -> bool {
        let end = |region: &Region| region.address + region.size as u64;
        self.address.max(other.address) < end(self).min(end(other))
    }

    pub fn write(&self, bytes: &[Byte]) -> Result<()> {
        assert_eq!(bytes.len(), self.size);
        // SAFETY: the region is allocated and has that size.
        self.unless_empty(|| unsafe { self.device().0.write(self.address, bytes) })
    }

    pub fn read(&self, bytes: &mut [Byte]) -> Result<()> {
        assert_eq!(bytes.len(), self.size);
        // SAFETY: the region is allocated and has that size.
        self.unless_empty(|| unsafe { self.device().0.read(self.address, bytes) })
    }

    pub fn start_copy_from(&self, source: &Region) -> Result<()> {
        assert_eq!(source.size, self.size);
        if self.device() != source.device() || self.overlaps(source) {
            return Err(Error::Copy);
        }
        // SAFETY: both are allocated on this device, with that size, and they are disjoint.
        self.unless_empty(|| unsafe {
            self.device().0.copy(self.address, source.address, self.size)
        })
    }

    fn unless_empty(&self, transfer: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.size == 0 { Ok(()) } else { transfer() }
    }
}
