//! The simulator against NVIDIA's PTX ISA. Every expected value here comes from the ISA or from
//! exact arithmetic, never from what the simulator gave.

mod approximations;
mod counters;
mod form;
mod fuzz;
mod happens_before;
mod host;
mod integers;
mod malformed;
mod matrices;
mod mutation;
mod program;
mod rounding;
mod schedule;
mod table;
mod types;
mod unwritten;

use passmode_sim::{Counters, Error, Launch, Options, Simulator};

/// Three lines, so a module's own text starts on line 4.
const HEADER: &str = ".version 8.7\n.target sm_90\n.address_size 64\n";

/// Fails with all of `failures`, so that one run shows everything that is wrong.
#[track_caller]
fn assert_none(failures: &[String]) {
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

/// Runs the kernel `test`, whose one parameter points to `memory`.
fn run_on(
    memory: &mut [u8],
    ptx: &str,
    blocks: u32,
    threads: u32,
    options: Options,
) -> Result<Counters, Error> {
    let mut simulator = Simulator::new(options);
    let module = simulator.load(ptx)?;
    let address = simulator.allocate(memory.len(), 8)?;
    simulator.write(address, memory)?;
    let parameters: &[&[u8]] = &[&address.to_le_bytes()];
    let launch = Launch::new("test", [blocks, 1, 1], [threads, 1, 1], parameters);
    let counters = simulator.launch(&module, &launch)?;
    simulator.read(address, memory)?;
    Ok(counters)
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// How many seeds a random test tries: `usual`, times `PASSMODE_SIM_EFFORT` for a long run.
fn seeded_count(usual: u64) -> u64 {
    let effort = std::env::var("PASSMODE_SIM_EFFORT");
    usual * effort.map_or(1, |times| times.parse().expect("PASSMODE_SIM_EFFORT is a whole number"))
}
