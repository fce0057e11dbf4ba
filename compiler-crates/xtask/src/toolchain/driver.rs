//! Compiling drivers: programs, such as the backend, that link the patched compiler's crates.
//!
//! Stage 0 compiled stage 1's crates, so only stage 0 can compile against them.

use std::ffi::OsString;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message};

use super::bootstrap::Bootstrap;
use crate::files::{self, Entry};
use crate::machine::{Machine, cuda, run_path_flags};
use crate::project::{Pin, Project};
use crate::series;

pub fn assemble_sysroot(bootstrap: Bootstrap<'_>) -> Result<()> {
    let Bootstrap { project, machine } = bootstrap;
    let host = Path::new("lib/rustlib").join(&machine.host);
    // Links, because these never change. The folder `bin` has the linker.
    let mut wanted = files::list(&machine.stage0.prefix.join(&host))?;
    let unpatched = unpatched_crates(&machine.stage0.prefix, &machine.host);
    wanted.retain(|name, _| !unpatched.contains(&host.join(name)));
    for (name, entry) in &mut wanted {
        *entry = Entry::Link(machine.stage0.prefix.join(&host).join(name));
    }
    let mut crates = bootstrap.compiler_crates(1)?;
    // `passmode` links the compiler's code statically, which other drivers get from the library.
    let metadata = crates.iter().filter(|file| file.extension().is_some_and(|it| it == "rmeta"));
    let archives: Vec<_> = metadata.map(|file| file.with_extension("rlib")).collect();
    crates.extend(archives);
    for file in crates {
        let name = file.file_name().context("bootstrap listed a folder")?;
        // cargo puts this folder on the library path of tests, and librustc_driver takes its own
        // real place for the sysroot: a second copy would find stage 0's standard library.
        let installed = project.prefix().join("lib").join(name);
        let entry =
            if installed.exists() { Entry::Link(installed) } else { Entry::File(file.clone()) };
        wanted.insert(Path::new("lib").join(name), entry);
    }
    files::mirror(&wanted, &project.driver_sysroot().join(host))
}

/// The files of stage 0's own `rustc-dev` component, which would be rivals to the patched crates.
fn unpatched_crates(stage0: &Path, host: &str) -> Vec<PathBuf> {
    let manifest = stage0.join(format!("lib/rustlib/manifest-rustc-dev-{host}"));
    let manifest = files::read_text(&manifest).unwrap_or_default();
    manifest.lines().filter_map(|line| line.strip_prefix("file:")).map(PathBuf::from).collect()
}

fn flags(project: &Project, machine: &Machine) -> String {
    let search = [
        format!("--sysroot={}", project.driver_sysroot().display()),
        format!("-Lnative={}", machine.llvm.lib.display()),
    ];
    // The first serves installed programs, wherever the prefix moves; the second, tests.
    let installed = run_path_flags("$ORIGIN/../lib");
    let anywhere = run_path_flags(&project.prefix().join("lib").to_string_lossy());
    [&search[..], &installed, &anywhere, &machine.llvm.run_path_flags()].concat().join("\x1f")
}

/// What `passmode --version` says of the compiler.
fn description(project: &Project) -> Result<String> {
    let (Pin { version, commit, .. }, patches) = (&project.pin, series::read(project)?);
    let (count, key) = (patches.len(), series::key(&patches));
    Ok(format!("rustc {version} {commit:.9} with series {key:.9} of {count} patches"))
}

/// Stage 0's cargo, set up for drivers, with the variables that the suites read.
pub fn cargo(project: &Project, machine: &Machine) -> Result<Command> {
    let Machine { host, stage0, llvm } = machine;
    let flags = flags(project, machine);
    let for_building: [(&str, OsString); 7] = [
        ("RUSTDOC", stage0.program("rustdoc").into()),
        ("CARGO_ENCODED_RUSTFLAGS", flags.clone().into()),
        ("CARGO_ENCODED_RUSTDOCFLAGS", flags.clone().into()),
        ("CARGO_TARGET_DIR", project.checkout.join("target/driver").into()),
        // Rebuilds our crates when the compiler's change.
        ("CARGO_UNSTABLE_BINARY_DEP_DEPINFO", "true".into()),
        ("PASSMODE_TOOLCHAIN", description(project)?.into()),
        ("PASSMODE_LLVM_MAJOR", project.pin.llvm.to_string().into()),
    ];
    // A test that calls cargo itself must not inherit those.
    let runner = format!("CARGO_TARGET_{}_RUNNER", host.to_uppercase().replace(['-', '.'], "_"));
    let names = for_building.iter().map(|(name, _)| *name).chain(["RUSTC", &runner]);
    let forget: String = names.map(|name| format!(" -u {name}")).collect();

    let mut cargo = stage0.cargo()?;
    cargo
        .envs(for_building)
        .env(&runner, format!("env{forget}"))
        .envs(cuda::find(project).map(|folder| ("PASSMODE_CUDA", folder)))
        .envs(llvm.filecheck().map(|program| ("PASSMODE_FILECHECK", program)))
        .env("PASSMODE_PREFIX", project.prefix())
        .env("PASSMODE_RUST_SRC", project.rust())
        .env("PASSMODE_LLVM_BIN", &llvm.bin)
        .env("PASSMODE_DRIVER_RUSTC", stage0.program("rustc"))
        .env("PASSMODE_DRIVER_FLAGS", flags);
    Ok(cargo)
}

/// Builds the package `passmode` and puts its programs into the prefix.
pub fn install_backend(project: &Project, machine: &Machine) -> Result<()> {
    let mut cargo = cargo(project, machine)?;
    cargo.current_dir(&project.checkout).stdin(Stdio::null()).stdout(Stdio::piped());
    cargo.args([
        "build",
        "--package=passmode",
        "--bins",
        "--message-format=json-render-diagnostics",
    ]);
    let mut cargo = cargo.spawn().context("cannot start stage 0's cargo")?;
    let mut programs = Vec::new();
    for message in Message::parse_stream(BufReader::new(cargo.stdout.take().expect("piped"))) {
        if let Message::CompilerArtifact(Artifact { executable: Some(path), target, .. }) = message?
        {
            programs.push((path, target.name));
        }
    }
    ensure!(cargo.wait()?.success(), "the backend does not build");
    let bin = project.prefix().join("bin");
    programs.iter().try_for_each(|(path, name)| files::install(path.as_std_path(), &bin.join(name)))
}
