//! Starts the patched rustc on one file, and runs our code inside it.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use passmode_protocol::names::DEVICE_CRATE;
use rustc_codegen_llvm::LlvmCodegenBackend;
use rustc_middle::ty::tls;
use rustc_public::CompilerError;
use rustc_session::config::{self, OutFileName, PrintKind, PrintRequest, host_tuple};

const NVPTX64: &str = "nvptx64-nvidia-cuda";
const AMDGCN: &str = "amdgcn-amd-amdhsa";
/// For every crate that is compiled against [`Sysroot::Backend`].
pub const BACKEND_FLAGS: [&str; 2] = ["-Cpanic=abort", "--cfg=passmode"];

/// What `--target` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Nvptx64,
    Amdgcn,
    Host,
    /// Any other triple, or the path of a target specification.
    Other(String),
}

impl From<&str> for Target {
    fn from(name: &str) -> Target {
        match name {
            "nvptx64" | NVPTX64 => Target::Nvptx64,
            "amdgcn" | AMDGCN => Target::Amdgcn,
            _ if name == "host" || name == host_tuple() => Target::Host,
            _ => Target::Other(name.into()),
        }
    }
}

impl Target {
    pub fn triple(&self) -> &str {
        match self {
            Target::Nvptx64 => NVPTX64,
            Target::Amdgcn => AMDGCN,
            Target::Host => host_tuple(),
            Target::Other(triple) => triple,
        }
    }

    /// The short name of a target that `build` can compile for.
    pub fn backend(&self) -> Result<&'static str> {
        match self {
            Target::Nvptx64 => Ok("nvptx64"),
            Target::Amdgcn => Ok("amdgcn"),
            Target::Host => Ok("host"),
            Target::Other(name) => {
                bail!("there is no backend for `{name}`: the targets are nvptx64, amdgcn and host")
            }
        }
    }

    pub fn default_cpu(&self) -> Option<&'static str> {
        match self {
            Target::Nvptx64 => Some("sm_80"),
            Target::Amdgcn => Some("gfx942"),
            Target::Host | Target::Other(_) => None,
        }
    }
}

/// Which standard library a crate is compiled against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sysroot {
    /// The toolchain's own, with `std` for the host.
    Ordinary,
    /// `core` alone, with the MIR of every function, built to abort on a panic.
    Backend,
}

impl Sysroot {
    /// The one that a target has: the backend's for a GPU.
    pub fn of(target: &Target) -> Sysroot {
        match target {
            Target::Nvptx64 | Target::Amdgcn => Sysroot::Backend,
            Target::Host | Target::Other(_) => Sysroot::Ordinary,
        }
    }
}

/// A failure that rustc has already explained on standard error.
#[derive(Debug)]
pub struct Reported;

impl fmt::Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("compilation failed")
    }
}

impl std::error::Error for Reported {}

/// One run of rustc.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub file: PathBuf,
    pub target: Target,
    pub sysroot: Sysroot,
    /// These override the defaults, and later ones override earlier ones wherever rustc allows.
    pub flags: Vec<String>,
}

impl Invocation {
    /// A run with the sysroot that the target has: the backend's for a GPU. A `--target` among
    /// `flags` takes the place of `target`.
    pub fn new(file: PathBuf, target: Target, flags: Vec<String>) -> Invocation {
        let target = option(&flags, "--target").map_or(target, Target::from);
        Invocation { file, sysroot: Sysroot::of(&target), target, flags }
    }

    /// Analyzes the crate, calls `work` where `rustc_public` can be used, and stops rustc before
    /// it writes anything. An error that rustc emits, even during `work`, gives [`Reported`].
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let args = self.args()?;
        match rustc_public::run!(&args, || std::ops::ControlFlow::<_, ()>::Break(work())) {
            Err(CompilerError::Interrupted(result)) => result,
            Err(CompilerError::Failed) => Err(Reported.into()),
            Ok(()) | Err(CompilerError::Skipped) => {
                bail!("the flags after `--` made rustc stop before it analyzed the crate")
            }
        }
    }

    fn args(&self) -> Result<Vec<String>> {
        let mut args = vec!["rustc".into(), input(&self.file)?, "-Copt-level=3".into()];
        args.extend(self.target.default_cpu().map(|cpu| format!("-Ctarget-cpu={cpu}")));
        // A second one of these would be an error or an addition, not an override.
        let mut defaults = vec![
            ("--crate-type", "lib".into()),
            ("--edition", "2024".into()),
            ("--target", self.target.triple().into()),
        ];
        defaults.extend(repaired_crate_name(&self.file).map(|name| ("--crate-name", name)));
        if self.sysroot == Sysroot::Backend {
            args.extend(BACKEND_FLAGS.map(String::from));
            if option(&self.flags, "--sysroot").is_none() {
                defaults.push(("--sysroot", backend_sysroot(&self.target)?));
            }
        }
        for (name, value) in defaults {
            if option(&self.flags, name).is_none() {
                args.push(format!("{name}={value}"));
            }
        }
        args.extend(self.device_library()?);
        args.extend(self.flags.iter().cloned());
        Ok(args)
    }

    /// The flags that offer our copy of `passmode_device`, unless the user's bring their own.
    fn device_library(&self) -> Result<Vec<String>> {
        let named = |value: &str| value.split('=').next() == Some(DEVICE_CRATE);
        if matches!(self.target, Target::Other(_))
            || option(&self.flags, "--sysroot").is_some()
            || values(&self.flags, "--extern").any(named)
        {
            return Ok(Vec::new());
        }
        let mut flags = vec![format!("--extern={DEVICE_CRATE}")];
        if self.sysroot == Sysroot::Ordinary {
            flags.push(format!("-L{}/with-std", backend_sysroot(&self.target)?));
        }
        Ok(flags)
    }
}

/// What the running rustc can be started with as `-Ctarget-cpu`, which is what `--print target-cpus`
/// lists. For any other, LLVM would only warn and choose one itself.
pub fn known_processors() -> Vec<String> {
    let request = PrintRequest { kind: PrintKind::TargetCPUs, out: OutFileName::Stdout, arg: None };
    let mut list = String::new();
    tls::with(|tcx| LlvmCodegenBackend::new().print(&request, &mut list, tcx.sess));
    // rustc leaves out those that its own backend no longer serves.
    let mut known: Vec<_> =
        tls::with(|tcx| tcx.sess.target.unsupported_cpus.iter().map(|it| it.to_string()).collect());
    known.extend(
        list.lines().skip(1).filter_map(|line| line.split_whitespace().next()).map(String::from),
    );
    known
}

pub fn option<'a>(flags: &'a [String], name: &str) -> Option<&'a str> {
    values(flags, name).next()
}

/// The values of one of rustc's long options, in either of its spellings.
fn values<'a>(flags: &'a [String], name: &str) -> impl Iterator<Item = &'a str> {
    flags.iter().enumerate().filter_map(move |(index, flag)| match flag.strip_prefix(name)? {
        "" => flags.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

fn utf8(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("rustc needs paths in UTF-8: {}", path.display()))
}

/// The path, such that rustc takes it neither for an option nor for a file of options.
fn input(file: &Path) -> Result<String> {
    let path = utf8(file)?;
    Ok(if path != "-" && path.starts_with(['-', '@']) { format!("./{path}") } else { path.into() })
}

/// A crate name for a file from whose name rustc cannot make one. Other files get none, so that
/// `#![crate_name]` works.
fn repaired_crate_name(file: &Path) -> Option<String> {
    let stem = file.file_stem()?.to_string_lossy();
    let name = stem.replace(|c: char| !c.is_alphanumeric(), "_");
    let is_refused = stem.starts_with('-') || name != stem.replace('-', "_");
    (is_refused && file != "-").then_some(name)
}

/// rustc looks for the toolchain around the file that holds its code. For a program, the system's
/// loader knows only the name that it was started by, so one found on `PATH` starts itself again.
pub fn ensure_started_by_path() -> Result<()> {
    let (program, mut args) = (env::current_exe()?, env::args_os());
    if args.next().is_some_and(|name| fs::canonicalize(name).is_ok_and(|it| it == program)) {
        return Ok(());
    }
    let error = Command::new(&program).args(args).exec();
    Err(error).with_context(|| format!("cannot start {}", program.display()))
}

/// The folder of the toolchain that this program is part of.
pub fn prefix() -> PathBuf {
    config::Sysroot::new(None).default
}

pub fn backend_sysroot(target: &Target) -> Result<String> {
    let sysroot = prefix().join("lib/passmode/sysroot");
    let libraries = sysroot.join("lib/rustlib").join(target.triple()).join("lib");
    ensure!(
        libraries.is_dir(),
        "`core` for {} is missing from {}: run `./x build` in passmode's checkout",
        target.triple(),
        libraries.display()
    );
    utf8(&sysroot).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_option_is_found_in_both_spellings() {
        let flags = ["--edition", "2021", "--target-dir=x", "--target=host"].map(String::from);
        assert_eq!(option(&flags, "--edition"), Some("2021"));
        assert_eq!(option(&flags, "--target"), Some("host"));
        assert_eq!(option(&flags, "--sysroot"), None);
    }

    #[test]
    fn only_a_name_that_rustc_would_refuse_is_repaired() {
        let name = |file| repaired_crate_name(Path::new(file));
        assert_eq!(name("my kernel.v2.rs").as_deref(), Some("my_kernel_v2"));
        assert_eq!(name("my-kernel.rs"), None);
        assert_eq!(name("-"), None, "rustc names a crate that comes through standard input");
    }
}
