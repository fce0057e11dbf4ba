//! How long `passmode build` takes: against rustc's own NVPTX target and nvcc, and as a crate grows.

use std::fs;
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use passmode_bench::real::{KERNELS, Version};
use passmode_bench::{Spread, geometric_mean};
use passmode_tests::kernels::real::package_feature;
use passmode_tests::kernels::{CPU, RustcNvptx, cuda_tool};
use passmode_tests::{cuda, passmode, repository, skip, succeeds};

const EXAMPLE_RUNS: usize = 9;
const AGAINST_RUSTC: f64 = 0.9;
const REAL_RUNS: usize = 3;
const GROWTH_RUNS: usize = 3;
const GROWTH: f64 = 12.0;

/// A generated crate that is compiled at one size, and at ten times that.
struct Shape {
    /// What the size counts.
    unit: &'static str,
    size: usize,
    source: fn(usize) -> String,
}

const SHAPES: [Shape; 5] = [
    Shape { unit: "kernels", size: 200, source: kernels },
    Shape { unit: "functions below one kernel", size: 200, source: call_tree },
    Shape { unit: "reads of a constant table with 16 KiB for each", size: 25, source: table_reads },
    Shape { unit: "enums nested in a parameter", size: 10, source: nested_enums },
    Shape { unit: "references in a parameter", size: 200, source: inner_references },
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn kernels(count: usize) -> String {
    lines(count, |n| {
        format!(
            "#[kernel] pub fn k{n}(x: &[u32], mut y: Output<u32>) {{
                if let Some((i, y)) = y.element() {{ *y = x[i].rotate_left(3) ^ {n} }}
            }}"
        )
    })
}

fn call_tree(count: usize) -> String {
    let functions = lines(count, |n| {
        let callees = (2 * n + 1..count).take(2).map(|callee| format!(" ^ f{callee}(x, i / 2)"));
        let callees: String = callees.collect();
        format!(
            "#[inline(never)] fn f{n}(x: &[u32], i: usize) -> u32 {{ x[i].wrapping_add({n}){callees} }}"
        )
    });
    functions + "#[kernel] pub fn k(x: &[u32], y: &mut u32) { *y = f0(x, x.len() / 2) }"
}

fn table_reads(count: usize) -> String {
    let length = count * 4096;
    let reads =
        lines(count, |_| format!("*s = s.wrapping_mul(31) ^ TABLE[*s as usize % {length}];"));
    format!(
        "const TABLE: [u32; {length}] = {{ let mut t = [0; {length}]; t[5] = 7; t[{length} - 1] = 9; t }};
        #[kernel] pub fn k(s: &mut u32) {{ {reads} }}"
    )
}

fn nested_enums(depth: usize) -> String {
    let enums = lines(depth, |n| format!("pub enum E{} {{ A(E{n}), B(E{n}) }}", n + 1));
    format!(
        "type E0 = u8; {enums}
        #[kernel] pub fn k(e: E{depth}, out: &mut bool) {{ *out = matches!(e, E{depth}::A(_)) }}"
    )
}

fn inner_references(count: usize) -> String {
    let updates = lines(count, |n| format!("*all[{n}] ^= {n} + 1;"));
    format!("#[kernel] pub fn k(all: [&mut u32; {count}]) {{ {updates} }}")
}

/// Seconds by the clock, and seconds of CPU in all the processes that were started.
#[derive(Clone, Copy)]
struct Time {
    wall: f64,
    cpu: f64,
}

impl Time {
    fn in_milliseconds(self) -> String {
        format!("{:.0} / {:.0}", self.wall * 1e3, self.cpu * 1e3)
    }
}

/// The geometric mean of the first column's times over those of the column `rival`.
fn mean_ratio<const N: usize>(rows: &[[Time; N]], rival: usize) -> Time {
    Time {
        wall: geometric_mean(rows.iter().map(|row| row[0].wall / row[rival].wall)),
        cpu: geometric_mean(rows.iter().map(|row| row[0].cpu / row[rival].cpu)),
    }
}

/// Of all the processes that have been waited for.
fn usage_of_children() -> libc::rusage {
    let mut usage = MaybeUninit::uninit();
    // SAFETY: the call fills the struct when it succeeds.
    unsafe {
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr()), 0);
        usage.assume_init()
    }
}

fn time(work: &dyn Fn()) -> Time {
    let cpu = || {
        let libc::rusage { ru_utime, ru_stime, .. } = usage_of_children();
        [ru_utime, ru_stime]
            .iter()
            .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
            .sum::<f64>()
    };
    let (start, before) = (Instant::now(), cpu());
    work();
    Time { wall: start.elapsed().as_secs_f64(), cpu: cpu() - before }
}

/// The median time of each. They take turns, so that a busy spell of the machine slows all alike.
fn in_turns<const N: usize>(runs: usize, works: [&dyn Fn(); N]) -> [Time; N] {
    let rounds: Vec<_> = (0..runs).map(|_| works.map(time)).collect();
    std::array::from_fn(|index| {
        let median = |part: fn(Time) -> f64| {
            Spread::of(&rounds.iter().map(|round| part(round[index])).collect::<Vec<_>>()).median
        };
        Time { wall: median(|it| it.wall), cpu: median(|it| it.cpu) }
    })
}

/// The most memory that the command or any one program under it has held, in bytes.
fn peak_memory(command: &mut Command) -> f64 {
    let id = command.stdout(Stdio::null()).spawn().unwrap().id().cast_signed();
    let (mut status, mut usage) = (0, MaybeUninit::uninit());
    // SAFETY: the call fills the struct when it succeeds.
    let usage: libc::rusage = unsafe {
        assert_eq!(libc::wait4(id, &mut status, 0, usage.as_mut_ptr()), id);
        usage.assume_init()
    };
    assert_eq!(status, 0, "{command:?}");
    usage.ru_maxrss as f64 * 1024.0
}

fn build(source: &Path) -> Command {
    let mut passmode = passmode();
    passmode.arg("build").arg(source).args(["--target=nvptx64", "--cpu", CPU, "--emit=asm"]);
    passmode
}

fn report(what: &str, ratio: f64, target: f64) -> bool {
    let verdict = if ratio <= target { "met" } else { "MISSED" };
    println!("{what}: {ratio:.2}x (target {target}x): {verdict}");
    ratio <= target
}

fn examples() -> Vec<PathBuf> {
    let entries = fs::read_dir(repository().join("examples")).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "rs"));
    files.sort();
    files
}

fn against_rustc(folder: &Path) -> bool {
    println!("From source to PTX in ms, wall / CPU, median of {EXAMPLE_RUNS}");
    println!("{:16}{:>14}{:>18}{:>14}", "", "passmode", "rustc, opt, llc", "rustc alone");
    let (rustc, mut rows) = (RustcNvptx::with_installed_core(folder), Vec::new());
    for source in examples() {
        let times = in_turns(
            EXAMPLE_RUNS,
            [&|| drop(succeeds(&mut build(&source))), &|| drop(rustc.ptx(&source)), &|| {
                drop(succeeds(rustc.rustc(&source).arg("--emit=asm=-")))
            }],
        );
        let [ours, linked, alone] = times.map(Time::in_milliseconds);
        let name = source.file_stem().unwrap().to_string_lossy();
        println!("{name:16}{ours:>14}{linked:>18}{alone:>14}");
        rows.push(times);
    }
    let (Time { wall, cpu }, alone) = (mean_ratio(&rows, 1), mean_ratio(&rows, 2));
    println!("against rustc, opt and llc: {wall:.2}x wall, {cpu:.2}x CPU");
    report("against rustc alone, wall", alone.wall, AGAINST_RUSTC)
        & report("against rustc alone, CPU", alone.cpu, AGAINST_RUSTC)
}

fn growth(folder: &Path, shape: &Shape) -> bool {
    let sizes = [shape.size, 10 * shape.size];
    let sources = sizes.map(|size| {
        let (file, items) = (folder.join(format!("size_{size}.rs")), (shape.source)(size));
        let head = "#![no_std] #![recursion_limit = \"512\"] use passmode_device::*;";
        fs::write(&file, format!("{head}\n{items}")).unwrap();
        file
    });
    let memory = sources.each_ref().map(|source| peak_memory(&mut build(source)));
    let works = sources.each_ref().map(|source| move || drop(succeeds(&mut build(source))));
    let times = in_turns(GROWTH_RUNS, [&works[0], &works[1]]);
    println!();
    for ((size, Time { wall, cpu }), bytes) in sizes.iter().zip(times).zip(memory) {
        println!("{size} {}: {wall:.2} s, {cpu:.2} s of CPU, {:.0} MB", shape.unit, bytes / 1e6);
    }
    report("wall", times[1].wall / times[0].wall, GROWTH)
        & report("CPU", times[1].cpu / times[0].cpu, GROWTH)
        & report("memory", memory[1] / memory[0], GROWTH)
}

/// The plain kernels that need no other crate, which Cargo would compile only once.
fn against_nvcc(folder: &Path) -> bool {
    let Some(cuda) = cuda() else {
        skip("the real kernels against nvcc, which is not installed");
        return true;
    };
    println!("Real kernels, from source to PTX in ms, wall / CPU, median of {REAL_RUNS}");
    println!("{:16}{:>14}{:>14}", "", "passmode", "nvcc");
    let (sources, mut rows) = (repository().join("benchmarks/real"), Vec::new());
    for kernel in KERNELS.iter().filter(|it| package_feature(it, Version::Plain).is_none()) {
        let ours = || {
            let source = sources.join(format!("plain/{}.rs", kernel.name));
            succeeds(build(&source).arg("--float=contract"));
        };
        let theirs = || {
            let mut nvcc = cuda_tool(&cuda, "nvcc");
            nvcc.args(["-arch", CPU, "-ptx", "-o"]).arg(folder.join("twin.ptx"));
            succeeds(nvcc.arg(sources.join(format!("twins/{}.cu", kernel.name))));
        };
        let times = in_turns(REAL_RUNS, [&ours, &theirs]);
        let [ours, theirs] = times.map(Time::in_milliseconds);
        println!("{:16}{ours:>14}{theirs:>14}", kernel.name);
        rows.push(times);
    }
    let Time { wall, cpu } = mean_ratio(&rows, 1);
    report("against nvcc, wall", wall, 1.0) & report("against nvcc, CPU", cpu, 1.0)
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let mut met = against_rustc(folder.path()) & against_nvcc(folder.path());
    for shape in &SHAPES {
        met &= growth(folder.path(), shape);
    }
    if met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
