//! Finding and running the programs that finish an object.

use std::path::PathBuf;
use std::process::{Command, Output};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const LLVM: u32 = 22;

fn how_to_get_lld() -> String {
    format!(
        "help: install LLVM {LLVM}'s linker (on Debian: apt-get install lld-{LLVM}), or set \
         PASSMODE_LLVM_BIN to its folder"
    )
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    env::split_paths(&path).map(|folder| folder.join(name)).find(|program| program.is_file())
}

pub fn lld() -> Result<Command> {
    let program = match env::var_os("PASSMODE_LLVM_BIN") {
        Some(folder) => Some(PathBuf::from(folder).join("ld.lld")).filter(|it| it.is_file()),
        None => on_path(&format!("ld.lld-{LLVM}")).or_else(|| on_path("ld.lld")),
    };
    let program =
        program.with_context(|| format!("LLVM's `ld.lld` is missing\n{}", how_to_get_lld()))?;
    // Asking takes as long as compiling a small kernel, so Debian's own folder is taken on trust.
    if !program.canonicalize()?.starts_with(format!("/usr/lib/llvm-{LLVM}")) {
        let answer = run(Command::new(&program).arg("--version"))?;
        let is_ours = |word: &str| word.starts_with(&format!("{LLVM}."));
        ensure!(
            String::from_utf8_lossy(&answer).split_whitespace().any(is_ours),
            "{} is not from LLVM {LLVM}\n{}",
            program.display(),
            how_to_get_lld()
        );
    }
    // It runs in another folder.
    Ok(Command::new(std::path::absolute(program)?))
}

pub fn ptxas() -> Result<Command> {
    let in_toolkit = env::var_os("PASSMODE_CUDA").map(|it| PathBuf::from(it).join("bin/ptxas"));
    in_toolkit.or_else(|| on_path("ptxas")).map(Command::new).context(
        "a cubin needs NVIDIA's `ptxas`\n\
         help: put it on PATH or set PASSMODE_CUDA to the toolkit's folder; `--emit asm` gives PTX",
    )
}

/// Gives the program's standard output.
fn run(command: &mut Command) -> Result<Vec<u8>> {
    let name = PathBuf::from(command.get_program());
    let Output { status, stdout, stderr } =
        command.output().with_context(|| format!("cannot start {}", name.display()))?;
    let complaint = String::from_utf8_lossy(&stderr);
    ensure!(status.success(), "{} failed ({status}):\n{complaint}", name.display());
    Ok(stdout)
}

/// Runs a program that needs files. Their names are fixed, since it may record them.
pub fn convert(mut command: Command, input: &[u8], name: &str, flags: &[&str]) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(name), input)?;
    run(command.current_dir(&folder).arg(name).args(flags).args(["-o", "output"]))?;
    Ok(fs::read(folder.path().join("output"))?)
}
