//! Seeded expressions on edge values, as PTX on the simulator, must give what rustc's code gives.

mod batch;
mod case;
mod edges;
mod expression;
mod generator;
mod harness;
mod idioms;
mod kernel;
mod operations;
mod oracle;
mod shrink;
mod types;

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, slice};

use libtest_mimic::{Arguments, Completion};
use passmode_tests::known_failures::{Suite, Verdict};
use passmode_tests::{first_seed, sweeping_all};

use self::batch::{Compiler, Failure};
use self::case::Case;
use self::generator::Generator;
use self::kernel::{Kernels, Target};
use self::shrink::{ALONE, shrink};

const SUITE: Suite = Suite("expressions");
/// How many expressions one seed gives. They are compiled together.
const BATCH: usize = 1000;
const SEEDS_IN_ALL: u64 = 200;
const SEEDS_IN_SAMPLE: u64 = SETTINGS.len() as u64;
const TOGETHER: Kernels = Kernels { cases_in_each: 16 };
/// Most failures of a batch have the same cause.
const MOST_SHRUNK: usize = 6;

/// The processors and opt-levels that seeds take in turn.
const SETTINGS: [(&str, &str); 10] = [
    ("sm_80", "3"),
    ("sm_90", "3"),
    ("sm_80", "3"),
    ("sm_90", "3"),
    ("sm_80", "1"),
    ("sm_90", "3"),
    ("sm_80", "3"),
    ("sm_90", "0"),
    ("sm_75", "3"),
    ("sm_90", "s"),
];

/// Outlasts the run, so that a failure can be looked into.
fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("expressions")
}

fn cases(seed: u64, count: usize) -> Vec<Case> {
    let mut generator = Generator::new(seed);
    (0..count).map(|_| generator.case()).collect()
}

/// Lists the failures, and prints a small kernel for one of each result type.
fn report(compiler: &Compiler, cases: &[Case], mut failures: Vec<Failure>) -> String {
    let mut text =
        format!("{} of {}'s expressions fail:\n", failures.len(), compiler.file.display());
    failures.sort_by_key(|failure| cases[failure.case].expression.size());
    for Failure { case, symptom } in &failures {
        writeln!(text, "  {}: {symptom}", cases[*case].describe()).unwrap();
    }
    let shrinking = Compiler { file: compiler.file.with_extension("small.rs"), ..*compiler };
    let mut types = HashSet::new();
    failures.retain(|failure| types.insert(cases[failure.case].expression.ty()));
    for failure in failures.iter().take(MOST_SHRUNK) {
        let case = &cases[failure.case];
        let Some((small, symptom)) = shrink(&shrinking, case) else {
            writeln!(text, "\n{} fails only beside others", case.describe()).unwrap();
            continue;
        };
        let source = ALONE.source(slice::from_ref(&small), Target::Gpu);
        writeln!(text, "\n// {}: {symptom}", small.describe()).unwrap();
        write!(text, "// passmode build FILE {}\n{source}", compiler.flags().join(" ")).unwrap();
    }
    text
}

fn agree_with_rustc(seed: u64) -> Verdict {
    let (cpu, opt_level) = SETTINGS[(seed % SETTINGS.len() as u64) as usize];
    let compiler = Compiler { file: scratch().join(format!("seed_{seed}.rs")), cpu, opt_level };
    let cases = cases(seed, BATCH);
    let failures = compiler.failures(&cases, TOGETHER);
    if failures.is_empty() {
        fs::remove_file(&compiler.file)?;
        return Ok(Completion::Completed);
    }
    // At once, since the whole sweep takes long.
    println!("{}", report(&compiler, &cases, failures));
    Err("its failures are printed above".into())
}

fn main() -> ExitCode {
    fs::create_dir_all(scratch()).unwrap();
    let count = if sweeping_all() { SEEDS_IN_ALL } else { SEEDS_IN_SAMPLE };
    let mut seeds: Vec<_> = (0..count).map(|offset| first_seed().wrapping_add(offset)).collect();
    for name in SUITE.known_failures() {
        let seed = name.strip_prefix("seed_").and_then(|seed| seed.parse().ok());
        seeds.extend(seed.filter(|seed| !seeds.contains(seed)));
    }
    let mut tests = harness::tests();
    for seed in seeds {
        tests.push(SUITE.test(format!("seed_{seed}"), move || agree_with_rustc(seed)));
    }
    SUITE.run(&Arguments::from_args(), tests)
}
