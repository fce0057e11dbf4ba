//! PTX that passmode had no part in: nvcc's, of the files in `cuda`, with every check on.

mod kernels;
mod libdevice;
mod path_tracer;

use std::process::Command;
use std::slice;

use passmode_launch::sim::{Counters, Launch, Module, Options, Simulator};
use passmode_tests::{nvidia_tool, succeeds};

use crate::subject::input;

/// A type without padding, of which any bits are valid.
trait Number: Copy + Default {}

impl Number for u16 {}
impl Number for u32 {}
impl Number for u64 {}
impl Number for i8 {}
impl Number for i32 {}
impl Number for f32 {}
impl Number for f64 {}

struct Gpu {
    simulator: Simulator,
    module: Module,
}

impl Gpu {
    /// Without nvcc, the test is reported as skipped.
    fn with(file: &str) -> Option<Gpu> {
        let mut nvcc = Command::new(nvidia_tool("nvcc")?);
        nvcc.args(["-arch=sm_90", "-ptx", "-o", "-"]).arg(input(&format!("cuda/{file}.cu")));
        let mut simulator = Simulator::new(Options::default());
        let module = simulator.load(&succeeds(&mut nvcc)).unwrap_or_else(|it| panic!("{it}"));
        Some(Gpu { simulator, module })
    }

    /// Memory that is not written yet.
    fn allocate<T: Number>(&mut self, len: usize) -> u64 {
        self.simulator.allocate(len * size_of::<T>(), align_of::<T>()).unwrap()
    }

    fn upload<T: Number>(&mut self, values: &[T]) -> u64 {
        let address = self.allocate::<T>(values.len());
        // SAFETY: a number has no padding.
        let bytes = unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) };
        self.simulator.write(address, bytes).unwrap();
        address
    }

    fn download<T: Number>(&self, address: u64, len: usize) -> Vec<T> {
        let (mut values, size) = (vec![T::default(); len], len * size_of::<T>());
        // SAFETY: a number has no padding, and any bits are valid in it.
        let bytes = unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size) };
        self.simulator.read(address, bytes).unwrap();
        values
    }

    /// Each parameter gets as many of its value's low bytes as it has.
    #[track_caller]
    fn launch(
        &mut self,
        kernel: &str,
        blocks: [u32; 2],
        threads: [u32; 2],
        values: &[u64],
    ) -> Counters {
        let values: Vec<_> = values.iter().map(|value| value.to_le_bytes()).collect();
        let sizes = &self.module.kernel(kernel).unwrap().parameter_sizes;
        let parameters: Vec<_> = values.iter().zip(sizes).map(|(it, &size)| &it[..size]).collect();
        let [blocks, threads] = [blocks, threads].map(|[x, y]| [x, y, 1]);
        match self
            .simulator
            .launch(&self.module, &Launch::new(kernel, blocks, threads, &parameters))
        {
            Ok(counters) => counters,
            Err(error) => panic!("{error}"),
        }
    }
}
