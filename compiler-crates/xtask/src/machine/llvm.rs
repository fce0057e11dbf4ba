//! The LLVM that the compiler and the backend link: Debian's, or one that the user chose.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::project::{Project, path_variable};
use crate::{process, progress};

const VARIABLE: &str = "PASSMODE_LLVM_CONFIG";

pub struct Llvm {
    pub version: String,
    pub bin: PathBuf,
    pub lib: PathBuf,
    config: PathBuf,
}

fn ask(config: &Path, question: &[&str]) -> Result<String> {
    let shell = Shell::new()?;
    process::text(cmd!(shell, "{config} {question...}"))
}

impl Llvm {
    /// An `llvm-config` that the user chose in place of Debian's.
    pub fn chosen() -> Option<PathBuf> {
        path_variable(VARIABLE)
    }

    pub fn advice(project: &Project) -> String {
        format!(
            "for an LLVM {} from elsewhere, set {VARIABLE} to its llvm-config",
            project.pin.llvm
        )
    }

    pub fn find(project: &Project) -> Result<Self> {
        let major = project.pin.llvm;
        let config = Self::chosen().unwrap_or_else(|| format!("llvm-config-{major}").into());
        let missing = || format!("LLVM {major} is missing: set {VARIABLE} to its llvm-config");
        let ask = |question| ask(&config, &[question]).with_context(missing);
        let version = ask("--version")?;
        ensure!(
            version.starts_with(&format!("{major}.")),
            "{} is LLVM {version}, and the toolchain needs LLVM {major}",
            config.display(),
        );
        Ok(Self { version, bin: ask("--bindir")?.into(), lib: ask("--libdir")?.into(), config })
    }

    /// The files of its shared library.
    pub fn libraries(&self) -> Result<Vec<PathBuf>> {
        let names = ask(&self.config, &["--link-shared", "--libnames"])?;
        Ok(names.split_whitespace().map(|name| self.lib.join(name)).collect())
    }

    /// Debian has it among the programs, Fedora among the libraries, and conda-forge apart.
    pub fn filecheck(&self) -> Option<PathBuf> {
        let folders = [self.bin.clone(), self.lib.join("llvm"), self.bin.join("../libexec/llvm")];
        folders.into_iter().map(|folder| folder.join("FileCheck")).find(|file| file.exists())
    }

    /// rustc's flags with which a program finds a chosen LLVM. Without them it would not start, or
    /// silently load the system's, which has the same name.
    pub fn run_path_flags(&self) -> Vec<String> {
        if Self::chosen().is_none() {
            return Vec::new();
        }
        super::run_path_flags(&self.lib.to_string_lossy()).into()
    }

    /// Refuses an LLVM that the compiler cannot be built with, and warns of what it lacks for later.
    pub fn require_parts(&self) -> Result<()> {
        let targets = ask(&self.config, &["--targets-built"])?;
        let has_target = |name| targets.split_whitespace().any(|target| target == name);
        let optional = [
            (has_target("NVPTX"), "the target NVPTX, for NVIDIA's GPUs and the simulator"),
            (has_target("AMDGPU"), "the target AMDGPU, for AMD's GPUs"),
            (self.bin.join("ld.lld").exists(), "ld.lld, for AMD's code objects"),
            (self.filecheck().is_some(), "FileCheck, for the tests"),
        ];
        for (_, part) in optional.iter().filter(|(is_there, _)| !is_there) {
            progress::announce(format!("warning: this LLVM lacks {part}"));
        }

        let mut missing = Vec::new();
        if !PathBuf::from(ask(&self.config, &["--includedir"])?).join("llvm/IR/Module.h").exists() {
            missing.push("its headers");
        }
        if !self.libraries().is_ok_and(|files| files.iter().all(|file| file.exists())) {
            missing.push("its shared library");
        }
        ensure!(
            missing.is_empty(),
            "the LLVM of {} lacks {}\nhelp: install its package for development, such as \
             conda-forge's llvmdev",
            self.config.display(),
            missing.join(" and "),
        );
        Ok(())
    }
}
