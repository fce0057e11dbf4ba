//! Fitting a patch to a newer release, so that the series needs no second copy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Patch;
use super::diff::{FILE, HUNK, path_of, split};
use crate::files;
use crate::git::Git;
use crate::source::PRISTINE;

/// `port.toml`, which explains its keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Port {
    merged: Vec<String>,
    renamed: Vec<(String, String)>,
    moved: BTreeMap<String, Vec<String>>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Port {
    pub fn read(folder: &Path) -> Result<Self> {
        Ok(Self { folder: folder.to_owned(), ..files::read_toml(&folder.join("port.toml"))? })
    }

    pub fn is_merged(&self, patch: &Patch) -> bool {
        self.merged.iter().any(|end| patch.name.ends_with(end))
    }

    /// `git` is the newer release's tree, and `earlier` are the patches that were fitted to it.
    pub fn fit(&self, git: &Git, earlier: &[Patch], patch: &Patch) -> Result<Patch> {
        let mut text = String::from_utf8_lossy(&patch.mail).into_owned();
        for (old, new) in &self.renamed {
            text = text.replace(old, new);
        }
        let (mut mail, mut diffs) = split(&text, FILE);
        let unnumbered = patch.name.split_once('-').map_or(&*patch.name, |(_, rest)| rest);
        let own = self.folder.join(unnumbered).with_extension("diff");
        if own.exists() {
            let own = files::read_text(&own)?.replace("\r\n", "\n");
            let (_, replacements) = split(&own, FILE);
            diffs.retain(|diff| replacements.iter().all(|new| path_of(new) != path_of(diff)));
            diffs.extend(replacements);
        }
        for diff in diffs {
            match self.moved.get(path_of(&diff)) {
                Some(parts) => {
                    mail += &distribute(git, earlier, &diff, parts).context(patch.name.clone())?
                }
                None => mail += &diff,
            }
        }
        Ok(Patch { name: patch.name.clone(), mail: mail.into() })
    }
}

/// Makes of the diff of a file that was split a diff for each hunk, in the part that has its lines.
fn distribute(git: &Git, earlier: &[Patch], diff: &str, parts: &[String]) -> Result<String> {
    let mut diffs = String::new();
    for hunk in split(diff, HUNK).1 {
        let before = side(&hunk, '-');
        let has_lines = |part: &&String| {
            let text = git.read(&["cat-file", "blob", &format!("{PRISTINE}:{part}")]);
            text.is_ok_and(|text| text.contains(before.trim()))
                || written_to(part, earlier).contains(before.trim())
        };
        let part = parts.iter().find(has_lines).with_context(|| {
            format!("no part of {} has the lines of this hunk:\n{hunk}", path_of(diff))
        })?;
        diffs += &format!("{FILE}{part} b/{part}\n--- a/{part}\n+++ b/{part}\n{hunk}");
    }
    Ok(diffs)
}

/// The lines of a diff as they are before it, for `-`, or after it, for `+`.
fn side(diff: &str, sign: char) -> String {
    diff.split_inclusive('\n').filter_map(|line| line.strip_prefix([' ', sign])).collect()
}

/// What `patches` put into a file, with the lines around that.
fn written_to(path: &str, patches: &[Patch]) -> String {
    let mut text = String::new();
    for patch in patches {
        let (_, diffs) = split(&String::from_utf8_lossy(&patch.mail), FILE);
        text.extend(diffs.iter().filter(|diff| path_of(diff) == path).map(|diff| side(diff, '+')));
    }
    text
}
