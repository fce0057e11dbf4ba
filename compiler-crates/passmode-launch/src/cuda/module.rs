//! Modules and kernels on a GPU.

use std::ffi::{CStr, CString, c_void};
use std::path::Path;
use std::ptr;
use std::rc::Rc;

use cudarc::driver::result::{self, function, module, stream};
use cudarc::driver::sys::{self, CUfunction_attribute as Attribute, CUjit_option, CUresult};
use passmode_manifest::Kernel;

use super::{Cuda, explain, failed};
use crate::backend::{Byte, Entry, Extent, Image, Limits};
use crate::module::read;
use crate::{Error, Grid, Result};

const LOG_BYTES: usize = 4096;

pub struct Module {
    cuda: Rc<Cuda>,
    handle: sys::CUmodule,
}

impl Module {
    /// # Safety
    /// The file is PTX or a whole cubin: the driver is not told its size.
    pub unsafe fn load(cuda: Rc<Cuda>, path: &Path, cpu: &str) -> Result<Module> {
        let image = read(path)?;
        // PTX is a C string.
        let image = [image.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&image), &[0]].concat();
        cuda.enter()?;
        let (mut handle, mut log) = (ptr::null_mut(), [0_u8; LOG_BYTES]);
        let mut options = [
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
            CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
        ];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_BYTES)];
        let (count, options) = (options.len() as u32, options.as_mut_ptr());
        // SAFETY: each option has a value of its type, and the caller answers for the image.
        let status = unsafe {
            let image = image.as_ptr().cast();
            sys::cuModuleLoadDataEx(&mut handle, image, count, options, values.as_mut_ptr())
        };
        status.result().map_err(|error| {
            let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
            let cause = format!("{}\n{log}", explain(error));
            let message = format!(
                "{}\nhelp: it was built for {cpu}; for an older GPU build it with `--cpu sm_NN`, \
                 or set PASSMODE_DEVICE=cpu",
                cause.trim_end()
            );
            Error::Load { path: path.into(), message }
        })?;
        Ok(Module { cuda, handle })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: its functions borrow it, and each launch was waited for.
        let _ = self.cuda.enter().map(|()| unsafe { module::unload(self.handle) });
    }
}

struct Function<'a> {
    cuda: &'a Cuda,
    kernel: &'a Kernel,
    handle: sys::CUfunction,
    limits: Limits,
}

impl Image for Module {
    fn entry<'a>(&'a self, kernel: &'a Kernel) -> Result<Box<dyn Entry + 'a>> {
        self.cuda.enter()?;
        let symbol = CString::new(&*kernel.symbol).expect("the manifest was checked");
        // SAFETY: the module is loaded.
        let handle = unsafe { module::get_function(self.handle, symbol) };
        let handle = handle.map_err(|error| match error.0 {
            CUresult::CUDA_ERROR_NOT_FOUND => Error::MissingSymbol(kernel.symbol.clone()),
            _ => failed("cuModuleGetFunction")(error),
        })?;
        let attribute = |attribute| {
            // SAFETY: the function exists.
            let value = unsafe { function::get_function_attribute(handle, attribute) };
            value.map(i32::unsigned_abs).map_err(failed("cuFuncGetAttribute"))
        };
        // A kernel that needs many registers gets fewer threads than the GPU allows.
        let threads = attribute(Attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        let static_bytes = attribute(Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?;
        let shared_bytes = self.cuda.shared_bytes.saturating_sub(static_bytes);
        // Without this, a block gets no more than 48 KiB.
        let most = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function exists.
        unsafe { function::set_function_attribute(handle, most, shared_bytes.cast_signed()) }
            .map_err(failed("cuFuncSetAttribute"))?;
        let limits = Limits { threads, shared_bytes };
        Ok(Box::new(Function { cuda: &self.cuda, kernel, handle, limits }))
    }
}

impl Entry for Function<'_> {
    fn limits(&self) -> Limits {
        self.limits
    }

    unsafe fn start(&self, grid: &Grid, arguments: &[Byte], _: &[Extent]) -> Result<()> {
        self.cuda.enter()?;
        // One pointer for each parameter, not one packed buffer: where a parameter that is aligned
        // above 16 bytes goes depends on the GPU.
        let address = |offset| arguments[offset as usize..].as_ptr().cast::<c_void>().cast_mut();
        let mut params: Vec<_> = self.kernel.slots().map(|slot| address(slot.offset)).collect();
        let (blocks, threads, shared) =
            (grid.blocks.into(), grid.threads.into(), grid.shared_bytes);
        // SAFETY: the driver copies each parameter before it returns; the rest is the caller's.
        unsafe {
            result::launch_kernel(self.handle, blocks, threads, shared, stream::null(), &mut params)
        }
        .map_err(failed("cuLaunchKernel"))
    }
}
