//! `./x`: fetches, patches, builds and tests the toolchain. docs/toolchain.md is its manual.

mod bench;
mod check;
mod disk;
mod files;
mod git;
mod install;
mod lint;
mod lock;
mod machine;
mod next;
mod process;
mod progress;
mod project;
mod series;
mod source;
mod suites;
mod toolchain;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};

use crate::lock::Lock;
use crate::machine::packages;
use crate::project::Project;
use crate::toolchain::{Options, Toolchain, driver};

/// Builds and tests passmode and its patched rustc
#[derive(Parser)]
#[command(name = "./x", bin_name = "./x")]
enum Task {
    /// Build the toolchain and the backend
    Build(Options),
    /// Build if needed, then run `passmode ARGS`
    #[command(disable_help_flag = true)]
    Run {
        #[command(flatten)]
        options: Options,
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run every suite, or the named ones
    Test(suites::Options),
    /// Run the benchmarks
    Bench(bench::Options),
    /// Pack the toolchain into an archive that works wherever it is unpacked, and print its path
    Dist {
        /// The folder for the archive [default: target/dist]
        #[arg(long, value_name = "DIR")]
        out_dir: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Install passmode, so that it needs neither this checkout nor the cache
    Install {
        /// The commands go to DIR/bin, and all else to DIR/lib/passmode
        #[arg(long, value_name = "DIR")]
        prefix: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Hold all our code to rustfmt and clippy
    Lint(Options),
    /// Print the prefix whose bin/ holds rustc and passmode, without building
    Path,
    /// Run rustc's own x.py in the patched tree
    #[command(disable_help_flag = true)]
    Py {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Run cargo for the crates that link the compiler, against the last toolchain
    #[command(disable_help_flag = true)]
    Cargo {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Work on the series
    #[command(subcommand)]
    Patch(PatchTask),
}

#[derive(Subcommand)]
enum PatchTask {
    /// Apply the series to the cache's rustc tree, or to a checkout of your own
    Apply {
        /// Your git checkout of rust-lang/rust, or a tarball to make the cache's tree from
        #[arg(long, value_name = "PATH")]
        source: Option<PathBuf>,
        /// The branch to create in your checkout, at its HEAD
        #[arg(long, default_value = "passmode", requires = "source")]
        branch: String,
        /// Only these patches, by number or file name
        #[arg(requires = "source")]
        patches: Vec<String>,
    },
    /// Write the commits of the cache's rustc tree to patches/
    Export,
    /// Print the tests that a patch adds; those of a bug fix fail on a compiler without it
    Repro {
        /// The patch, by number or file name
        patch: String,
    },
    /// Apply the series to the newer rustc of patches/next, build that, and test rustc_public
    Next(next::Options),
    /// Check that the series applies, exports unchanged, and keeps rustc's style
    Check {
        /// Also build and test every prefix of the series
        #[arg(long)]
        each: bool,
        #[command(flatten)]
        options: Options,
    },
}

fn verdict(passed: bool) -> ExitCode {
    if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Becomes `command`, so that its signals and its exit status are the caller's.
fn exec(command: &mut Command) -> Result<ExitCode> {
    Err(command.exec()).with_context(|| format!("cannot start {}", command.get_program().display()))
}

fn patch(project: &Project, task: PatchTask) -> Result<()> {
    packages::require(project, &packages::for_unpacking())?;
    match task {
        PatchTask::Apply { source: Some(checkout), branch, patches } if checkout.is_dir() => {
            let patches = series::checkout::subset(series::read(project)?, &patches)?;
            series::checkout::apply(&project.pin, &checkout, &branch, &patches)
        }
        PatchTask::Apply { source, patches, .. } => {
            if let Some(source) = &source {
                ensure!(source.exists(), "{} does not exist", source.display());
            }
            ensure!(patches.is_empty(), "only a git checkout can take a part of the series");
            let lock = Lock::cache(project)?;
            let git = source::ensure(project, &lock, source.as_deref())?;
            series::tree::follow(project, &lock, &git, &series::read(project)?)
        }
        PatchTask::Export => {
            let lock = Lock::cache(project)?;
            let git = source::open(project)?.context("there is no tree: run `./x patch apply`")?;
            series::tree::export(project, &lock, &git)
        }
        PatchTask::Repro { patch } => {
            let patches = series::checkout::subset(series::read(project)?, &[patch])?;
            print!("{}", series::repro::programs(&patches[0])?);
            Ok(())
        }
        PatchTask::Next(options) => next::run(project, options),
        PatchTask::Check { each, options } => check::run(project, options, each),
    }
}

fn perform(project: &Project, task: Task) -> Result<ExitCode> {
    match task {
        Task::Build(options) => Toolchain::new(project, options)?.build()?,
        Task::Run { options, args } => {
            Toolchain::new(project, options)?.build()?;
            return exec(Command::new(project.prefix().join("bin/passmode")).args(args));
        }
        Task::Test(options) => return Ok(verdict(suites::run(project, options)?)),
        Task::Bench(options) => return Ok(verdict(bench::run(project, options)?)),
        Task::Dist { out_dir, options } => {
            println!("{}", install::dist(project, options, out_dir)?.display());
        }
        Task::Install { prefix, options } => install::install(project, options, &prefix)?,
        Task::Lint(options) => lint::run(project, options)?,
        Task::Path => println!("{}", project.prefix().display()),
        Task::Py { args } => {
            let toolchain = Toolchain::new(project, Options::default())?;
            let lock = Lock::cache(project)?;
            toolchain.patched_tree(&lock)?;
            let status = toolchain.bootstrap().command(&lock)?.args(args).status()?;
            return Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)));
        }
        Task::Cargo { args } => {
            let toolchain =
                Toolchain::new(project, Options { keep_toolchain: true, ..Options::default() })?;
            toolchain.build_compiler()?;
            return exec(driver::cargo(project, &toolchain.machine)?.args(args));
        }
        Task::Patch(task) => patch(project, task)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    let task = Task::parse();
    Project::locate()
        .and_then(|project| perform(&project, task).map_err(|error| disk::explain(&project, error)))
        .unwrap_or_else(|error| {
            progress::report(&error);
            ExitCode::FAILURE
        })
}
