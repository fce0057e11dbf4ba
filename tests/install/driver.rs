//! Plain `cargo +NAME` on somebody's driver, with a toolchain of stage 2.

use std::path::Path;
use std::process::Command;

use passmode_tests::{prefix, repository, skip, succeeds};

use crate::user::{CACHE, as_a_user, x};
use crate::with_checkout_and_cache_hidden;

/// Nothing but the linked toolchain is in this rustup's home, so none can lend a program.
const WORK: &str = r#"
    export RUSTUP_HOME="$PWD/rustup"
    rustup toolchain link patched "$TOOLCHAIN"
    cd driver
    cargo +patched build
    cargo +patched test
    cargo +patched run -- input.rs
    LD_LIBRARY_PATH="$(rustc +patched --print sysroot)/lib" target/debug/sizes input.rs
"#;
const POINTERS: &str = r#"[{"bytes":6,"no_alias":true},{"bytes":8,"no_alias":false}]"#;

fn has_stage2() -> bool {
    let is_built = prefix().join("bin/rustdoc").exists();
    if !is_built {
        skip("this needs stage 2: run `./x test --stage 2 install`");
    }
    is_built
}

/// `shell` runs [`WORK`].
fn assert_works(mut shell: Command, toolchain: &Path) {
    let folder = tempfile::Builder::new().prefix("my backend é").tempdir().unwrap();
    let driver = repository().join("tests/install/inputs/driver");
    succeeds(Command::new("cp").arg("-r").arg(driver).arg(folder.path()));
    // For the versions of the registry's crates.
    std::fs::copy(repository().join("Cargo.lock"), folder.path().join("driver/Cargo.lock"))
        .unwrap();
    as_a_user(&mut shell, Path::new("/nowhere")).env("TOOLCHAIN", toolchain);
    let printed = succeeds(shell.current_dir(&folder));
    // In the library, in its example and in the program.
    assert_eq!(printed.matches("test result: ok. 1 passed").count(), 3, "{printed}");
    assert_eq!(printed.lines().filter(|line| *line == POINTERS).count(), 2, "{printed}");
}

#[test]
fn plain_cargo_works_with_the_checkouts_toolchain() {
    if has_stage2() {
        let mut shell = Command::new("sh");
        shell.args(["-ec", WORK]);
        assert_works(shell, &prefix());
    }
}

#[test]
fn plain_cargo_works_with_an_installation() {
    if has_stage2() {
        let installed = tempfile::Builder::new().prefix("outils à moi").tempdir().unwrap();
        let turn = CACHE.lock();
        succeeds(x(repository()).args(["install", "--stage=2", "--prefix"]).arg(installed.path()));
        drop(turn);
        assert_works(with_checkout_and_cache_hidden(WORK), &installed.path().join("lib/passmode"));
    }
}
