//! Getting the source, and what the machine may lack.

use std::fs;

use crate::world::*;

#[test]
fn a_tarball_becomes_pristine_base_and_series() {
    let world = World::patched();
    let tree = &world.tree;
    assert_eq!(subjects(tree, "base..passmode"), ["Type the attributes", "Fix the middle"]);
    let fixups = git(tree, &["diff", "--name-only", "pristine", "base"]);
    assert_eq!(fixups, ".cargo/config.toml\n.gitmodules\nCargo.lock\nCargo.toml");
    assert!(!read(tree.join("Cargo.toml")).contains("miri"));
    assert!(!read(tree.join("Cargo.lock")).contains("miri"));
    assert_eq!(git(tree, &["status", "--porcelain"]), "");
    assert!(!tree.join("vendor").exists());
    // Bootstrap panics on a missing folder that is no submodule.
    assert_mentions(&read(tree.join(".gitmodules")), &["src/gcc", "src/llvm-project"]);
    assert!(tree.join("library/simd/vendor/x86.rs").exists(), "that one is no vendored crate");
}

#[test]
fn a_wrong_checksum_is_refused_and_leaves_no_tree() {
    let world = World::new();
    let (pinned, damaged) = (sha256(&world.tarball), world.root.join("damaged.tar"));
    write(&damaged, &fs::read(&world.tarball).unwrap()[1..]);
    let error = fails(world.x("build --source").arg(&damaged));
    assert_mentions(&error, &["wrong checksum", "damaged.tar", &pinned, &sha256(&damaged)]);
    assert!(!world.tree.exists());
    succeeds(&mut world.x("build --source rustc.tar"));
}

/// A world whose Debian mirror has the release only in `suite`.
fn with_mirror(suite: &str, version: &str) -> World {
    let world = World::new();
    world.provide("apt-get");
    world.provide("apt-cache");
    write(world.root.join("listing"), format!("{suite} {version}\n"));
    world
}

#[test]
fn debian_is_searched_for_the_release() {
    for (suite, version) in
        [("sid", "1.98.1+dfsg1-7"), ("trixie-backports", "1.98.1+dfsg1-1~bpo13+1")]
    {
        let world = with_mirror(suite, version);
        succeeds(&mut world.x("patch apply"));
        assert_eq!(read(world.tree.join(PUBLIC)), "typed\n");
        let log = world.take_log();
        assert_mentions(&log, &[&format!("--tar-only rustc={version}\n")]);
        let mut calls = log.lines().filter(|call| !call.contains("indextargets"));
        assert!(calls.all(|call| call.contains("-oDir::State::Lists=")), "{log}");
    }
}

#[test]
fn the_suites_that_lack_the_release_are_named() {
    let error = fails(&mut with_mirror("elsewhere", "1.98.1+dfsg1-7").x("patch apply"));
    assert_mentions(&error, &["lists no rustc 1.98.1+dfsg1", "trixie-backports", "--source PATH"]);
}

#[test]
fn the_official_tarball_must_match_its_published_checksum_and_the_pin() {
    let world = World::new();
    replace(world.patch("base.toml"), &sha256(&world.tarball), "another");
    assert_mentions(
        &fails(&mut world.x("patch apply")),
        &["cannot download", "curl is missing", "--source PATH"],
    );

    world.provide("curl");
    let publish = |sum: &str| write(world.root.join("published"), format!("{sum}  rustc.tar.xz\n"));
    publish("0000");
    assert_mentions(&fails(&mut world.x("patch apply")), &["wrong checksum", "0000"]);

    world.pack("1234");
    publish(&sha256(&world.tarball));
    assert_mentions(&fails(&mut world.x("patch apply")), &["at commit 1234"]);

    world.pack(&git(&world.upstream, &["rev-parse", "main"]));
    publish(&sha256(&world.tarball));
    succeeds(&mut world.x("patch apply"));
}

#[test]
fn a_git_checkout_gives_the_pinned_commit_and_stays_as_it_is() {
    let world = World::new();
    git(&world.upstream, &["switch", "--quiet", "series"]);
    write(world.upstream.join("library/lib.rs"), "mine");
    succeeds(&mut world.x("build --source upstream"));
    assert_eq!(git(&world.tree, &["show", &format!("pristine:{PUBLIC}")]), "opaque");
    assert_eq!(read(world.tree.join("library/lib.rs")), "");
    assert_eq!(git(&world.upstream, &["status", "-sb"]), "## series\n M library/lib.rs");
}

#[test]
fn a_git_checkout_must_have_the_backtrace_submodule() {
    let world = World::new();
    let (rust, backtrace) = (&world.upstream, world.upstream.join("library/backtrace"));
    let old = git(rust, &["rev-parse", "main"]);
    write(backtrace.join("lib.rs"), "frames");
    git(&backtrace, &["init", "--quiet"]);
    commit(&backtrace, "Backtrace");
    commit(rust, "Add a submodule");
    replace(world.patch("base.toml"), &old, &git(rust, &["rev-parse", "main"]));

    fs::rename(&backtrace, world.root.join("away")).unwrap();
    let error = fails(&mut world.x("build --source upstream"));
    assert_mentions(&error, &["git submodule update --init library/backtrace"]);
    fs::rename(world.root.join("away"), &backtrace).unwrap();
    succeeds(&mut world.x("build --source upstream"));
    assert_eq!(read(world.tree.join("library/backtrace/lib.rs")), "frames");
}

#[test]
fn an_interrupted_unpacking_starts_again() {
    let world = World::new();
    write(world.cache.join("rust.partial/half a file"), "");
    succeeds(&mut world.x("patch apply --source rustc.tar"));
    assert!(!world.tree.join("half a file").exists());
}

#[test]
fn a_tree_of_another_release_is_left_alone() {
    let world = World::patched();
    replace(world.patch("base.toml"), "version = '1.98.1'", "version = '1.99.0'");
    assert_mentions(&fails(&mut world.x("build")), &["holds rustc 1.98.1, not rustc 1.99.0"]);
}

#[test]
fn missing_tools_are_named_with_one_command() {
    let world = World::new();
    fs::remove_file(world.root.join("bin/c++")).unwrap();
    fs::remove_file(world.root.join("bin/xz")).unwrap();
    let error = fails(&mut world.x("build"));
    assert_mentions(&error, &["missing: xz, c++", "sudo apt-get install xz-utils g++"]);
}

#[test]
fn curl_is_named_if_stage_0_has_to_be_downloaded() {
    let world = World::new();
    fs::remove_file(world.root.join("bin/ar")).unwrap();
    let error = fails(world.x("build").env_remove("PASSMODE_STAGE0"));
    assert_mentions(&error, &["missing: ar, curl", "sudo apt-get install binutils curl"]);
}

#[test]
fn only_root_installs_packages() {
    let world = World::patched();
    world.provide("apt-get");
    fs::remove_file(world.root.join("bin/c++")).unwrap();
    let root = rustix::process::geteuid().is_root();
    assert_eq!(world.x("build").output().unwrap().status.success(), root);
    assert_eq!(world.take_log().contains("apt-get install"), root);
}

#[test]
fn unfit_compilers_are_refused() {
    let world = World::new();
    replace(world.patch("base.toml"), "llvm = 22", "llvm = 23");
    assert_mentions(&fails(&mut world.x("build")), &["is LLVM 22.1.8", "needs LLVM 23"]);
    replace(world.patch("base.toml"), "stage0 = '1.97'", "stage0 = '1.9'");
    assert_mentions(&fails(&mut world.x("build")), &["PASSMODE_STAGE0", "rustc 1.97.1"]);
}

#[test]
fn what_a_chosen_llvm_lacks_is_named_before_the_build() {
    let world = World::patched();
    fs::remove_dir_all(world.root.join("llvm")).unwrap();
    let lacking = ["lacks ld.lld", "lacks FileCheck", "lacks its headers and its shared library"];
    assert_mentions(&fails(&mut world.x("build")), &lacking);
    assert_eq!(world.take_log(), "");
}

#[test]
fn bootstrap_is_told_where_a_chosen_llvm_keeps_its_parts() {
    let world = World::patched();
    let llvm = world.root.join("llvm");
    fs::remove_file(llvm.join("bin/FileCheck")).unwrap();
    write(llvm.join("libexec/llvm/FileCheck"), "");
    succeeds(&mut world.x("build"));
    let run_path = format!("-Clink-arg={}", llvm.join("lib").display());
    let configuration = read(world.cache.join("bootstrap.toml"));
    assert_mentions(&configuration, &["-rpath", &run_path, "libexec/llvm/FileCheck"]);
}

#[test]
fn a_small_disk_is_refused_before_any_work() {
    let world = World::new();
    replace(world.patch("base.toml"), "disk-gib = 0", "disk-gib = 1000000000");
    let error = fails(&mut world.x("build --source rustc.tar"));
    assert_mentions(&error, &["not enough disk space", "PASSMODE_CACHE"]);
    assert!(!world.cache.join("rust.partial").exists());
}
