//! `./x patch next`: trying the series on a newer release than the product's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::files::{self, Entry};
use crate::git::Git;
use crate::lock::Lock;
use crate::machine::{Machine, Stage0};
use crate::project::Project;
use crate::series::port::Port;
use crate::series::{self, Patch};
use crate::suites::rustc::RustcTests;
use crate::toolchain::bootstrap::Bootstrap;
use crate::toolchain::{self, Toolchain};
use crate::{progress, source};

#[derive(clap::Args)]
pub struct Options {
    /// Stop once the patches are applied; the build takes about half an hour
    #[arg(long)]
    apply_only: bool,
    /// Take that release's source from this tarball or git checkout
    #[arg(long, value_name = "PATH")]
    source: Option<PathBuf>,
}

pub fn run(project: &Project, options: Options) -> Result<()> {
    let folder = project.patches().join("next");
    let next = Project {
        checkout: project.checkout.clone(),
        cache: project.cache.join("next"),
        pin: files::read_toml(&folder.join("base.toml"))?,
    };
    let lock = Lock::cache(&next)?;
    let git = source::ensure(&next, &lock, options.source.as_deref())?;
    let port = Port::read(&folder)?;
    let mut patches = Vec::new();
    for patch in series::read(project)?.iter().filter(|patch| !port.is_merged(patch)) {
        patches.push(port.fit(&git, &patches, patch)?);
    }
    progress::timed("applying each patch with those that it needs", || {
        apply_each(project, &git, &patches)
    })?;
    series::tree::follow(&next, &lock, &git, &patches)?;
    let (version, tree) = (&next.pin.version, next.rust());
    println!("{} patches apply to rustc {version}, in {}", patches.len(), tree.display());
    if options.apply_only {
        return Ok(());
    }
    let machine = with_our_compiler(project, &next.cache.join("stage0"))?;
    let bootstrap = Bootstrap { project: &next, machine: &machine };
    let tally = RustcTests::build(bootstrap, &lock, &git, false)?.public()?;
    ensure!(tally.failed == 0, "the suite rustc_public fails on rustc {version}: {tally}");
    println!("rustc_public on rustc {version}: {tally}");
    Ok(())
}

fn apply_each(project: &Project, git: &Git, patches: &[Patch]) -> Result<()> {
    let table = files::read_text(&project.checkout.join("docs/patches.md"))?;
    let git = git.aside()?;
    git.run(&["read-tree", "--reset", source::PRISTINE])?;
    for patch in patches {
        let row = table.lines().find(|row| row.starts_with(&format!("| {} |", patch.number())));
        let needs = row.and_then(|row| row.split('|').nth(3));
        let needs = needs.with_context(|| format!("docs/patches.md lacks {}", patch.name))?;
        let needed = patches.iter().filter(|other| needs.contains(other.number()));
        let mails: Vec<_> = needed.chain([patch]).map(|patch| &patch.mail[..]).collect();
        let apply = git.command(&["apply", "--cached", "--check", "--whitespace=nowarn"]);
        let output = apply.stdin(mails.concat()).ignore_status().output()?;
        ensure!(
            output.status.success(),
            "the patch {} does not apply\n{}help: fit it in patches/next/port.toml",
            patch.name,
            String::from_utf8_lossy(&output.stderr),
        );
    }
    Ok(())
}

/// A release is built by the one before it, which is ours. Ours has no cargo, so it borrows one.
fn with_our_compiler(project: &Project, prefix: &Path) -> Result<Machine> {
    let toolchain = Toolchain::new(project, toolchain::Options::default())?;
    toolchain.build_compiler()?;
    let machine = toolchain.machine;
    // Only once: a new copy after each change of a patch would rebuild everything.
    let cargo = Path::new("bin/cargo");
    if !prefix.join(cargo).exists() {
        let mut wanted = files::list(&project.stage1())?;
        files::mirror(&wanted, prefix)?;
        wanted.insert(cargo.into(), Entry::Link(machine.stage0.program("cargo")));
        files::mirror(&wanted, prefix)?;
    }
    let installed_version = Some(project.pin.version.clone());
    let stage0 = Stage0 { prefix: prefix.to_owned(), installed_version, has_older_cargo: true };
    Ok(Machine { stage0, ..machine })
}
