//! `cargo passmode new`: a package with a kernel, a program and a test.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{output, rustc};

/// Where a toolchain has our crates, laid out as in a checkout.
const INSTALLED_CRATES: &str = "lib/passmode/crates";
/// The package's name and its crate's, as the template spells them.
const PLACEHOLDERS: [&str; 2] = ["new-package", "new_package"];
/// The manifest has another name there, or Cargo would take the template for a package of ours.
const TEMPLATE: [(&str, &str); 6] = [
    (".gitignore", "/target\n"),
    ("Cargo.toml", include_str!("../../template/manifest.toml")),
    ("build.rs", include_str!("../../template/build.rs")),
    ("src/lib.rs", include_str!("../../template/src/lib.rs")),
    ("src/main.rs", include_str!("../../template/src/main.rs")),
    ("tests/kernels.rs", include_str!("../../template/tests/kernels.rs")),
];
const OUR_CRATES: [&str; 3] = ["passmode-build", "passmode-device", "passmode-launch"];
/// Rust's own crates, and the folders that Cargo has beside a binary.
const RESERVED: [&str; 9] =
    ["alloc", "core", "proc_macro", "std", "test", "build", "deps", "examples", "incremental"];
/// Those of edition 2024.
const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Take passmode's crates from this checkout [default: the installed ones]
    #[arg(long, value_name = "CHECKOUT")]
    from: Option<PathBuf>,
    /// The package's name [default: made from the folder's]
    #[arg(long)]
    name: Option<String>,
}

pub fn run(Args { folder, from, name }: Args) -> Result<()> {
    let path = path::absolute(&folder).context("the folder has no name")?;
    ensure!(
        path.components().as_path().symlink_metadata().is_err(),
        "{} already exists\nhelp: name a new folder",
        folder.display()
    );
    let (Some(parent), Some(last)) = (path.parent(), path.file_name()) else {
        anyhow::bail!("{} does not name a new folder", folder.display());
    };
    let checkout = checkout(from)?;
    let name = name.unwrap_or_else(|| name_after(&last.to_string_lossy()));
    check_name(&name)?;

    // Made aside, so that a failure leaves no half of a package.
    let make = || {
        fs::create_dir_all(parent)?;
        let aside = tempfile::tempdir_in(parent)?;
        let package = aside.path().join("package");
        write_package(&package, &name, &checkout)?;
        anyhow::Ok(fs::rename(package, parent.join(last))?)
    };
    make().with_context(|| format!("cannot make {}", folder.display()))?;
    output::remark(format_args!(
        "{:>12} `{name}` in {}: try `cargo run` and `cargo test` there",
        "Created",
        folder.display()
    ));
    Ok(())
}

fn crate_in(checkout: &Path, name: &str) -> PathBuf {
    checkout.join("compiler-crates").join(name)
}

fn checkout(from: Option<PathBuf>) -> Result<PathBuf> {
    let help = match from {
        Some(_) => "`--from` takes the root of a checkout of passmode, of this version",
        None => "install passmode again, or name a checkout with `--from`",
    };
    let checkout = from.unwrap_or_else(|| rustc::prefix().join(INSTALLED_CRATES));
    for name in OUR_CRATES {
        let is_there = crate_in(&checkout, name).join("Cargo.toml").is_file();
        ensure!(is_there, "{} does not have {name}\nhelp: {help}", checkout.display());
    }
    Ok(checkout.canonicalize()?)
}

/// A folder's name may have spaces and accents, and a crate's may not.
fn name_after(folder: &str) -> String {
    let words = folder.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

fn check_name(name: &str) -> Result<()> {
    let of_crate = name.replace('-', "_");
    let is_keyword = KEYWORDS.split_whitespace().any(|word| word == of_crate);
    let is_ours = OUR_CRATES.iter().any(|ours| ours.replace('-', "_") == of_crate);
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && of_crate.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !(RESERVED.contains(&of_crate.as_str()) || is_ours || is_keyword),
        "a package cannot be called `{name}`\n\
         help: give it another name with `--name`: letters, digits, `-` and `_`, starting with a \
         letter, and no word that Rust or Cargo reserves"
    );
    Ok(())
}

fn write_package(folder: &Path, name: &str, checkout: &Path) -> Result<()> {
    for (file, text) in TEMPLATE {
        let text = text.replace(PLACEHOLDERS[1], &name.replace('-', "_"));
        let mut text = text.replace(PLACEHOLDERS[0], name);
        for ours in OUR_CRATES {
            let path = crate_in(checkout, ours);
            let path =
                path.to_str().context("Cargo needs the path of passmode's crates in UTF-8")?;
            text = text.replace(&format!("\"../../{ours}\""), &toml::Value::from(path).to_string());
        }
        let path = folder.join(file);
        fs::create_dir_all(path.parent().expect("it is in the package"))?;
        fs::write(path, text)?;
    }
    // So it starts with the versions that our crates are tested with. Cargo drops the other entries.
    let lock_file = checkout.join("Cargo.lock");
    if lock_file.exists() {
        fs::write(folder.join("Cargo.lock"), fs::read(lock_file)?)?;
    }
    Ok(())
}
