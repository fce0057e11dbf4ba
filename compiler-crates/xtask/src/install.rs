//! `./x install` and `./x dist`: the toolchain, apart from the checkout and the cache.

use std::path::{Path, PathBuf};
use std::{fs, path};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::files::{self, Entry, Listing};
use crate::machine::packages::{self, Need};
use crate::project::Project;
use crate::toolchain::{Options, Stage, Toolchain, stage2};
use crate::{process, progress};

/// The toolchain gets a folder of its own, so that its rustc displaces nobody's.
const OWN_FOLDER: &str = "lib/passmode";
/// Starts the driver, under either of these names.
const FRONT: &str = "bin/cargo-passmode";
const COMMANDS: [&str; 2] = ["passmode", "cargo-passmode"];

fn contents(project: &Project, stage: Stage) -> Result<Listing> {
    let mut contents = files::list(&project.prefix())?;
    // Bootstrap's links lead into the cache's source tree.
    contents.retain(|_, entry| matches!(entry, Entry::File(_)));
    let mut additions = stage2::additions(project)?;
    match stage {
        Stage::One => contents.retain(|name, _| !additions.contains_key(name)),
        Stage::Two => contents.append(&mut additions),
    }
    for (owner, folder) in [("passmode", project.checkout.clone()), ("rustc", project.rust())] {
        for name in ["LICENSE-APACHE", "LICENSE-MIT"] {
            contents
                .insert(format!("licenses/{owner}/{name}").into(), Entry::File(folder.join(name)));
        }
    }
    contents
        .insert("licenses/rustc/COPYRIGHT".into(), Entry::File(project.rust().join("COPYRIGHT")));
    Ok(contents)
}

fn copy_into(project: &Project, stage: Stage, prefix: &Path) -> Result<()> {
    files::mirror(&contents(project, stage)?, &prefix.join(OWN_FOLDER))?;
    let front = Path::new("..").join(OWN_FOLDER).join(FRONT);
    COMMANDS.iter().try_for_each(|name| files::link(&front, &prefix.join("bin").join(name)))
}

pub fn install(project: &Project, options: Options, prefix: &Path) -> Result<()> {
    let own = prefix.join(OWN_FOLDER);
    // An installation removes whatever an earlier one left there.
    let is_free = !fs::read_dir(&own).is_ok_and(|mut entries| entries.next().is_some());
    ensure!(
        is_free || own.join(FRONT).exists(),
        "{} holds something other than passmode: move it, or choose another prefix",
        own.display()
    );
    // Before the build, which can take long.
    files::create_dir(&own)?;
    let stage = options.stage;
    Toolchain::new(project, options)?.build()?;
    copy_into(project, stage, prefix)?;
    let bin = path::absolute(prefix)?.join("bin");
    progress::announce(format!("installed: put {} on PATH", bin.display()));
    Ok(())
}

/// Makes the archive in `folder`, and gives its path.
pub fn dist(project: &Project, options: Options, folder: Option<PathBuf>) -> Result<PathBuf> {
    let folder = path::absolute(folder.unwrap_or_else(|| project.checkout.join("target/dist")))?;
    files::create_dir(&folder)?;
    packages::require(project, &[Need::Program("zstd", "zstd")])?;
    let stage = options.stage;
    let toolchain = Toolchain::new(project, options)?;
    toolchain.build()?;

    let name = format!("passmode-{}-{}", env!("CARGO_PKG_VERSION"), toolchain.machine.host);
    let archive = folder.join(format!("{name}.tar.zst"));
    let (shell, scratch) = (Shell::new()?, tempfile::tempdir_in(&folder)?);
    shell.change_dir(scratch.path());
    progress::timed("packing the toolchain", || {
        copy_into(project, stage, &scratch.path().join(&name))?;
        process::show(cmd!(
            shell,
            "tar --create --zstd --file packed --sort=name --owner=0 --group=0 --numeric-owner {name}"
        ))
    })?;
    fs::rename(scratch.path().join("packed"), &archive)
        .with_context(|| format!("cannot write {}", archive.display()))?;
    Ok(archive)
}
