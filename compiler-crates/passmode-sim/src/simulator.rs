use crate::memory::Global;
use crate::{Counters, Error, Launch, Module, Result, run};

/// How a [`Simulator`] runs kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether to look for races, unwritten values, divergent barriers, written read-only memory
    /// and accesses that leave their argument. What would stop a GPU is found either way.
    pub checks: bool,
    /// Decides the order of blocks, warps and a warp's atomics. Equal seeds give equal runs.
    pub seed: u64,
    /// The stack of each thread. A call takes its local variables and parameters, and 16 bytes.
    pub stack_bytes: u64,
    /// The most instructions that the threads of one block may execute together.
    pub instruction_limit: u64,
    /// The most that `malloc` hands out at one time.
    pub heap_bytes: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            checks: true,
            seed: 0,
            // The most local memory that CUDA gives a thread.
            stack_bytes: 512 << 10,
            instruction_limit: 500_000_000,
            heap_bytes: 8 << 20,
        }
    }
}

/// One simulated GPU. It runs kernels on the calling thread.
#[derive(Default)]
pub struct Simulator {
    /// They may change between launches.
    pub options: Options,
    global: Global,
    output: Vec<u8>,
}

impl Simulator {
    /// One whose memory is empty.
    pub fn new(options: Options) -> Simulator {
        Simulator { options, ..Simulator::default() }
    }

    /// Gives the address of exactly `size` bytes that were never written. It is a multiple of
    /// `align` and of 256, and far from every other allocation.
    pub fn allocate(&mut self, size: usize, align: usize) -> Result<u64> {
        self.global.allocate_buffer(size as u64, align as u64).ok_or(Error::OutOfMemory(size))
    }

    /// Frees what [`Simulator::allocate`] gave. Its address is never used again.
    pub fn free(&mut self, address: u64) -> Result<()> {
        self.global.free_buffer(address)
    }

    /// Copies from the host.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.global.write(address, bytes)
    }

    /// Copies to the host.
    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        self.global.read(address, bytes)
    }

    /// Copies within the device. The copy of a bit that was never written is such a bit too.
    pub fn copy(&mut self, to: u64, from: u64, size: usize) -> Result<()> {
        self.global.copy(to, from, size)
    }

    /// Parses a module, decodes all its instructions, and allocates its variables.
    pub fn load(&mut self, ptx: &str) -> Result<Module> {
        Module::load(ptx, &mut self.global)
    }

    /// Frees a module's variables.
    pub fn unload(&mut self, module: &Module) {
        module.free_variables(&mut self.global);
    }

    /// Runs a kernel of a module that this simulator has loaded, to its end or its first finding.
    pub fn launch(&mut self, module: &Module, launch: &Launch<'_>) -> Result<Counters> {
        let Some(kernel) = module.kernels.get(launch.symbol) else {
            return Err(Error::Launch(format!("the module has no kernel `{}`", launch.symbol)));
        };
        launch.check(&kernel.signature)?;
        let job = run::Job { program: &module.program, kernel, launch, options: &self.options };
        run::launch(job, &mut self.global, &mut self.output)
    }

    /// Removes and gives what kernels have printed. Past 64 MiB, further output is dropped.
    pub fn take_output(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.output)
    }
}
