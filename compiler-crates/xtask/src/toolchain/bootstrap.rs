//! Calling rustc's own build system.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::{Context, Result};
use toml::{Table, Value};

use crate::lock::Lock;
use crate::machine::{Llvm, Machine};
use crate::project::Project;
use crate::{files, process, progress};

/// Meant for the user's own crates, or for rust-lang's CI. Each would rebuild or break the compiler.
const FOREIGN_VARIABLES: [&str; 9] = [
    "CARGO_BUILD_TARGET",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_INCREMENTAL",
    "CARGO_TARGET_DIR",
    "GITHUB_ACTIONS",
    "GIT_DIR",
    "RUSTC",
    "RUSTC_BOOTSTRAP",
    "RUSTFLAGS",
];

const FAILED: &str = "rustc's x.py failed; its output is above";

#[derive(Clone, Copy)]
pub struct Bootstrap<'a> {
    pub project: &'a Project,
    pub machine: &'a Machine,
}

fn section<'a>(table: &'a mut Table, name: &str) -> Result<&'a mut Table> {
    let value = table.entry(name).or_insert_with(|| Table::new().into());
    value.as_table_mut().with_context(|| format!("`{name}` in x.py-config.toml must be a table"))
}

fn set_path(table: &mut Table, key: &str, path: &Path) -> Result<()> {
    let path = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
    table.insert(key.into(), path.into());
    Ok(())
}

impl Bootstrap<'_> {
    /// `x.py-config.toml` with this machine's paths.
    pub fn configuration(&self) -> Result<String> {
        let Machine { host, stage0, llvm } = self.machine;
        let mut config: Table = files::read_toml(&self.project.checkout.join("x.py-config.toml"))?;
        let build = section(&mut config, "build")?;
        set_path(build, "build-dir", &self.project.build())?;
        if stage0.installed_version.is_some() {
            set_path(build, "rustc", &stage0.program("rustc"))?;
            set_path(build, "cargo", &stage0.program("cargo"))?;
        }
        let target = section(section(&mut config, "target")?, host)?;
        set_path(target, "llvm-config", &llvm.bin.join("llvm-config"))?;
        target.insert("llvm-has-rust-patches".into(), Value::Boolean(false));
        if Llvm::chosen().is_some() {
            target.insert("rustflags".into(), llvm.run_path_flags().into());
            if let Some(filecheck) = llvm.filecheck() {
                set_path(target, "llvm-filecheck", &filecheck)?;
            }
        }
        Ok(format!("# Written by ./x from x.py-config.toml.\n{config}"))
    }

    /// `x.py` in the tree, to which the caller adds a subcommand.
    pub fn command(&self, _lock: &Lock) -> Result<Command> {
        let config = self.project.cache.join("bootstrap.toml");
        files::write(&config, self.configuration()?)?;
        let mut command = Command::new("python3");
        command.current_dir(self.project.rust()).arg("x.py");
        if self.machine.stage0.has_older_cargo {
            command.arg("--skip-stage0-validation");
        }
        command.env("RUST_BOOTSTRAP_CONFIG", config).env("PYTHONDONTWRITEBYTECODE", "1");
        for variable in FOREIGN_VARIABLES {
            command.env_remove(variable);
        }
        Ok(command)
    }

    /// `x.py SUBCOMMAND` for stage 1, once its standard library is known to be good. Left to itself,
    /// bootstrap would rebuild that after any change to the compiler.
    pub fn keeping_std(&self, lock: &Lock, subcommand: &str) -> Result<Command> {
        let mut command = self.command(lock)?;
        command.args([subcommand, "--stage", "1", "--keep-stage-std", "1"]);
        Ok(command)
    }

    /// Builds stage 1 into [`Project::stage1`]. If the standard library needs a rebuild, which
    /// leaves a core idle most of the time, `meanwhile` runs beside it and can use the compiler.
    pub fn build_stage1(
        &self,
        lock: &Lock,
        libraries: &str,
        meanwhile: impl FnOnce() -> Result<()> + Send,
    ) -> Result<()> {
        let host = &self.machine.host;
        progress::announce("building the compiler");
        if self.has_std(libraries, host) {
            let mut build = self.keeping_std(lock, "build")?;
            build.arg("library");
            process::show(build).context(FAILED)?;
            return self.save_stage1();
        }
        self.build(lock, &["compiler/rustc"])?;
        self.save_stage1()?;
        progress::announce("building the standard library");
        let (std, other) = thread::scope(|scope| {
            let other = scope.spawn(meanwhile);
            (self.build(lock, &["library"]), other.join().expect("no panic"))
        });
        std?;
        self.record_std(libraries, host)?;
        other?;
        self.save_stage1()
    }

    /// Has stage 1, which must have just been built, compile the compiler and rustdoc.
    pub fn build_stage2(&self, lock: &Lock) -> Result<()> {
        progress::announce("building stage 2");
        let mut build = self.command(lock)?;
        build.args(["build", "--stage", "2", "--keep-stage-std", "1"]);
        build.args(["compiler/rustc", "src/tools/rustdoc"]);
        process::show(build).context(FAILED)
    }

    /// Gives stage 1 a standard library for another target, for rustc's tests of that target.
    pub fn build_std_for(&self, lock: &Lock, libraries: &str, target: &str) -> Result<()> {
        if self.has_std(libraries, target) {
            return Ok(());
        }
        progress::announce(format!("building the standard library for {target}"));
        // Bootstrap may discard the host's on the way.
        let host = &self.machine.host;
        self.build(lock, &["library", "--target", &format!("{host},{target}")])?;
        self.record_std(libraries, host)?;
        self.record_std(libraries, target)
    }

    fn build(&self, lock: &Lock, args: &[&str]) -> Result<()> {
        let mut build = self.command(lock)?;
        build.args(["build", "--stage", "1"]).args(args);
        process::show(build).context(FAILED)
    }

    fn host_folder(&self) -> PathBuf {
        self.project.build().join(&self.machine.host)
    }

    pub fn sysroot(&self, stage: u8) -> PathBuf {
        self.host_folder().join(format!("stage{stage}"))
    }

    fn save_stage1(&self) -> Result<()> {
        files::mirror(&files::list(&self.sysroot(1))?, &self.project.stage1())
    }

    /// The files that one of bootstrap's steps made. Its stamp gives each after a letter for its kind.
    fn outputs(&self, step: &str, target: &str, stamp: &str) -> Result<Vec<PathBuf>> {
        let profiles = self.host_folder().join(step).join(target);
        let stamp = ["release", "dist", "debug"]
            .map(|profile| profiles.join(profile).join(stamp))
            .into_iter()
            .max_by_key(|stamp| stamp.metadata().and_then(|file| file.modified()).ok())
            .expect("three candidates");
        let list = files::read(&stamp)?;
        let paths = list.split(|&byte| byte == 0).filter_map(|entry| entry.get(1..));
        Ok(paths.map(|path| OsStr::from_bytes(path).into()).collect())
    }

    pub fn compiler_crates(&self, stage: u8) -> Result<Vec<PathBuf>> {
        self.outputs(&format!("stage{stage}-rustc"), &self.machine.host, ".librustc-stamp")
    }

    /// Includes the files' timestamps, because `./x py` can rebuild them from another state of the tree.
    fn std_identity(&self, libraries: &str, target: &str) -> Result<String> {
        let mut parts = vec![libraries.to_owned()];
        for file in self.outputs("stage1-std", target, ".libstd-stamp")? {
            parts.push(format!("{:?}", file.metadata()?.modified()?));
        }
        Ok(files::key(parts))
    }

    fn has_std(&self, libraries: &str, target: &str) -> bool {
        let stamp = self.project.stamp(&format!("std-{target}"));
        self.std_identity(libraries, target).is_ok_and(|identity| stamp.is(&identity))
    }

    fn record_std(&self, libraries: &str, target: &str) -> Result<()> {
        self.project.stamp(&format!("std-{target}")).set(&self.std_identity(libraries, target)?)
    }
}
