//! Where everything is: the checkout, the cache, and the pin that says which rustc they hold.

use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::files;

/// `patches/base.toml`.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Pin {
    pub version: String,
    pub commit: String,
    pub stage0: String,
    pub llvm: u32,
    pub disk_gib: u64,
    pub debian: DebianPin,
    pub official: OfficialPin,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DebianPin {
    pub version: String,
    pub sha256: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OfficialPin {
    pub url: String,
}

pub struct Project {
    pub checkout: PathBuf,
    pub cache: PathBuf,
    pub pin: Pin,
}

impl Project {
    pub fn locate() -> Result<Self> {
        let checkout = path_variable("PASSMODE_CHECKOUT").context("run this through `./x`")?;
        let cache = path_variable("PASSMODE_CACHE")
            .or_else(|| Some(path_variable("XDG_CACHE_HOME")?.join("passmode")))
            .or_else(|| Some(env::home_dir()?.join(".cache/passmode")))
            .context("there is no home folder: set PASSMODE_CACHE")?;
        let pin = files::read_toml(&checkout.join("patches/base.toml"))?;
        Ok(Self { checkout, cache: path::absolute(cache)?.components().collect(), pin })
    }

    pub fn patches(&self) -> PathBuf {
        self.checkout.join("patches")
    }

    /// The rustc tree.
    pub fn rust(&self) -> PathBuf {
        self.cache.join("rust")
    }

    /// Bootstrap's build folder.
    pub fn build(&self) -> PathBuf {
        self.cache.join("build")
    }

    /// A copy of the last stage 1, which bootstrap itself deletes at every call.
    pub fn stage1(&self) -> PathBuf {
        self.cache.join("stage1")
    }

    /// What stage 2 adds to the toolchain, if that was built.
    pub fn stage2(&self) -> PathBuf {
        self.cache.join("stage2")
    }

    /// The finished toolchain.
    pub fn prefix(&self) -> PathBuf {
        self.cache.join("toolchain")
    }

    /// Stage 0's standard library with the patched compiler's crates.
    pub fn driver_sysroot(&self) -> PathBuf {
        self.cache.join("driver-sysroot")
    }

    pub fn stamp(&self, name: &str) -> Stamp {
        Stamp(self.cache.join("stamps").join(name))
    }
}

/// The path in an environment variable, unless that is unset or empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).and_then(|value| path::absolute(value).ok())
}

/// A file that says which inputs a step last finished with.
pub struct Stamp(PathBuf);

impl Stamp {
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    pub fn get(&self) -> Option<String> {
        fs::read_to_string(&self.0).ok()
    }

    pub fn is(&self, key: &str) -> bool {
        self.get().is_some_and(|recorded| recorded == key)
    }

    pub fn set(&self, key: &str) -> Result<()> {
        files::write(&self.0, key)
    }

    /// For the time that a step's output is neither the old nor the new one.
    pub fn invalidate(&self) -> Result<()> {
        self.set("")
    }
}
