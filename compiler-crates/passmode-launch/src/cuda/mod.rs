//! The CUDA device: a GPU's primary context, with all work in its default stream.

mod module;

use std::alloc::Layout;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use cudarc::driver::result::{self, DriverError, ctx, device, event, primary_ctx, stream};
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use passmode_manifest::{Manifest, Target};

use crate::backend::{Backend, Byte, Image};
use crate::{Error, Result};

pub struct Cuda {
    device: sys::CUdevice,
    context: sys::CUcontext,
    name: String,
    cache_bytes: usize,
    /// The most static and dynamic shared memory that a block can ask for.
    shared_bytes: u32,
}

fn explain(error: DriverError) -> String {
    let text = error.error_string().map_or("".into(), |text| text.to_string_lossy());
    format!("{text} ({:?})", error.0)
}

fn failed(call: &'static str) -> impl Fn(DriverError) -> Error {
    move |error| Error::Cuda { call, message: explain(error) }
}

impl Cuda {
    pub fn open(ordinal: u16) -> Result<Cuda> {
        // SAFETY: it only loads NVIDIA's library, without which any other call would panic.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::NoDriver);
        }
        let device = result::init().and_then(|()| device::get(ordinal.into()));
        let device = device.map_err(|error| Error::NoGpu(explain(error)))?;
        let attribute = |attribute| {
            // SAFETY: the driver gave this device.
            let value = unsafe { device::get_attribute(device, attribute) };
            value.map(i32::unsigned_abs).map_err(failed("cuDeviceGetAttribute"))
        };
        let name = device::get_name(device).map_err(failed("cuDeviceGetName"))?;
        let cache_bytes = attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize;
        let shared_bytes =
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        // SAFETY: the driver gave this device.
        let context = unsafe { primary_ctx::retain(device) };
        let context = context.map_err(failed("cuDevicePrimaryCtxRetain"))?;
        Ok(Cuda { device, context, name, cache_bytes, shared_bytes })
    }

    /// Comes before each call, since the thread may have used another GPU meanwhile.
    fn enter(&self) -> Result<()> {
        // SAFETY: the context is retained until `self` is dropped.
        unsafe { ctx::set_current(self.context) }.map_err(failed("cuCtxSetCurrent"))
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // SAFETY: `open` retained it, and each module and allocation holds on to `self`.
        let _ = unsafe { primary_ctx::release(self.device) };
    }
}

impl Backend for Cuda {
    fn name(&self) -> &str {
        &self.name
    }

    fn target(&self) -> Target {
        Target::Nvptx64
    }

    fn cache_bytes(&self) -> Option<usize> {
        Some(self.cache_bytes)
    }

    fn allocate(&self, layout: Layout) -> Result<u64> {
        self.enter()?;
        // The driver takes no alignment, nor a size of zero.
        let size = layout.size() + layout.align();
        // SAFETY: whoever allocates writes the memory before reading it.
        unsafe { result::malloc_sync(size) }.map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory(size),
            _ => failed("cuMemAlloc")(error),
        })
    }

    unsafe fn free(&self, start: u64, _: Layout) {
        // After a kernel's fault every call fails, and the memory goes with the context.
        // SAFETY: the caller's.
        let _ = self.enter().map(|()| unsafe { result::free_sync(start) });
    }

    unsafe fn write(&self, address: u64, bytes: &[Byte]) -> Result<()> {
        self.enter()?;
        // SAFETY: the caller's. The call is done with `bytes` when it returns.
        unsafe { result::memcpy_htod_sync(address, bytes) }.map_err(failed("cuMemcpyHtoD"))
    }

    unsafe fn read(&self, address: u64, bytes: &mut [Byte]) -> Result<()> {
        self.enter()?;
        // SAFETY: as in `write`.
        unsafe { result::memcpy_dtoh_sync(bytes, address) }.map_err(failed("cuMemcpyDtoH"))
    }

    unsafe fn copy(&self, to: u64, from: u64, size: usize) -> Result<()> {
        self.enter()?;
        // SAFETY: the caller's.
        unsafe { result::memcpy_dtod_sync(to, from, size) }.map_err(failed("cuMemcpyDtoD"))
    }

    fn synchronize(&self) -> Result<()> {
        self.enter()?;
        ctx::synchronize().map_err(failed("the kernel"))
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.enter()?;
        let (start, end) = (Event::new()?, Event::new()?);
        start.record()?;
        let started = work().and_then(|()| end.record());
        // Even after an error, what was started must end before its memory can go.
        started.and(self.synchronize())?;
        // SAFETY: both events exist, and were recorded in one stream.
        let millis = unsafe { event::elapsed(start.0, end.0) };
        Ok(Duration::from_secs_f32(millis.map_err(failed("cuEventElapsedTime"))?.max(0.0) / 1e3))
    }

    unsafe fn load(self: Rc<Self>, path: &Path, manifest: &Manifest) -> Result<Box<dyn Image>> {
        // SAFETY: the caller's.
        Ok(Box::new(unsafe { module::Module::load(self, path, &manifest.cpu) }?))
    }
}

struct Event(sys::CUevent);

impl Event {
    fn new() -> Result<Event> {
        let timing = sys::CUevent_flags::CU_EVENT_DEFAULT;
        event::create(timing).map(Event).map_err(failed("cuEventCreate"))
    }

    fn record(&self) -> Result<()> {
        // SAFETY: the event exists, and so does the default stream.
        unsafe { event::record(self.0, stream::null()) }.map_err(failed("cuEventRecord"))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: it is destroyed only here.
        let _ = unsafe { event::destroy(self.0) };
    }
}
