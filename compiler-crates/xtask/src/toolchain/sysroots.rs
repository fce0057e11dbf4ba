//! The backend's sysroots, as `sysroot.toml` lists them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;
use xshell::{Cmd, Shell, cmd};

use crate::files::{self, Entry, Listing};
use crate::lock::Lock;
use crate::machine::Machine;
use crate::project::{Project, Stamp};
use crate::{process, progress};

/// Where they are in the prefix.
pub const INSTALLED: &str = "lib/passmode/sysroot";
/// The folder among them for the crates that go with the toolchain's own `std`.
const WITH_STD: &str = "with-std";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Plan {
    flags: Vec<String>,
    #[serde(rename = "target")]
    targets: Vec<Target>,
    #[serde(rename = "crate")]
    crates: Vec<Crate>,
    #[serde(default)]
    with_std: Vec<Crate>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Target {
    triple: String,
    #[serde(default)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Crate {
    name: String,
    root: Root,
    #[serde(default)]
    proc_macro: bool,
    /// Whether it needs machine code, which a macro that uses it does.
    #[serde(default)]
    rlib: bool,
    #[serde(default)]
    flags: Vec<String>,
}

impl Crate {
    /// The name of the output, and the arguments that ask for its kind.
    fn output(&self) -> (String, [&'static str; 2]) {
        match self.proc_macro {
            true => (format!("lib{}.so", self.name), ["--crate-type=proc-macro", "--emit=link"]),
            false if self.rlib => {
                (format!("lib{}.rlib", self.name), ["--crate-type=lib", "--emit=link"])
            }
            false => (format!("lib{}.rmeta", self.name), ["--crate-type=lib", "--emit=metadata"]),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Root {
    Rustc(PathBuf),
    Checkout(PathBuf),
}

impl Root {
    /// A key for the sources. Those in the rustc tree are part of the compiler's own.
    fn key(&self, project: &Project) -> Result<String> {
        let root = match self {
            Root::Rustc(root) => return Ok(root.display().to_string()),
            Root::Checkout(root) => project.checkout.join(root),
        };
        let folder = root.parent().context("a crate's root is a file")?;
        let mut parts = Vec::new();
        for name in files::list(folder)?.keys() {
            parts.extend([name.display().to_string().into(), files::read(&folder.join(name))?]);
        }
        Ok(files::key(parts))
    }

    /// The arguments that name the sources. Paths are remapped, since a panic's location ends up in
    /// the output, which must not depend on where the toolchain was built.
    fn arguments(&self, project: &Project) -> [String; 3] {
        let (folder, root, alias, lints) = match self {
            Root::Rustc(root) => {
                (project.rust(), root, format!("/rustc/{}", project.pin.commit), "allow")
            }
            Root::Checkout(root) => (project.checkout.clone(), root, "/passmode".into(), "forbid"),
        };
        [
            folder.join(root).display().to_string(),
            format!("--remap-path-prefix={}={alias}", folder.display()),
            format!("--cap-lints={lints}"),
        ]
    }
}

/// The sysroots that belong to one state of the compiler. Each state has its own folder, so that
/// those for a new compiler can be built while the last one is in use.
pub struct Sysroots<'a> {
    project: &'a Project,
    host: &'a str,
    folder: PathBuf,
}

impl<'a> Sysroots<'a> {
    pub fn new(project: &'a Project, machine: &'a Machine, libraries: &str) -> Self {
        Self {
            project,
            host: &machine.host,
            folder: project.cache.join("sysroots").join(libraries),
        }
    }

    /// Compiles rustc's own crates, for which `toolchain` needs no `std` yet.
    pub fn build_core(&self, toolchain: &Path) -> Result<()> {
        let mut plan = Plan { with_std: Vec::new(), ..self.plan()? };
        plan.crates.retain(|krate| matches!(krate.root, Root::Rustc(_)));
        self.build_locked(&Lock::folder(&self.folder)?, &plan, toolchain).map(drop)
    }

    /// Compiles what is out of date with the rustc of `toolchain`.
    pub fn build(&self, toolchain: &Path) -> Result<()> {
        self.build_locked(&Lock::folder(&self.folder)?, &self.plan()?, toolchain).map(drop)
    }

    /// Compiles what is out of date with the prefix's rustc, and puts the result beside it.
    pub fn install(&self) -> Result<()> {
        let (lock, prefix) = (Lock::folder(&self.folder)?, self.project.prefix());
        let built = self.build_locked(&lock, &self.plan()?, &prefix)?;
        files::mirror(&built, &prefix.join(INSTALLED))
    }

    pub fn remove_others(&self) -> Result<()> {
        for entry in fs::read_dir(self.project.cache.join("sysroots"))? {
            let folder = entry?.path();
            if folder != self.folder {
                files::remove(&folder)?;
            }
        }
        Ok(())
    }

    fn plan(&self) -> Result<Plan> {
        files::read_toml(&self.project.checkout.join("compiler-crates/xtask/sysroot.toml"))
    }

    fn build_locked(&self, _lock: &Lock, plan: &Plan, toolchain: &Path) -> Result<Listing> {
        let Self { project, folder, host } = self;
        let (shell, rustc) = (Shell::new()?, toolchain.join("bin/rustc"));
        let libraries = |triple: &str| Path::new("lib/rustlib").join(triple).join("lib");
        let (mut built, with_std) = (Vec::new(), folder.join(WITH_STD));
        // Each key takes in the one before, since a crate can depend on any earlier one.
        let next_key = |before: &[&str], krate: &Crate, flags: &[String]| {
            let own = [krate.name.clone(), krate.root.key(project)?];
            let own = own.iter().chain(flags).map(String::as_str);
            anyhow::Ok(files::key(before.iter().copied().chain(own)))
        };

        let mut std_key = String::new();
        for krate @ Crate { name, flags, .. } in &plan.with_std {
            std_key = next_key(&[&std_key], krate, flags)?;
            let rustc = cmd!(shell, "{rustc} --crate-name {name} {flags...} -L {with_std}");
            let file = self.compile(rustc, krate, WITH_STD, WITH_STD.as_ref(), &std_key)?;
            if krate.proc_macro {
                // Whatever the target, rustc looks for macros among the host's libraries.
                let copy = libraries(host).join(krate.output().0);
                files::install(&folder.join(&file), &folder.join(&copy))?;
                built.push(copy);
            }
            built.push(file);
        }
        for target in &plan.targets {
            let triple = if target.triple == "host" { *host } else { &target.triple };
            let mut key = String::new();
            for krate @ Crate { name, root, flags, .. } in &plan.crates {
                let flags = [&plan.flags[..], &target.flags, flags].concat();
                key = match root {
                    Root::Rustc(_) => next_key(&[&key], krate, &flags)?,
                    Root::Checkout(_) => next_key(&[&key, &std_key], krate, &flags)?,
                };
                let rustc = cmd!(
                    shell,
                    "{rustc} --crate-name {name} --target {triple} {flags...} --sysroot {folder}"
                );
                built.push(self.compile(rustc, krate, triple, &libraries(triple), &key)?);
            }
        }
        Ok(built.into_iter().map(|file| (file.clone(), Entry::File(folder.join(file)))).collect())
    }

    /// Runs `rustc` unless the output in `place` was made for `key`, and gives the output's path.
    fn compile(
        &self,
        rustc: Cmd<'_>,
        krate: &Crate,
        group: &str,
        place: &Path,
        key: &str,
    ) -> Result<PathBuf> {
        let (name, (file, kind)) = (&krate.name, krate.output());
        let output = self.folder.join(place).join(&file);
        let stamp = Stamp::at(&self.folder.join(format!("{group}-{name}")));
        if !(stamp.is(key) && output.exists()) {
            progress::announce(format!("building {name} ({group})"));
            stamp.invalidate()?;
            files::create_dir(&self.folder.join(place))?;
            let rustc = rustc.args(krate.root.arguments(self.project)).args(kind);
            process::show(rustc.arg("-o").arg(output))
                .with_context(|| format!("cannot build {name} ({group})"))?;
            stamp.set(key)?;
        }
        Ok(place.join(file))
    }
}
