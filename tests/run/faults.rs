//! Ordinary Rust of which LLVM, or a careless translation, makes wrong PTX. Each test has the value
//! that the language defines.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use libtest_mimic::Trial;
use passmode_tests::gpu::Gpu;

use crate::compilers::{CPUS, Profile, Shared, Source, suite_folder};
use crate::test;

const THREADS: usize = 32;

struct Fault {
    kernel: &'static str,
    input: &'static [u64],
    /// The parameters after the input and the output.
    more: &'static [u64],
    /// What the last thread writes.
    right: u64,
}

const fn fault(kernel: &'static str, input: &'static [u64], right: u64) -> Fault {
    Fault { kernel, input, more: &[], right }
}

const FAULTS: [Fault; 10] = [
    fault("guarded_shift_left", &[1, 0x1_0000_0001], 0),
    fault("guarded_shift_right", &[4, 0x1_0000_0001], 0),
    fault("sign_bit_shift_widened", &[u64::MAX], 0xffff_ffff_8000_0000),
    fault("nan_negated", &[0x7ff8_0000_0000_1234], 0xfff8_0000_0000_1234),
    fault("nan_absolute", &[0xfff8_0000_0000_1234], 0x7ff8_0000_0000_1234),
    fault("minimum_of_a_negated_zero", &[1f64.to_bits(), 0], 0),
    fault("widened_choice_of_a_zero", &[0x8000_0000], 1 << 63),
    fault("none_in_shared_memory", &[32, 5], 7),
    fault("variadic_arguments", &[1 << 40, 1], (1 << 40) - 1),
    Fault { more: &[3; 18], ..fault("sibling_field", &[1], 9) },
];

static MODULES: LazyLock<Shared<[PathBuf; CPUS.len()]>> = LazyLock::new(Shared::default);

fn build() -> [PathBuf; CPUS.len()] {
    let text = fs::read_to_string(suite_folder().join("faults/kernels.rs")).unwrap();
    let source = Source::new("faults", &text);
    CPUS.map(|cpu| source.ptx(cpu, Profile::Optimized))
}

fn gives_the_right_value(Fault { kernel, input, more, right }: Fault) {
    for ptx in MODULES.get(build) {
        let mut gpu = Gpu::open(ptx);
        let bytes: Vec<_> = input.iter().flat_map(|word| word.to_le_bytes()).collect();
        let (source, output) = (gpu.upload(&bytes), gpu.upload(&[0xee; THREADS * 8]));
        let words = [&[source, input.len() as u64, output, THREADS as u64], more].concat();
        if let Err(error) = gpu.launch(kernel, [1, THREADS as u32], &words, &[]) {
            panic!("{}: {error}", ptx.display());
        }
        let found = u64::from_le_bytes(*gpu.download(output, THREADS * 8).last_chunk().unwrap());
        assert!(found == right, "{}: {found:#x}, not {right:#x}", ptx.display());
    }
}

pub fn tests() -> Vec<Trial> {
    FAULTS.map(|it| test(format!("faults::{}", it.kernel), || gives_the_right_value(it))).into()
}
