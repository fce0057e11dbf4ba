//! Stage 2: what a toolchain needs so that plain `cargo +NAME` works on a driver.
//!
//! rustc reads only the crates that it compiled itself, so stage 1 compiles the compiler once more.

use std::path::Path;

use anyhow::{Context, Result};

use super::bootstrap::Bootstrap;
use crate::files::{self, Entry, Listing};
use crate::project::Project;

/// `cargo test` needs it for a library's examples.
const RUSTDOC: &str = "bin/rustdoc";
/// rustup would lend one only from a toolchain named `stable`, `beta` or `nightly`.
const CARGO: &str = "bin/cargo";
const CARGO_LICENCES: &str = "share/doc/cargo";

pub fn is_in_prefix(project: &Project) -> bool {
    project.stage2().exists() && project.prefix().join(RUSTDOC).exists()
}

/// The files that stage 2 adds to the prefix, or none if it was not built.
pub fn additions(project: &Project) -> Result<Listing> {
    let folder = project.stage2();
    if folder.exists() { files::list(&folder) } else { Ok(Listing::new()) }
}

/// Copies what bootstrap has just built into [`Project::stage2`], laid out as in the prefix.
pub fn save(bootstrap: Bootstrap<'_>) -> Result<()> {
    let Bootstrap { project, machine } = bootstrap;
    let libraries = Path::new("lib/rustlib").join(&machine.host).join("lib");
    let mut wanted = Listing::new();
    for file in bootstrap.compiler_crates(2)? {
        let name = file.file_name().context("bootstrap listed a folder")?;
        let text = name.to_string_lossy();
        // rustdoc looks for the compiler in `lib`, and so does whoever runs a driver by hand.
        if text.starts_with("librustc_driver-") && text.ends_with(".so") {
            let from_lib = libraries.strip_prefix("lib")?.join(name);
            wanted.insert(Path::new("lib").join(name), Entry::Link(from_lib));
        }
        wanted.insert(libraries.join(name), Entry::File(file));
    }
    // A driver is linked against LLVM, and rustc shows the linker this folder.
    for file in machine.llvm.libraries()? {
        let name = file.file_name().context("llvm-config listed a folder")?;
        wanted.insert(libraries.join(name), Entry::Link(file));
    }
    wanted.insert(RUSTDOC.into(), Entry::File(bootstrap.sysroot(2).join(RUSTDOC)));
    wanted.insert(CARGO.into(), Entry::File(machine.stage0.program("cargo")));
    // A stage 0 from elsewhere than rustup may keep them in another place.
    for (name, entry) in
        files::list(&machine.stage0.prefix.join(CARGO_LICENCES)).unwrap_or_default()
    {
        wanted.insert(Path::new("licenses/cargo").join(name), entry);
    }
    files::mirror(&wanted, &project.stage2())
}

/// Takes a stage 2 away that no longer matches the compiler.
pub fn remove(project: &Project) -> Result<()> {
    for name in additions(project)?.keys() {
        files::remove(&project.prefix().join(name))?;
    }
    files::remove(&project.stage2())
}
