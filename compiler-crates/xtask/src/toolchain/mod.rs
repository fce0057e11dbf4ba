//! From the tree to the prefix: the compiler, the sysroots, and the backend.

pub mod bootstrap;
mod crates;
pub mod driver;
pub mod inputs;
pub mod stage2;
mod sysroots;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::bootstrap::Bootstrap;
use self::inputs::Inputs;
use self::sysroots::Sysroots;
use crate::git::Git;
use crate::lock::Lock;
use crate::machine::Machine;
use crate::project::Project;
use crate::{files, process, progress, series, source};

#[derive(clap::Args, Clone, Default)]
#[group(skip)]
pub struct Options {
    /// Take rustc's source from this tarball or git checkout, if the cache has none yet
    #[arg(long, value_name = "PATH", env = "PASSMODE_SOURCE")]
    pub source: Option<PathBuf>,
    /// Rebuild only the backend, against the last toolchain, and wait for no compiler build
    #[arg(long, env = "PASSMODE_KEEP_TOOLCHAIN", value_parser = clap::builder::FalseyValueParser::new())]
    pub keep_toolchain: bool,
    /// With 2, plain `cargo +NAME` can build a driver; the compiler is compiled twice for that
    #[arg(long, value_enum, default_value_t, env = "PASSMODE_STAGE")]
    pub stage: Stage,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq)]
pub enum Stage {
    #[default]
    #[value(name = "1")]
    One,
    #[value(name = "2")]
    Two,
}

pub struct Toolchain<'a> {
    pub project: &'a Project,
    pub machine: Machine,
    options: Options,
}

impl<'a> Toolchain<'a> {
    pub fn new(project: &'a Project, options: Options) -> Result<Self> {
        Ok(Self { project, machine: Machine::prepare(project)?, options })
    }

    pub fn bootstrap(&self) -> Bootstrap<'_> {
        Bootstrap { project: self.project, machine: &self.machine }
    }

    /// The tree, on the series as it is now.
    pub fn patched_tree(&self, lock: &Lock) -> Result<Git> {
        let git = source::ensure(self.project, lock, self.options.source.as_deref())?;
        series::tree::follow(self.project, lock, &git, &series::read(self.project)?)?;
        Ok(git)
    }

    /// Has bootstrap download stage 0, if the machine has none and no build has done so yet.
    pub fn require_stage0(&self) -> Result<()> {
        if self.machine.stage0.program("cargo").exists() {
            return Ok(());
        }
        let lock = Lock::cache(self.project)?;
        let mut download = self.bootstrap().command(&lock)?;
        download.args(["build", "--dry-run", "library"]);
        process::show(download)
    }

    /// Brings the whole prefix up to date.
    pub fn build(&self) -> Result<()> {
        self.build_compiler()?;
        let libraries = self.project.stamp("libraries").get().context("no toolchain was built")?;
        Sysroots::new(self.project, &self.machine, &libraries).install()?;
        crates::install(self.project)?;
        driver::install_backend(self.project, &self.machine)
    }

    /// Brings the compiler and its sysroots up to date. If they are, it waits for nobody.
    pub fn build_compiler(&self) -> Result<()> {
        if self.is_ready()? {
            return Ok(());
        }
        self.machine.llvm.require_parts()?;
        let lock = Lock::cache(self.project)?;
        // The run that we waited for may have done the work.
        if self.is_ready()? {
            return Ok(());
        }
        let git = self.patched_tree(&lock)?;
        let inputs = Inputs::of(&self.bootstrap(), &git)?;
        if self.holds(&inputs) {
            return Ok(());
        }
        let (sysroots, stage1) =
            (Sysroots::new(self.project, &self.machine, &inputs.libraries), self.project.stage1());
        self.bootstrap().build_stage1(&lock, &inputs.libraries, || sysroots.build_core(&stage1))?;
        sysroots.build(&stage1)?;
        if self.options.stage == Stage::Two {
            self.bootstrap().build_stage2(&lock)?;
        }
        progress::timed(format!("installing into {}", self.project.prefix().display()), || {
            self.publish(&inputs, &sysroots)
        })
    }

    fn is_assembled(&self) -> bool {
        self.project.stamp("compiler").get().is_some_and(|key| !key.is_empty())
            && self.project.prefix().join("bin/rustc").exists()
            && self.project.driver_sysroot().exists()
            && (self.options.stage == Stage::One || stage2::is_in_prefix(self.project))
    }

    fn holds(&self, inputs: &Inputs) -> bool {
        self.is_assembled() && self.project.stamp("compiler").is(&inputs.compiler)
    }

    fn is_ready(&self) -> Result<bool> {
        if self.options.keep_toolchain && self.is_assembled() {
            return Ok(true);
        }
        let Some(git) = source::open(self.project)? else { return Ok(false) };
        Ok(series::tree::follows(self.project, &series::read(self.project)?)
            // This can fail while another run changes the tree; under the lock it is tried again.
            && Inputs::of(&self.bootstrap(), &git).is_ok_and(|inputs| self.holds(&inputs)))
    }

    /// Replaces the prefix's compiler, once everything that must match it has been built.
    fn publish(&self, inputs: &Inputs, sysroots: &Sysroots<'_>) -> Result<()> {
        let project = self.project;
        project.stamp("compiler").invalidate()?;
        let of_backend = |file: &Path| {
            ["bin", sysroots::INSTALLED, crates::INSTALLED].iter().any(|it| file.starts_with(it))
        };
        if self.options.stage == Stage::Two {
            stage2::save(self.bootstrap())?;
        } else if project.stage2().exists() {
            progress::announce("dropping the last compiler's stage 2; `--stage 2` builds it again");
            stage2::remove(project)?;
        }
        let mut compiler = files::list(&project.stage1())?;
        compiler.extend(stage2::additions(project)?);
        files::mirror_except(&compiler, &project.prefix(), of_backend)?;
        driver::assemble_sysroot(self.bootstrap())?;
        sysroots.install()?;
        project.stamp("libraries").set(&inputs.libraries)?;
        project.stamp("compiler").set(&inputs.compiler)?;
        sysroots.remove_others()
    }
}
