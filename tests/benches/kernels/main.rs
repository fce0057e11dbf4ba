//! The examples compiled four ways and the real kernels beside their twins: their counts against
//! their targets, and the bundle's run.

mod chart;
mod real;
mod table;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use clap::Parser;
use passmode_bench::real::{KERNELS, Kernel};
use passmode_bench::{Bundle, Variant, geometric_mean};
use passmode_launch::{Device, sim};
use passmode_tests::kernels::real::Builder;
use passmode_tests::kernels::{self, CPU, Row, cuda_tool};
use passmode_tests::{cuda, repository, succeeds};
use serde_json::json;

const INSTRUCTIONS_AGAINST_NVCC: f64 = 1.10;
const RUNNER: &str = "passmode-bench";

#[derive(Parser)]
#[command(bin_name = "./x bench kernels --")]
struct Args {
    /// Count only these real kernels, or with `real` all of them, and leave out the bundle's run
    #[arg(value_parser = chosen_kernels)]
    kernels: Vec<&'static [Kernel]>,
    /// Count them under `--float strict` too, as a whole run does
    #[arg(long)]
    strict: bool,
    /// A flag for rustc on the real kernels, such as -Cllvm-args=-unroll-threshold=900
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true)]
    rustc: Vec<String>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn chosen_kernels(name: &str) -> Result<&'static [Kernel], String> {
    match KERNELS.iter().find(|kernel| kernel.name == name) {
        Some(kernel) => Ok(std::slice::from_ref(kernel)),
        None if name == "real" => Ok(&KERNELS),
        None => {
            Err(format!("there are: real, {}", KERNELS.each_ref().map(|it| it.name).join(", ")))
        }
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let Some(cuda) = cuda() else {
        println!("SKIPPED: NVIDIA's tools are not installed");
        return ExitCode::FAILURE;
    };
    let folder = repository().join("target/bench");
    let bundle = folder.join("bundle");
    let builder = Builder { bundle: &bundle, rustc_flags: &args.rustc };
    let met = if args.kernels.is_empty() {
        count_examples(&folder, &bundle, &cuda)
            & real::run(&builder, &cuda, &KERNELS.each_ref(), true)
            & run_bundle(&folder, &bundle)
    } else {
        let kernels: Vec<_> = args.kernels.into_iter().flatten().collect();
        real::run(&builder, &cuda, &kernels, args.strict)
    };
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn count_examples(folder: &Path, bundle: &Path, cuda: &Path) -> bool {
    kernels::write_cubins(bundle, cuda);
    kernels::write_host_modules(bundle);

    let rows = kernels::count_bundle(bundle, cuda);
    let version = succeeds(cuda_tool(cuda, "ptxas").arg("--version"));
    let ptxas = version.split_once(", V").and_then(|(_, rest)| rest.lines().next()).unwrap();
    let json = json!({ "kind": "counts, not times", "cpu": CPU, "ptxas": ptxas, "kernels": rows });
    fs::write(folder.join("counts.json"), format!("{json:#}\n")).unwrap();
    fs::write(folder.join("counts.svg"), chart::svg(&rows)).unwrap();
    println!("Counts, not times: the machine code for {CPU} from ptxas {ptxas}\n");
    println!("{}\n{}", table::details(&rows), table::summary(&rows));

    // SAFETY: the bundle was just built.
    let simulated = unsafe { Bundle::load(&Device::simulator(sim::Options::default()), bundle) };
    let executed = simulated.and_then(|bundle| bundle.count()).unwrap();
    println!("Counts, not times: the PTX that runs, on the simulator\n");
    println!("{}", table::executed(&executed));

    let met = meets_targets(&rows, &executed);
    println!("\nThe counts, their chart and the bundle are in {}\n", folder.display());
    met
}

fn run_bundle(folder: &Path, bundle: &Path) -> bool {
    add_runner(bundle);
    let mut runner = Command::new(bundle.join(RUNNER));
    let report = succeeds(runner.arg("--json").arg(folder.join("times.json")));
    print!("{report}");
    !report.contains("MISSED")
}

/// Built apart from the toolchain, so that it needs none of its libraries.
fn add_runner(bundle: &Path) {
    let (mut cargo, target) = (Command::new("cargo"), repository().join("target"));
    cargo.args(["build", "--release", "--config=profile.release.strip=true", "--package", RUNNER]);
    succeeds(cargo.arg("--target-dir").arg(&target).current_dir(repository()));
    fs::copy(target.join("release").join(RUNNER), bundle.join(RUNNER)).unwrap();
}

fn instructions_against_nvcc(rows: &[Row], variant: Variant) -> f64 {
    let count = |row: &Row, variant| f64::from(row.counts[&variant].instructions);
    geometric_mean(rows.iter().map(|row| count(row, variant) / count(row, Variant::Nvcc)))
}

/// They go by what is executed, since unrolling lengthens the text and shortens the run.
fn meets_targets(rows: &[Row], executed: &[(&str, BTreeMap<Variant, sim::Counters>)]) -> bool {
    let (mut more_sectors, mut more_instructions, mut ratios) =
        (Vec::new(), Vec::new(), Vec::new());
    for (kernel, counters) in executed {
        let [ours, nvcc, rustc] =
            [Variant::Passmode, Variant::Nvcc, Variant::Rustc].map(|it| &counters[&it]);
        if ours.global_sectors() > nvcc.global_sectors() {
            more_sectors.push(*kernel);
        }
        if ours.warp_instructions() > rustc.warp_instructions() {
            more_instructions.push(*kernel);
        }
        ratios.push(ours.warp_instructions() as f64 / nvcc.warp_instructions() as f64);
    }
    let has_stack = |row: &Row, variant| row.counts[&variant].stack_bytes > 0;
    let stacked =
        rows.iter().filter(|it| has_stack(it, Variant::Passmode) && !has_stack(it, Variant::Nvcc));
    let mut are_met = true;
    for (target, misses) in [
        ("no more global sectors than nvcc", more_sectors),
        ("no stack where nvcc has none", stacked.map(|row| row.kernel.as_str()).collect()),
        ("no more executed instructions than rustc", more_instructions),
    ] {
        match misses.is_empty() {
            true => println!("{target}: met"),
            false => println!("{target}: MISSED by {}", misses.join(", ")),
        }
        are_met &= misses.is_empty();
    }
    let mean = geometric_mean(ratios);
    let (target, met) = (INSTRUCTIONS_AGAINST_NVCC, mean <= INSTRUCTIONS_AGAINST_NVCC);
    let verdict = if met { "met" } else { "MISSED" };
    println!("executed instructions against nvcc: {mean:.2}x (target {target:.2}x): {verdict}");
    met && are_met
}
