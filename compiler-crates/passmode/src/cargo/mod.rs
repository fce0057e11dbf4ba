//! `cargo passmode`: `abi` and `build` for a package and its dependencies.
//!
//! `cargo check` does the work, with this program as its wrapper around rustc. Dependencies become
//! metadata with full MIR. For a selected package, the wrapper also leaves what was asked for beside
//! that metadata, so Cargo's own rules decide when it is made again.

mod check;
mod forwarded;
mod request;
mod settings;
mod workspace;
pub mod wrapper;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;

use self::check::{Check, Checked};
use self::forwarded::Forwarded;
use self::request::{REPORT, Request, Task};
use self::workspace::{Selection, Workspace};
use crate::build::{self, Emit, Files, math};
use crate::rustc::{Invocation, Sysroot, Target};
use crate::{abi, output};

/// Tells a program that `cargo passmode run` starts where its kernels are.
const MODULES_VARIABLE: &str = "PASSMODE_MODULES";
const LAUNCHABLE: [&str; 2] = ["module", "manifest"];

#[derive(Subcommand)]
pub enum Command {
    /// Print how rustc passes the arguments of a package's functions
    Abi(AbiArgs),
    /// Compile the kernels of a package's library into target/passmode/TARGET/
    Build(BuildArgs),
    /// Compile them for the host and for nvptx64, then run the package's program
    Run(RunArgs),
}

#[derive(clap::Args)]
pub struct AbiArgs {
    /// A triple whose `core` is installed, or nvptx64, amdgcn or host
    #[arg(long, value_name = "TRIPLE", default_value = "host")]
    target: Target,
    #[command(flatten)]
    options: Forwarded<abi::Options>,
    /// Flags for rustc, for the selected packages only
    #[arg(last = true, value_name = "RUSTC_FLAGS")]
    rustc_flags: Vec<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
#[command(mut_arg("emit", |emit| emit.default_values(LAUNCHABLE)))]
pub struct BuildArgs {
    /// nvptx64, amdgcn or host
    #[arg(long, default_value = "nvptx64")]
    target: Target,
    /// The processor [default: sm_80, gfx942, or rustc's for the host]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    #[command(flatten)]
    options: Forwarded<build::Options>,
    /// Where to write instead, or `-`; with several kinds, each gets its own extension
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Flags for rustc, for the selected packages only
    #[arg(last = true, value_name = "RUSTC_FLAGS")]
    rustc_flags: Vec<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
#[command(mut_arg("emit", |emit| emit.default_values(LAUNCHABLE).hide(true)))]
pub struct RunArgs {
    /// The NVIDIA processor [default: sm_80]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
    #[command(flatten)]
    options: Forwarded<build::Options>,
    #[command(flatten)]
    program: Forwarded<Program>,
    /// Arguments for the program
    #[arg(last = true, value_name = "ARGS")]
    args: Vec<String>,
    #[command(flatten)]
    selection: Selection,
}

#[derive(clap::Args)]
struct Program {
    /// The binary to run
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// The example to run
    #[arg(long, value_name = "NAME")]
    example: Option<String>,
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Abi(args) => print_abi(args),
        Command::Build(args) => build(args),
        Command::Run(args) => run_program(args),
    }
}

fn print_abi(AbiArgs { target, mut options, rustc_flags, selection }: AbiArgs) -> Result<()> {
    // The wrapper cannot see our terminal.
    options.words.push(format!("--color={}", options.parsed.colour_for_stdout()));
    let request = Request { task: Task::Abi, options: options.words, rustc_flags, libdevice: None };
    let check = Check { target: &target, cpu: None, sysroot: Sysroot::of(&target), request };
    let checked = check.run(&Workspace::open(&selection)?)?;
    checked.iter().try_for_each(|library| output::print(&library.read(REPORT)?))
}

fn compile(
    workspace: &Workspace,
    target: &Target,
    cpu: Option<&str>,
    options: &Forwarded<build::Options>,
    rustc_flags: Vec<String>,
) -> Result<Vec<Checked>> {
    let libdevice = matches!(target, Target::Nvptx64).then(math::find_libdevice).flatten();
    let libdevice = libdevice.and_then(|path| fs::read(path).ok()).map(|it| math::sha256(&it));
    let request =
        Request { task: Task::Build, options: options.words.clone(), rustc_flags, libdevice };
    target.backend()?;
    Check { target, cpu, sysroot: Sysroot::Backend, request }.run(workspace)
}

fn build(args: BuildArgs) -> Result<()> {
    let BuildArgs { target, cpu, options, output, rustc_flags, selection } = args;
    let (workspace, kinds) = (Workspace::open(&selection)?, &options.parsed.emit);
    ensure!(
        output.is_none() || workspace.libraries.len() == 1,
        "`-o` takes the output of one package: choose it with `-p`"
    );
    let libraries = compile(&workspace, &target, cpu.as_deref(), &options, rustc_flags)?;
    let (Some(_), [library]) = (&output, &libraries[..]) else {
        return publish(&workspace, &libraries, &target, kinds);
    };
    let outputs = kinds.iter().map(|&kind| Ok((kind, library.read(kind.extension(&target))?)));
    let invocation = Invocation::new(library.source.clone(), target.clone(), Vec::new());
    Files::new(&invocation, kinds, output)?.write(outputs.collect::<Result<_>>()?)
}

/// Copies the outputs from among Cargo's files to where users and launchers look for them.
fn publish(
    workspace: &Workspace,
    libraries: &[Checked],
    target: &Target,
    kinds: &[Emit],
) -> Result<()> {
    let folder = workspace.modules.join(target.backend()?);
    for library in libraries {
        for extension in kinds.iter().map(|kind| kind.extension(target)) {
            let path = folder.join(&library.name).with_extension(extension);
            update(&path, &library.read(extension)?)
                .with_context(|| format!("cannot write {}", path.display()))?;
            if !workspace.selection.is_quiet() {
                crate::output::remark(format_args!("{:>12} {}", "Generated", path.display()));
            }
        }
    }
    Ok(())
}

/// Leaves an unchanged file its timestamp, and a running program the library that it has loaded.
fn update(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::read(path) {
        Ok(old) if old == bytes => return Ok(()),
        Ok(_) => fs::remove_file(path)?,
        Err(_) => fs::create_dir_all(path.parent().expect("it is in the target folder"))?,
    }
    fs::write(path, bytes)
}

fn run_program(RunArgs { cpu, options, program, args, selection }: RunArgs) -> Result<()> {
    let workspace = Workspace::open(&selection)?;
    for (target, cpu) in [(Target::Host, None), (Target::Nvptx64, cpu.as_deref())] {
        let libraries = compile(&workspace, &target, cpu, &options, Vec::new())?;
        publish(&workspace, &libraries, &target, &options.parsed.emit)?;
    }
    let mut cargo = selection.cargo_run();
    cargo.args(program.words).arg("--").args(args).env(MODULES_VARIABLE, &workspace.modules);
    Err(cargo.exec()).context("cannot start cargo")
}
