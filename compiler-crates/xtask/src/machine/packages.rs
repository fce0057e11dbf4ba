//! The programs and libraries that come from the system's packages.

use std::env;

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use super::Llvm;
use crate::lock::Lock;
use crate::project::Project;
use crate::{process, progress};

pub enum Need {
    /// A program on `PATH`, and the Debian package that has it.
    Program(&'static str, &'static str),
    /// A Debian package. Other systems are trusted to have what it holds.
    Package(String),
}

pub const GIT: Need = Need::Program("git", "git");
pub const CURL: Need = Need::Program("curl", "curl");

pub fn for_unpacking() -> Vec<Need> {
    vec![GIT, Need::Program("tar", "tar"), Need::Program("xz", "xz-utils")]
}

pub fn for_building(project: &Project) -> Vec<Need> {
    let mut needs = for_unpacking();
    needs.extend([
        Need::Program("python3", "python3"),
        Need::Program("cc", "gcc"),
        Need::Program("c++", "g++"),
        Need::Program("ar", "binutils"),
        Need::Program("strip", "binutils"),
    ]);
    if Llvm::chosen().is_none() {
        let packages = "llvm-N llvm-N-dev llvm-N-tools libpolly-N-dev lld-N libzstd-dev zlib1g-dev";
        let packages = packages.replace('N', &project.pin.llvm.to_string());
        needs.extend(packages.split(' ').map(|package| Need::Package(package.into())));
    }
    needs
}

pub fn on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

impl Need {
    fn package(&self) -> &str {
        match self {
            Need::Program(_, package) => package,
            Need::Package(package) => package,
        }
    }

    fn name(&self) -> &str {
        match self {
            Need::Program(program, _) => program,
            Need::Package(package) => package,
        }
    }
}

fn missing<'a>(shell: &Shell, needs: &'a [Need]) -> Vec<&'a Need> {
    let (format, packages) = ("${Package} ${db:Status-Status}\n", needs.iter().map(Need::package));
    let query = cmd!(shell, "dpkg-query --show --showformat {format} {packages...}");
    let states = query.ignore_status().ignore_stderr().read().ok();
    let is_missing = |need: &&Need| match need {
        Need::Program(program, _) => !on_path(program),
        Need::Package(package) => states.as_ref().is_some_and(|states| {
            !states.lines().any(|line| line.strip_suffix(" installed") == Some(package))
        }),
    };
    needs.iter().filter(is_missing).collect()
}

/// Installs what is missing as root on Debian, and otherwise says how to.
pub fn require(project: &Project, needs: &[Need]) -> Result<()> {
    let shell = Shell::new()?;
    let absent = missing(&shell, needs);
    if absent.is_empty() {
        return Ok(());
    }
    let names = absent.iter().map(|need| need.name()).collect::<Vec<_>>().join(", ");
    let mut packages: Vec<_> = absent.iter().map(|need| need.package()).collect();
    packages.dedup();
    if !(rustix::process::geteuid().is_root() && on_path("apt-get")) {
        let mut help = format!("help: on Debian, run: sudo apt-get install {}", packages.join(" "));
        if packages.iter().any(|package| package.starts_with("llvm-")) {
            help += &format!("\nhelp: {}", Llvm::advice(project));
        }
        bail!("missing: {names}\n{help}");
    }
    // A second apt-get would fail instead of waiting.
    let _turn = Lock::folder(&project.cache.join("apt"))?;
    progress::announce(format!("installing {}", packages.join(" ")));
    shell.set_var("DEBIAN_FRONTEND", "noninteractive");
    // One dead source fails the update; only the installation tells whether that matters.
    let _ = process::show(cmd!(shell, "apt-get update -q"));
    process::show(cmd!(shell, "apt-get install -q --yes --no-install-recommends {packages...}"))
        .with_context(|| format!("missing, and not installable: {names}"))
}
