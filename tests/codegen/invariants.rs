//! The rules about our own source that `docs/architecture.md` lists.

use std::fs;
use std::path::Path;
use std::process::Command;

use passmode_tests::{llvm_tool, prefix, repository, succeeds};
use walkdir::WalkDir;

fn sources(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

fn crate_text(name: &str) -> String {
    let folder = repository().join("compiler-crates").join(name);
    sources(&folder.join("src")) + &sources(&folder.join("Cargo.toml"))
}

#[test]
fn the_backend_names_no_compiler_crate_but_rustc_public() {
    for name in ["passmode-abi", "passmode-codegen"] {
        let text = crate_text(name);
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut named: Vec<_> = words.filter(|word| word.starts_with("rustc_")).collect();
        named.sort_unstable();
        named.dedup();
        assert_eq!(named, ["rustc_private", "rustc_public"], "{name}");
    }
}

#[test]
fn the_driver_uses_the_compilers_internals_only_where_it_starts_it() {
    let starting = ["main.rs", "rustc.rs", "cargo/rustflags.rs", "cargo/wrapper.rs"];
    let root = repository().join("compiler-crates/passmode/src");
    let mut checked = 0;
    for entry in WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        if path.is_file() && starting.iter().all(|name| path != root.join(name)) {
            let text = fs::read_to_string(&path).unwrap();
            let paths = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
            for used in paths.flat_map(|path| path.split("::").take(path.matches("::").count())) {
                let is_open = ["rustc_public", "rustc_demangle"].contains(&used);
                assert!(is_open || !used.starts_with("rustc_"), "{}: {used}", path.display());
            }
            checked += 1;
        }
    }
    assert!(checked > starting.len());
}

#[test]
fn the_backend_makes_no_debug_string_to_parse() {
    for name in ["passmode-abi", "passmode-codegen"] {
        for line in crate_text(name).lines().filter(|line| line.contains("?}")) {
            assert!(line.contains("unreachable!") || line.contains("#[error"), "{name}: {line}");
        }
    }
}

#[test]
fn the_abi_crate_does_not_know_the_backend() {
    assert!(!crate_text("passmode-abi").replace('_', "-").contains("passmode-codegen"));
}

#[test]
fn the_llvm_crate_knows_nothing_of_rustc() {
    // Nor does any of our crates that it depends on.
    let mut pending = vec!["passmode-llvm".to_owned()];
    while let Some(name) = pending.pop() {
        let text = crate_text(&name);
        assert!(!text.contains("rustc_private") && !text.contains("extern crate"), "{name}");
        for path in text.split("path = \"").skip(1) {
            pending.push(path.split('"').next().unwrap().trim_start_matches("../").into());
        }
    }
}

#[test]
fn the_driver_has_rustcs_libllvm_and_no_other() {
    let llvm_of = |program: &str| {
        let libraries = succeeds(Command::new("ldd").arg(prefix().join("bin").join(program)));
        let paths = libraries.split_whitespace().filter(|word| word.contains("/libLLVM"));
        paths.map(|path| fs::canonicalize(path).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(llvm_of("passmode").len(), 1);
    assert_eq!(llvm_of("passmode"), llvm_of("rustc"));
    let mut symbols = llvm_tool("llvm-nm");
    let defined = succeeds(
        symbols
            .args(["--defined-only", "--extern-only", "--no-sort"])
            .arg(prefix().join("bin/passmode")),
    );
    assert!(!defined.contains(" LLVMContextCreate\n"), "LLVM is linked in");
}
