//! `./x bench`: the benchmarks in `tests`, and those of the toolchain's own build.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::TargetKind;

use crate::git::Git;
use crate::lock::Lock;
use crate::machine::cuda;
use crate::project::Project;
use crate::series::tree;
use crate::toolchain::{self, Toolchain, driver};
use crate::{files, process, progress, suites};

const TOOLCHAIN: &str = "toolchain";
const FROM_NOTHING: &str = "from-nothing";
const FIRST_PTX: &str = "run build examples/struct_copy.rs --target nvptx64 --cpu sm_90 --emit asm";
const EDITED: &str = "compiler/rustc_public/src/abi.rs";
const MEMORY_TARGET: u64 = 3_000_000_000;

#[derive(clap::Args)]
pub struct Options {
    /// The benchmarks to run; all but `from-nothing`, if none is named
    benchmarks: Vec<String>,
    #[command(flatten)]
    toolchain: toolchain::Options,
    /// Arguments for the benchmarks, such as the name of one kernel for `kernels`
    #[arg(last = true)]
    args: Vec<String>,
}

/// Runs the chosen benchmarks, and tells whether all met their targets.
pub fn run(project: &Project, options: Options) -> Result<bool> {
    let mut usual = suites::targets(&suites::workspace(project)?, TargetKind::Bench);
    usual.push(TOOLCHAIN.into());
    if let Some(name) =
        options.benchmarks.iter().find(|it| !usual.contains(it) && *it != FROM_NOTHING)
    {
        bail!("there is no benchmark `{name}`; there are: {}, {FROM_NOTHING}", usual.join(", "));
    }
    let mut met = true;
    for name in if options.benchmarks.is_empty() { &usual } else { &options.benchmarks } {
        progress::announce(format!("running the benchmark {name}"));
        if name == FROM_NOTHING {
            met &= from_nothing(project, options.toolchain.source.as_deref())?;
            continue;
        }
        let toolchain = Toolchain::new(project, options.toolchain.clone())?;
        toolchain.build()?;
        if name == TOOLCHAIN {
            met &= rebuilds(project)?;
            continue;
        }
        cuda::try_install(project);
        let mut cargo = driver::cargo(project, &toolchain.machine)?;
        cargo.current_dir(&project.checkout);
        // They only start other programs, so they can share the suites' unoptimized build.
        met &= cargo
            .args(["bench", "--profile=dev", "--package", suites::PACKAGE, "--bench", name])
            .arg("--")
            .args(&options.args)
            .status()?
            .success();
    }
    Ok(met)
}

fn x(checkout: &Path, args: &str) -> Command {
    let mut x = Command::new(checkout.join("x"));
    x.current_dir(checkout).args(args.split(' ')).env_remove("PASSMODE_KEEP_TOOLCHAIN");
    x
}

fn rebuilds(project: &Project) -> Result<bool> {
    let build = || x(&project.checkout, "build");
    let mut idle = (0..5).map(|_| measure(build())).collect::<Result<Vec<_>>>()?;
    idle.sort_by_key(|run| run.time);

    let path = project.rust().join(EDITED);
    // A public item, so that the crate's metadata changes and all that depends on it is rebuilt.
    let addition = b"\n/// Added by `./x bench`.\npub fn benchmark_edit() {}\n";
    let original = {
        let _lock = Lock::cache(project)?;
        let edits = tree::edits(&Git::isolated(&project.rust())?)?;
        ensure!(
            edits.is_empty(),
            "the benchmark edits the rustc tree, which has edits already:\n{edits}"
        );
        let original = files::read(&path)?;
        File::options().append(true).open(&path)?.write_all(addition)?;
        original
    };
    let edited = measure(build());
    {
        let _lock = Lock::cache(project)?;
        let untouched = files::read(&path)? == [&original[..], addition].concat();
        ensure!(untouched, "{EDITED} was edited meanwhile: remove `benchmark_edit` from it");
        files::write(&path, original)?;
    }
    process::show(build())?;
    Ok(idle[2].report("nothing to do (median of 5)", 2)
        & edited?.report("an edit in rustc_public", 90))
}

/// From a fresh clone of the last commit and an empty cache. Cargo's downloads are not repeated.
fn from_nothing(project: &Project, source: Option<&Path>) -> Result<bool> {
    let _turn = Lock::cache(project)?;
    let scratch = project.cache.join(FROM_NOTHING);
    files::remove(&scratch)?;
    let clone = scratch.join("checkout");
    process::bytes(Git::users(&project.checkout)?.command(&["clone", "."]).arg(&clone))?;
    let mut first = x(&clone, FIRST_PTX);
    first.env("PASSMODE_CACHE", scratch.join("cache"));
    if let Some(source) = source {
        first.env("PASSMODE_SOURCE", std::path::absolute(source)?);
    }
    let run = measure(first)?;
    files::remove(&scratch)?;
    Ok(run.report("first PTX from nothing", 20 * 60))
}

struct Measurement {
    time: Duration,
    cpu: Duration,
    memory: u64,
}

impl Measurement {
    fn report(&self, what: &str, target_seconds: u64) -> bool {
        let met = self.time.as_secs() < target_seconds && self.memory < MEMORY_TARGET;
        println!(
            "{what}: {:.1} s (target {target_seconds} s), {:.1} s of CPU, {:.2} GB (target {} GB): {}",
            self.time.as_secs_f64(),
            self.cpu.as_secs_f64(),
            self.memory as f64 / 1e9,
            MEMORY_TARGET / 1_000_000_000,
            if met { "met" } else { "MISSED" },
        );
        met
    }
}

/// The time of a command, and the most memory that all its processes held at once.
fn measure(mut command: Command) -> Result<Measurement> {
    let (start, cpu_before) = (Instant::now(), cpu_of_children()?);
    let mut child = command.stdout(Stdio::null()).spawn().context("cannot start ./x")?;
    let root = child.id();
    thread::scope(|scope| {
        let run = scope.spawn(|| child.wait().map(|status| (status, start.elapsed())));
        let mut memory = 0;
        while !run.is_finished() {
            memory = memory.max(resident_bytes(root));
            thread::sleep(Duration::from_millis(200));
        }
        let (status, time) = run.join().expect("no panic")?;
        ensure!(status.success(), "the measured command failed ({status})");
        Ok(Measurement { time, cpu: cpu_of_children()? - cpu_before, memory })
    })
}

/// The user and system time of all the processes that we have waited for.
fn cpu_of_children() -> Result<Duration> {
    let stat = files::read_text(Path::new("/proc/self/stat"))?;
    let after_name = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    let ticks: u64 = after_name.skip(13).take(2).map(str::parse::<u64>).sum::<Result<_, _>>()?;
    // Linux reports them in hundredths of a second.
    Ok(Duration::from_millis(ticks * 10))
}

/// Of a process and its descendants. Shared libraries count once for each, so this errs high.
fn resident_bytes(process: u32) -> u64 {
    let read = |path: &Path| std::fs::read_to_string(path).unwrap_or_default();
    let folder = Path::new("/proc").join(process.to_string());
    let status = read(&folder.join("status"));
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    let own = kib.and_then(|kib| kib.trim().parse::<u64>().ok()).unwrap_or_default() * 1024;
    let threads = std::fs::read_dir(folder.join("task")).into_iter().flatten().flatten();
    let children: String = threads.map(|thread| read(&thread.path().join("children"))).collect();
    own + children
        .split_whitespace()
        .filter_map(|id| id.parse().ok())
        .map(resident_bytes)
        .sum::<u64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_and_cpu_time_include_grandchildren() {
        let mut command = Command::new("sh");
        let hold = "import time; data = b'x' * 100_000_000; time.sleep(1)";
        command.args(["-c", &format!("python3 -c \"{hold}\"; true")]);
        let run = measure(command).unwrap();
        assert!(run.memory > 100_000_000 && !run.cpu.is_zero());
    }
}
