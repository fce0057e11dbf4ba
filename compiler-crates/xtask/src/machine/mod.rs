//! What the build needs from this machine.

pub mod cuda;
mod llvm;
pub mod packages;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

pub use self::llvm::Llvm;
use crate::process;
use crate::project::{Project, path_variable};

pub struct Machine {
    pub host: String,
    pub stage0: Stage0,
    pub llvm: Llvm,
}

impl Machine {
    /// Installs what is missing if it may, and finds stage 0 and LLVM.
    pub fn prepare(project: &Project) -> Result<Self> {
        let shell = Shell::new()?;
        let installed = Stage0::installed(&shell, project)?;
        let mut needs = packages::for_building(project);
        // Bootstrap downloads stage 0 with it.
        if installed.is_none() {
            needs.push(packages::CURL);
        }
        packages::require(project, &needs)?;
        let rustc = installed.as_ref().map_or("rustc".into(), |stage0| stage0.program("rustc"));
        let host = process::text(cmd!(shell, "{rustc} --print host-tuple"))?;
        let stage0 = installed.unwrap_or_else(|| Stage0 {
            prefix: project.build().join(&host).join("stage0"),
            installed_version: None,
            has_older_cargo: false,
        });
        Ok(Self { host, stage0, llvm: Llvm::find(project)? })
    }
}

/// The compiler that compiles rustc, and therefore also whatever links rustc's crates.
pub struct Stage0 {
    pub prefix: PathBuf,
    /// `None` if the machine has no compiler that fits, so that bootstrap downloads one.
    pub installed_version: Option<String>,
    /// Bootstrap refuses that unless it is told not to look.
    pub has_older_cargo: bool,
}

impl Stage0 {
    pub fn program(&self, name: &str) -> PathBuf {
        self.prefix.join("bin").join(name)
    }

    /// Its cargo. Through `PATH`, that also finds its rustc, clippy and rustfmt.
    pub fn cargo(&self) -> Result<Command> {
        let path = env::var_os("PATH").unwrap_or_default();
        let path =
            env::join_paths(iter::once(self.prefix.join("bin")).chain(env::split_paths(&path)))?;
        let mut cargo = Command::new(self.program("cargo"));
        cargo.env("PATH", path).env("RUSTC", self.program("rustc")).env("RUSTC_BOOTSTRAP", "1");
        Ok(cargo)
    }

    fn at(shell: &Shell, project: &Project, prefix: &Path) -> Result<Self> {
        let rustc = prefix.join("bin/rustc");
        let version = process::text(cmd!(shell, "{rustc} --version"))?;
        let wanted = &project.pin.stage0;
        ensure!(version.starts_with(&format!("rustc {wanted}.")), "it is {version}, not {wanted}");
        ensure!(prefix.join("bin/cargo").exists(), "it has no bin/cargo");
        Ok(Self {
            prefix: prefix.to_owned(),
            installed_version: Some(version),
            has_older_cargo: false,
        })
    }

    fn installed(shell: &Shell, project: &Project) -> Result<Option<Self>> {
        if let Some(prefix) = path_variable("PASSMODE_STAGE0") {
            let unfit = || format!("PASSMODE_STAGE0 ({}) cannot be stage 0", prefix.display());
            return Self::at(shell, project, &prefix).with_context(unfit).map(Some);
        }
        let toolchains = process::text(cmd!(shell, "rustup toolchain list")).unwrap_or_default();
        let mut names: Vec<_> =
            toolchains.lines().filter_map(|line| line.split(' ').next()).collect();
        // Numbered releases come first: a channel moves on, and then everything is rebuilt.
        names.sort_unstable();
        Ok(names.into_iter().find_map(|name| {
            let rustc = process::text(cmd!(shell, "rustup which --toolchain {name} rustc")).ok()?;
            Self::at(shell, project, Path::new(&rustc).ancestors().nth(2)?).ok()
        }))
    }
}

/// rustc's flags that have a program look for its shared libraries in `folder`.
pub fn run_path_flags(folder: &str) -> [String; 4] {
    // `-Xlinker`, since `-Wl,` would split a path at a comma.
    ["-Xlinker", "-rpath", "-Xlinker", folder].map(|arg| format!("-Clink-arg={arg}"))
}
