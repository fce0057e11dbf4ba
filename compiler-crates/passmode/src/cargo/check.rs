//! One run of `cargo check`, with this program as the wrapper.

use std::io::BufReader;
use std::path::PathBuf;
use std::process::Stdio;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message};

use super::request::{self, FLAGS_VARIABLE, Request, TargetFlags, Task};
use super::settings;
use super::workspace::{Workspace, is_library};
use crate::rustc::{self, BACKEND_FLAGS, Reported, Sysroot, Target};

pub struct Check<'a> {
    pub target: &'a Target,
    pub cpu: Option<&'a str>,
    pub sysroot: Sysroot,
    pub request: Request,
}

/// A selected library, for which the request has been met.
pub struct Checked {
    pub name: String,
    pub source: PathBuf,
    metadata: PathBuf,
}

impl Checked {
    pub fn read(&self, extension: &str) -> Result<Vec<u8>> {
        let path = request::output(&self.metadata, extension);
        fs::read(&path)
            .with_context(|| format!("cannot read {}: run `cargo clean`", path.display()))
    }
}

impl Check<'_> {
    fn flags(&self) -> Result<TargetFlags> {
        let cpu = |name: Option<&str>| Vec::from_iter(name.map(|it| format!("-Ctarget-cpu={it}")));
        let mut after = cpu(self.cpu);
        after.push("-Zalways-encode-mir".into());
        if self.sysroot == Sysroot::Backend {
            after.extend(BACKEND_FLAGS.map(String::from));
            after.push(format!("--sysroot={}", rustc::backend_sysroot(self.target)?));
        }
        Ok(TargetFlags { before: cpu(self.target.default_cpu()), after })
    }

    /// Cargo remembers a target's `cfg` values, so flags that change them need their own folder.
    /// The rest share one, and with it their build scripts and macros.
    fn folder(&self) -> String {
        match (self.sysroot, self.cpu.filter(|_| self.cpu != self.target.default_cpu())) {
            (Sysroot::Ordinary, _) => "with-std".into(),
            (Sysroot::Backend, None) => "default".into(),
            (Sysroot::Backend, Some(cpu)) => format!("cpu-{}", cpu.replace('/', "_")),
        }
    }

    /// The request as JSON, with the package's settings where the command's options override them.
    fn request_for(&self, package: &cargo_metadata::Package) -> Result<String> {
        let mut request = self.request.clone();
        if let Task::Build = request.task {
            request.options.splice(..0, settings::options(package)?);
        }
        Ok(serde_json::to_string(&request)?)
    }

    pub fn run(&self, workspace: &Workspace) -> Result<Vec<Checked>> {
        let triple = self.target.triple();
        let folder = workspace.modules.join("cargo").join(self.folder());
        let mut cargo = workspace.cargo_check();
        cargo
            .args(["--message-format=json-render-diagnostics", "--target", triple])
            .arg("--target-dir")
            .arg(folder)
            .env("RUSTC", rustc::prefix().join("bin/rustc"))
            .env("RUSTC_WRAPPER", env::current_exe()?)
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env(FLAGS_VARIABLE, serde_json::to_string(&self.flags()?)?);
        for package in &workspace.libraries {
            cargo.env(request::variable(&package.name), self.request_for(package)?);
        }
        let mut cargo = cargo.stdout(Stdio::piped()).spawn().context("cannot start cargo")?;

        let mut artifacts = Vec::new();
        for message in Message::parse_stream(BufReader::new(cargo.stdout.take().expect("piped"))) {
            if let Message::CompilerArtifact(artifact) = message? {
                artifacts.push(artifact);
            }
        }
        ensure!(cargo.wait()?.success(), Reported);
        let of_package = |package: &cargo_metadata::Package| {
            let own = artifacts.iter().filter(|artifact| artifact.package_id == package.id);
            let checked = own.filter(|it| is_library(&it.target)).find_map(checked);
            checked.with_context(|| format!("Cargo did not check {}", package.name))
        };
        workspace.libraries.iter().map(of_package).collect()
    }
}

/// A library that a build script uses is also built for that, and then has more files.
fn checked(Artifact { target, filenames, .. }: &Artifact) -> Option<Checked> {
    let [metadata] = &filenames[..] else { return None };
    (metadata.extension() == Some("rmeta")).then(|| Checked {
        name: target.name.clone(),
        source: target.src_path.clone().into(),
        metadata: metadata.into(),
    })
}
