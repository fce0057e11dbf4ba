//! The files in `cases`. A line `//@ run: PREFIXES SUBCOMMAND ARGS` runs passmode on its file and
//! gives the output to FileCheck; with `//@ fail:` the command must fail, and its errors are checked.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use passmode_tests::{fails, filecheck, repository, succeeds};

use crate::{nvidia_tool, with_prelude};

fn folder() -> PathBuf {
    repository().join("tests/codegen/cases")
}

struct Run {
    prefixes: String,
    must_fail: bool,
    command: Command,
}

fn runs(case: &Path) -> Vec<Run> {
    let source = fs::read_to_string(case).unwrap();
    let runs = source.lines().filter_map(|line| line.strip_prefix("//@ ")).map(|line| {
        let words: Vec<_> = line.split_whitespace().collect();
        let [verb @ ("run:" | "fail:"), prefixes, subcommand, args @ ..] = &words[..] else {
            panic!("unknown directive: {line}")
        };
        let args = [*subcommand, case.to_str().unwrap()].into_iter().chain(args.iter().copied());
        Run {
            prefixes: prefixes.to_string(),
            must_fail: *verb == "fail:",
            command: with_prelude(args),
        }
    });
    runs.collect()
}

fn check(name: &str) {
    let case = folder().join(name).with_extension("rs");
    let runs = runs(&case);
    assert!(!runs.is_empty(), "{name} runs nothing");
    for Run { prefixes, must_fail, mut command } in runs {
        let output = if must_fail { fails(&mut command) } else { succeeds(&mut command) };
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, output).unwrap();
        let mut file_check = filecheck();
        file_check.arg(&case).arg("--input-file").arg(file.path());
        succeeds(file_check.args(["--check-prefixes", &prefixes, "--dump-input-context=25"]));
    }
}

macro_rules! cases {
    ($($name:ident)*) => {
        const CASES: &[&str] = &[$(stringify!($name)),*];
        $(#[test] fn $name() { check(stringify!($name)) })*
    };
}

cases! {
    aggregates amdgpu_aggregates comments communication copies first_path indirect_calls
    inner_references limits lowerings nested_types no_promise parts plans refusals scalars
    vectorized
}

#[test]
fn every_case_is_listed() {
    for entry in fs::read_dir(folder()).unwrap() {
        let path = entry.unwrap().path();
        assert!(CASES.contains(&path.file_stem().unwrap().to_str().unwrap()), "{path:?}");
    }
}

#[test]
fn ptxas_accepts_every_case() {
    let Some(ptxas) = nvidia_tool("ptxas") else { return };
    let (scratch, mut assembled) = (tempfile::tempdir().unwrap(), 0);
    for name in CASES {
        for mut run in runs(&folder().join(name).with_extension("rs")) {
            if !run.must_fail && run.prefixes.contains("PTX") {
                fs::write(scratch.path().join("case.ptx"), succeeds(&mut run.command)).unwrap();
                succeeds(
                    Command::new(&ptxas).current_dir(&scratch).args(["-arch=sm_90", "case.ptx"]),
                );
                assembled += 1;
            }
        }
    }
    assert!(assembled >= 10);
}
