//! A package's `[package.metadata.passmode]`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use cargo_metadata::Package;

use super::forwarded::Forwarded;
use crate::build::math::MathOptions;

/// The settings as options of `passmode build`, whose names and values they have.
pub fn options(package: &Package) -> Result<Vec<String>> {
    let Some(table) = package.metadata.get("passmode") else { return Ok(Vec::new()) };
    let place = || format!("bad [package.metadata.passmode] in {}", package.manifest_path);
    let settings: BTreeMap<String, String> =
        serde_json::from_value(table.clone()).with_context(place)?;
    let words: Vec<_> = settings.iter().map(|(key, value)| format!("--{key}={value}")).collect();
    if Forwarded::<MathOptions>::receive(&words).is_err() {
        bail!(
            "{}: {table}\nhelp: `float` is strict, contract or fast, and `libdevice` is auto, \
             require or forbid",
            place()
        );
    }
    Ok(words)
}
