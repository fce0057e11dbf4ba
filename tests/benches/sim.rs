//! How fast the simulator is: with and without its checks, on the tour, and as a grid grows.

use std::mem::MaybeUninit;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use passmode_bench::{Bundle, Variant, geometric_mean};
use passmode_launch::{Device, Grid, Prepared, args, sim};
use passmode_tests::kernels::{self, CPU};
use passmode_tests::{passmode, repository, succeeds};

const MILLIONS_A_SECOND: f64 = 30.0;
const COST_OF_CHECKS: f64 = 10.0;
const TOUR_SECONDS: f64 = 10.0;
const GROWTH: f64 = 12.0;

const RUNS: usize = 3;
/// Each kernel's problem is sized to take about this many thread instructions.
const INSTRUCTIONS: u64 = 5_000_000;
const PROBE_BYTES: usize = 100_000;
/// From the suite `simulator`. In it, every block learns of all the blocks before it.
const LAST_BLOCK: &str = "last_block";
/// The first argument of a process that measures one launch.
const MEASURE: &str = "--measure";

#[derive(Clone, Copy)]
struct Run {
    instructions: f64,
    cpu_seconds: f64,
    /// The most that the process has held.
    bytes: f64,
}

fn cpu_seconds() -> f64 {
    let mut time = MaybeUninit::uninit();
    // SAFETY: the call fills the struct when it succeeds.
    let time: libc::timespec = unsafe {
        assert_eq!(libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, time.as_mut_ptr()), 0);
        time.assume_init()
    };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// Prints the fields of a [`Run`].
fn measure_here(folder: &Path, kernel: &str, bytes: usize) {
    let device = Device::best().unwrap();
    let run = |launch: Prepared<'_>| {
        let start = cpu_seconds();
        // SAFETY: a simulated kernel reaches no memory of the host's.
        unsafe { launch.run() }.unwrap();
        cpu_seconds() - start
    };
    let seconds = if kernel == LAST_BLOCK {
        // SAFETY: the parent has just built the files.
        let module = unsafe { device.load_from(folder, LAST_BLOCK) }.unwrap();
        let grid = Grid::covering(bytes / 4, 64);
        let blocks = grid.blocks[0] as usize;
        let [values, partial, tickets, total] =
            [64 * blocks, blocks, 1, 1].map(|len| device.upload(&vec![0_u32; len]).unwrap());
        let args = args![&values, &partial, &tickets, &total];
        run(module.kernel(kernel).unwrap().prepare(grid, args).unwrap())
    } else {
        // SAFETY: the same.
        let bundle = unsafe { Bundle::load_only(&device, folder, [Variant::Passmode]) }.unwrap();
        run(bundle.prepare(Variant::Passmode, kernel, bytes).unwrap())
    };
    let sim::Counters { thread_instructions, .. } = device.counters().unwrap();
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kib: u64 = kib.unwrap().trim().parse().unwrap();
    println!("{thread_instructions} {seconds} {}", kib * 1024);
}

/// In a process of its own, so that its memory is known.
fn measure(folder: &Path, kernel: &str, bytes: usize, checks: bool) -> Run {
    let mut child = Command::new(env::current_exe().unwrap());
    child.arg(MEASURE).arg(folder).arg(kernel).arg(bytes.to_string());
    child.env("PASSMODE_DEVICE", "sim").env("PASSMODE_SIM_CHECKS", checks.to_string());
    let output = succeeds(&mut child);
    let mut fields = output.split_whitespace().map(|field| field.parse().unwrap());
    let [instructions, cpu_seconds, bytes] = [(); 3].map(|()| fields.next().unwrap());
    Run { instructions, cpu_seconds, bytes }
}

fn median(folder: &Path, kernel: &str, bytes: usize, checks: bool) -> Run {
    let mut runs = [(); RUNS].map(|()| measure(folder, kernel, bytes, checks));
    runs.sort_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds));
    runs[RUNS / 2]
}

struct Row {
    kernel: &'static str,
    /// Millions of thread instructions for each second of CPU.
    unchecked: f64,
    checked: f64,
    /// With checks, for ten times the problem.
    time_growth: f64,
    memory_growth: f64,
}

impl Row {
    fn of(folder: &Path, kernel: &'static str) -> Row {
        let probe = measure(folder, kernel, PROBE_BYTES, false);
        let bytes = (PROBE_BYTES as f64 * INSTRUCTIONS as f64 / probe.instructions) as usize;
        let [small, large, unchecked] = [(1, true), (10, true), (10, false)]
            .map(|(times, checks)| median(folder, kernel, times * bytes, checks));
        let rate = |run: Run| run.instructions / run.cpu_seconds / 1e6;
        Row {
            kernel,
            unchecked: rate(unchecked),
            checked: rate(large),
            // Whole blocks make the work a little more or less than tenfold.
            time_growth: 10.0 * rate(small) / rate(large),
            memory_growth: large.bytes / small.bytes,
        }
    }

    fn cost_of_checks(&self) -> f64 {
        self.unchecked / self.checked
    }
}

fn report(what: &str, figure: f64, target: String, met: bool) -> bool {
    println!("{what}: {figure:.1} (target {target}): {}", if met { "met" } else { "MISSED" });
    met
}

fn kernels_meet_their_targets(folder: &Path) -> bool {
    println!("Millions of thread instructions for each second of CPU, median of {RUNS}");
    println!(
        "{:18}{:>10}{:>10}{:>8}{:>14}{:>14}",
        "", "unchecked", "checked", "cost", "10x: time", "10x: memory"
    );
    let mut rows = Vec::new();
    for kernel in Bundle::kernels().chain([LAST_BLOCK]) {
        let row @ Row { unchecked, checked, time_growth, memory_growth, .. } =
            Row::of(folder, kernel);
        let cost = row.cost_of_checks();
        println!(
            "{kernel:18}{unchecked:>10.0}{checked:>10.0}{cost:>7.1}x{time_growth:>13.1}x{memory_growth:>13.1}x"
        );
        rows.push(row);
    }
    let mean = |figure: fn(&Row) -> f64| geometric_mean(rows.iter().map(figure));
    println!(
        "{:18}{:>10.0}{:>10.0}\n",
        "geometric mean",
        mean(|it| it.unchecked),
        mean(|it| it.checked)
    );

    let worst = |figure: fn(&Row) -> f64| {
        rows.iter().max_by(|a, b| figure(a).total_cmp(&figure(b))).unwrap()
    };
    let at_most = |what: &str, figure: fn(&Row) -> f64, target: f64| {
        let row = worst(figure);
        report(
            &format!("{what}, at worst ({})", row.kernel),
            figure(row),
            format!("at most {target}"),
            figure(row) <= target,
        )
    };
    let Row { kernel, unchecked, .. } = *worst(|row| -row.unchecked);
    let target = format!("at least {MILLIONS_A_SECOND}");
    report(
        &format!("millions a second, at worst ({kernel})"),
        unchecked,
        target,
        unchecked >= MILLIONS_A_SECOND,
    ) & at_most("times slower with checks", Row::cost_of_checks, COST_OF_CHECKS)
        & at_most("growth of time", |row| row.time_growth, GROWTH)
        & at_most("growth of memory", |row| row.memory_growth, GROWTH)
}

/// The whole command, once it has nothing left to compile.
fn the_tour_meets_its_target() -> bool {
    let mut tour = passmode();
    tour.args(["cargo", "run", "--manifest-path", "examples/tour/Cargo.toml"]);
    tour.current_dir(repository()).env("PASSMODE_DEVICE", "sim").env_remove("RUSTC_BOOTSTRAP");
    succeeds(&mut tour);
    let start = Instant::now();
    succeeds(&mut tour);
    let seconds = start.elapsed().as_secs_f64();
    report("the tour, in seconds", seconds, format!("under {TOUR_SECONDS}"), seconds < TOUR_SECONDS)
}

fn main() -> ExitCode {
    if let [_, first, folder, kernel, bytes] = &env::args().collect::<Vec<_>>()[..]
        && first == MEASURE
    {
        measure_here(Path::new(folder), kernel, bytes.parse().unwrap());
        return ExitCode::SUCCESS;
    }
    let folder = tempfile::tempdir().unwrap();
    kernels::write_our_ptx(folder.path(), CPU);
    let mut build = passmode();
    build.arg("build").arg(repository().join("tests/simulator/kernels/races.rs"));
    build.args(["--cpu", CPU, "--emit=module,manifest", "-o"]);
    succeeds(build.arg(folder.path().join("nvptx64").join(LAST_BLOCK)));

    let met = kernels_meet_their_targets(folder.path()) & the_tour_meets_its_target();
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
