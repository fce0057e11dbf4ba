//! Modules and kernels on the simulator.

use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use passmode_manifest::{Kernel, Slot};
use passmode_sim::{self as sim, Argument, Launch, MAX_SHARED_BYTES};

use super::{Simulator, failed, freeze};
use crate::backend::{Byte, Entry, Extent, Image, Limits};
use crate::module::read;
use crate::{Error, Grid, Result};

pub struct Module {
    simulator: Rc<Simulator>,
    code: sim::Module,
}

impl Module {
    pub fn load(simulator: Rc<Simulator>, path: &Path) -> Result<Module> {
        let refusal = |message: &str| Error::Load { path: path.into(), message: message.into() };
        let bytes = read(path)?;
        if bytes.starts_with(b"\x7fELF") {
            return Err(refusal(
                "it is machine code, such as a cubin, and the simulator runs only PTX: \
                 load what `--emit module` writes for nvptx64",
            ));
        }
        let ptx = str::from_utf8(&bytes).map_err(|_| refusal("PTX must be saved as UTF-8"))?;
        let code = simulator.gpu.borrow_mut().load(ptx);
        Ok(Module { code: code.map_err(|error| refusal(&error.to_string()))?, simulator })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.simulator.gpu.borrow_mut().unload(&self.code);
    }
}

struct Function<'a> {
    module: &'a Module,
    kernel: &'a Kernel,
    slots: Vec<Slot>,
    limits: Limits,
}

impl Image for Module {
    fn entry<'a>(&'a self, kernel: &'a Kernel) -> Result<Box<dyn Entry + 'a>> {
        let signature = self.code.kernel(&kernel.symbol);
        let signature = signature.ok_or_else(|| Error::MissingSymbol(kernel.symbol.clone()))?;
        let shared_bytes = MAX_SHARED_BYTES.saturating_sub(signature.static_shared_bytes);
        let limits = Limits { threads: signature.max_threads, shared_bytes };
        Ok(Box::new(Function { module: self, kernel, slots: kernel.slots().collect(), limits }))
    }
}

impl Function<'_> {
    fn argument(&self, extent: &Extent) -> Argument {
        let parameter = self.slots.partition_point(|slot| slot.offset <= extent.offset) - 1;
        let offset = (extent.offset - self.slots[parameter].offset) as usize;
        let Extent { size, scalars, .. } = *extent;
        Argument { name: extent.name.clone(), parameter, offset, size, scalars }
    }
}

impl Entry for Function<'_> {
    fn limits(&self) -> Limits {
        self.limits
    }

    unsafe fn start(&self, grid: &Grid, arguments: &[Byte], extents: &[Extent]) -> Result<()> {
        let buffer = freeze(arguments);
        let parameter = |slot: &Slot| &buffer[slot.offset as usize..][..slot.size as usize];
        let parameters: Vec<_> = self.slots.iter().map(parameter).collect();
        let arguments: Vec<_> = extents.iter().map(|extent| self.argument(extent)).collect();
        let mut launch = Launch::new(&self.kernel.symbol, grid.blocks, grid.threads, &parameters);
        launch.name = &self.kernel.name;
        launch.shared_bytes = grid.shared_bytes;
        launch.arguments = &arguments;

        let Simulator { gpu, last_counters } = &*self.module.simulator;
        let outcome = gpu.borrow_mut().launch(&self.module.code, &launch);
        last_counters.replace(outcome.as_ref().ok().cloned());
        let printed = gpu.borrow_mut().take_output();
        if !printed.is_empty() {
            // As on a GPU, a closed pipe does not fail the launch.
            let mut stdout = io::stdout().lock();
            let _ = stdout.write_all(&printed).and_then(|()| stdout.flush());
        }
        outcome.map(drop).map_err(failed)
    }
}
