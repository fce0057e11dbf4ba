//! The series as files: `patches/series` and the patches that it names.

pub mod checkout;
pub mod commits;
mod diff;
pub mod port;
pub mod repro;
pub mod tree;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::files;
use crate::project::Project;

#[derive(PartialEq)]
pub struct Patch {
    pub name: String,
    pub mail: Vec<u8>,
}

impl Patch {
    /// As its name starts with it.
    pub fn number(&self) -> &str {
        self.name.split('-').next().unwrap_or_default()
    }
}

fn names(project: &Project) -> Result<Vec<String>> {
    let list = files::read_text(&project.patches().join("series"))?;
    let mut names = Vec::new();
    for name in list.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from) {
        let is_file_name = Path::new(&name).file_name().is_some_and(|file| *file == *name);
        ensure!(is_file_name, "patches/series lists `{name}`, which is not a file name");
        ensure!(!names.contains(&name), "patches/series lists {name} twice");
        names.push(name);
    }
    Ok(names)
}

pub fn read(project: &Project) -> Result<Vec<Patch>> {
    let patch = |name: String| {
        Ok(Patch { mail: files::read_unconverted(&project.patches().join(&name))?, name })
    };
    names(project)?.into_iter().map(patch).collect()
}

/// Replaces the series.
pub fn write(project: &Project, patches: &[Patch]) -> Result<()> {
    let (folder, old) = (project.patches(), names(project)?);
    for patch in patches {
        files::write(&folder.join(&patch.name), &patch.mail)?;
    }
    let list: String = patches.iter().map(|patch| format!("{}\n", patch.name)).collect();
    files::write(&folder.join("series"), list)?;
    old.iter()
        .filter(|name| patches.iter().all(|patch| patch.name != **name))
        .try_for_each(|name| files::remove(&folder.join(name)))
}

pub fn key(patches: &[Patch]) -> String {
    files::key(patches.iter().map(|patch| &patch.mail))
}
