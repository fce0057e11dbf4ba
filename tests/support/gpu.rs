//! A module of PTX on the simulator, with every check on and without the launcher in between.

use std::fs;
use std::path::Path;

use passmode_sim::{Argument, Error, Launch, Module, Options, Simulator};

pub struct Gpu {
    pub simulator: Simulator,
    module: Module,
}

impl Gpu {
    pub fn load(ptx: &str) -> Result<Gpu, Error> {
        let mut simulator = Simulator::new(Options::default());
        Ok(Gpu { module: simulator.load(ptx)?, simulator })
    }

    pub fn open(file: &Path) -> Gpu {
        let loaded = Gpu::load(&fs::read_to_string(file).unwrap());
        loaded.unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    }

    /// Gives the address of a new buffer with these bytes.
    pub fn upload(&mut self, bytes: &[u8]) -> u64 {
        let address = self.simulator.allocate(bytes.len(), 1).unwrap();
        self.simulator.write(address, bytes).unwrap();
        address
    }

    pub fn download(&self, address: u64, size: usize) -> Vec<u8> {
        let mut bytes = vec![0; size];
        self.simulator.read(address, &mut bytes).unwrap();
        bytes
    }

    /// Runs a kernel whose parameters consist of these 64-bit words, however they are grouped.
    pub fn launch(
        &mut self,
        kernel: &str,
        [blocks, threads]: [u32; 2],
        words: &[u64],
        arguments: &[Argument],
    ) -> Result<(), Error> {
        let signature = self.module.kernel(kernel).unwrap_or_else(|| panic!("no kernel {kernel}"));
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        assert_eq!(signature.parameter_sizes.iter().sum::<usize>(), bytes.len(), "{kernel}");
        let (mut rest, sizes) = (&bytes[..], signature.parameter_sizes.iter());
        let parameters: Vec<_> = sizes.map(|size| rest.split_off(..*size).unwrap()).collect();
        let launch = Launch::new(kernel, [blocks, 1, 1], [threads, 1, 1], &parameters);
        self.simulator.launch(&self.module, &Launch { arguments, ..launch }).map(drop)
    }
}

/// Says that a parameter points to `size` bytes, in which no never-written value may end up.
pub fn results(parameter: usize, size: usize) -> Argument {
    Argument { name: "results".into(), parameter, offset: 0, size: size as u64, scalars: true }
}
