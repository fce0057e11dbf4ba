//! Holding each patch's files to rustc's formatting and tidy rules.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::git::Git;
use crate::lock::Lock;
use crate::series::{Patch, commits, tree};
use crate::source::PRISTINE;
use crate::toolchain::Toolchain;
use crate::{files, process, progress};

/// rustc's settings. Its tarball comes without the `rustfmt.toml` that has them.
const RUSTFMT: &str = "style_edition=2024,use_small_heuristics=Max,merge_derives=false,\
    group_imports=StdExternalCrate,imports_granularity=Module,use_field_init_shorthand=true";

/// In these suites a test's layout is part of the test.
const UNFORMATTED: [&str; 6] = [
    "tests/crashes",
    "tests/debuginfo",
    "tests/incremental",
    "tests/pretty",
    "tests/ui",
    "tests/ui-fulldeps",
];

/// Builds our runner of tidy. Another checkout may have another version, hence the lock.
fn build_tidy(toolchain: &Toolchain<'_>) -> Result<Lock> {
    toolchain.require_stage0()?;
    let turn = Lock::folder(&tidy_package(toolchain))?;
    progress::announce("building tidy's checks");
    let mut build = tidy_cargo(toolchain)?;
    build.args(["build", "--quiet"]);
    process::show(build)?;
    Ok(turn)
}

/// Checks one of our crates as if it were in rustc's `compiler`.
pub fn check_crate(toolchain: &Toolchain<'_>, name: &str) -> Result<()> {
    let _turn = build_tidy(toolchain)?;
    let sources = Path::new(name).join("src");
    let listing = files::list(&toolchain.project.checkout.join("compiler-crates").join(&sources))?;
    let (scratch, sources) = (tempfile::tempdir()?, Path::new("compiler").join(sources));
    files::mirror(&listing, &scratch.path().join(&sources))?;
    check_files(toolchain, scratch.path(), listing.keys().map(|file| sources.join(file)))
        .with_context(|| format!("{name} breaks rustc's style rules"))
}

pub fn check(toolchain: &Toolchain<'_>, git: &Git, patches: &[Patch]) -> Result<()> {
    let _turn = build_tidy(toolchain)?;
    let tip = commits::on_pristine(git, patches)?;
    let rules = rules_key(toolchain)?;
    for (patch, commit) in patches.iter().zip(commits::between(git, PRISTINE, &tip)?) {
        // This names each touched file's contents.
        let changes = git.read(&["diff-tree", "-r", "--no-commit-id", &commit])?;
        let passed = toolchain.project.stamp(&format!("style/{}", files::key([changes])));
        if passed.is(&rules) {
            continue;
        }
        progress::announce(format!("checking the style of {}", patch.name));
        check_commit(toolchain, git, &commit)
            .with_context(|| format!("{} breaks rustc's style rules", patch.name))?;
        passed.set(&rules)?;
    }
    progress::announce("checking the layout of rustc's suites");
    let project = toolchain.project;
    // Unpacking the suites takes far longer than checking them.
    if tree::follows(project, patches) {
        return tidy(toolchain, "suites", &project.rust());
    }
    let scratch = tempfile::tempdir()?;
    git.extract(&tip, &["tests"], scratch.path())?;
    tidy(toolchain, "suites", scratch.path())
}

/// Changes whenever a file that passed might no longer.
fn rules_key(toolchain: &Toolchain<'_>) -> Result<String> {
    let (shell, rustfmt) = (Shell::new()?, rustfmt(toolchain));
    let version = process::text(cmd!(shell, "{rustfmt} --version"))?;
    let tidy = files::sha256(&tidy_program(toolchain))?;
    Ok(files::key([include_str!("style.rs"), &version, &tidy]))
}

fn check_commit(toolchain: &Toolchain<'_>, git: &Git, commit: &str) -> Result<()> {
    let list =
        ["diff-tree", "-r", "-z", "--no-commit-id", "--name-only", "--diff-filter=d", commit];
    let touched = git.paths(&list)?;
    if touched.is_empty() {
        return Ok(());
    }
    let touched: Vec<_> = touched.iter().map(String::as_str).collect();
    let scratch = tempfile::tempdir()?;
    git.extract(commit, &touched, scratch.path())?;
    check_files(toolchain, scratch.path(), touched.iter().map(PathBuf::from))
}

/// `root` is laid out like rustc's tree, and holds only `files`.
fn check_files(
    toolchain: &Toolchain<'_>,
    root: &Path,
    files: impl Iterator<Item = PathBuf>,
) -> Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(root);
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        if !UNFORMATTED.iter().any(|folder| file.starts_with(folder)) {
            check_format(toolchain, &shell, &file)?;
        }
    }
    tidy(toolchain, "files", root)
}

fn tidy(toolchain: &Toolchain<'_>, rules: &str, root: &Path) -> Result<()> {
    let mut tidy = Command::new(tidy_program(toolchain));
    // It starts by asking git about the history of the current folder.
    tidy.current_dir(toolchain.project.rust()).arg(rules).arg(root).env("NO_COLOR", "1");
    let output = tidy.output().context("cannot start tidy")?;
    let said = [output.stdout, output.stderr].concat();
    let said = String::from_utf8_lossy(&said).replace(&format!("{}/", root.display()), "");
    let said: Vec<_> = said.lines().filter(|line| !line.contains("CI history")).collect();
    ensure!(output.status.success(), "tidy objects\n{}", said.join("\n"));
    Ok(())
}

fn rustfmt(toolchain: &Toolchain<'_>) -> PathBuf {
    let of_stage0 = toolchain.machine.stage0.program("rustfmt");
    if of_stage0.exists() { of_stage0 } else { "rustfmt".into() }
}

fn check_format(toolchain: &Toolchain<'_>, shell: &Shell, file: &Path) -> Result<()> {
    let rustfmt = rustfmt(toolchain);
    // From standard input, rustfmt does not go on into the file's modules.
    let check = cmd!(shell, "{rustfmt} --check --color never --edition 2024 --config {RUSTFMT}");
    let output = check.stdin(shell.read_binary_file(file)?).ignore_status().output()?;
    ensure!(
        output.status.success() && output.stdout.is_empty(),
        "rustfmt objects to {}\n{}",
        file.display(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim_end(),
    );
    Ok(())
}

fn tidy_package(toolchain: &Toolchain<'_>) -> PathBuf {
    toolchain.project.cache.join("tidy-runner")
}

fn tidy_program(toolchain: &Toolchain<'_>) -> PathBuf {
    tidy_package(toolchain).join("target/debug/passmode-tidy")
}

/// Stage 0's cargo in a package made of `tidy/main.rs` and the tree's tidy library.
pub fn tidy_cargo(toolchain: &Toolchain<'_>) -> Result<Command> {
    let package = tidy_package(toolchain);
    let manifest = r#"
        package = { name = "passmode-tidy", edition = "2024" }
        workspace = {}
        dependencies.tidy.path = "../rust/src/tools/tidy"
        profile.dev.debug = false
    "#;
    files::write(&package.join("Cargo.toml"), manifest)?;
    files::write(&package.join("src/main.rs"), include_str!("../../tidy/main.rs"))?;
    // The versions that rustc's own tidy is built with.
    if !package.join("Cargo.lock").exists() {
        files::install(&toolchain.project.rust().join("Cargo.lock"), &package.join("Cargo.lock"))?;
    }
    let mut cargo = toolchain.machine.stage0.cargo()?;
    cargo.current_dir(&package).env("CARGO_TARGET_DIR", package.join("target"));
    Ok(cargo)
}
