//! `--stage 2`: what it adds to the toolchain, and for how long.

use std::fs;

use crate::world::*;

const PUBLIC_CRATE: &str = "lib/rustlib/fake-host/lib/librustc_public-2.rmeta";
const ADDED: [&str; 5] = [
    PUBLIC_CRATE,
    "lib/librustc_driver-2.so",
    "lib/rustlib/fake-host/lib/libLLVM-22.so",
    "bin/rustdoc",
    "bin/cargo",
];

fn added_in(prefix: &std::path::Path) -> usize {
    ADDED.iter().filter(|name| prefix.join(name).exists()).count()
}

#[test]
fn it_is_built_on_request_and_once() {
    let world = World::built();
    let prefix = world.cache.join("toolchain");
    assert_eq!(added_in(&prefix), 0);
    succeeds(&mut world.x("build --stage 2 --keep-toolchain"));
    let log = world.take_log();
    assert!(log.contains("--stage 2 --keep-stage-std 1") && !log.contains("\nstd\n"), "{log}");
    assert_eq!(added_in(&prefix), ADDED.len());
    succeeds(&mut world.x("build"));
    succeeds(world.x("build").env("PASSMODE_STAGE", "2"));
    assert_eq!((world.take_log().as_str(), added_in(&prefix)), ("", ADDED.len()));
}

#[test]
fn it_follows_an_edit_or_goes() {
    let world = World::patched();
    let prefix = world.cache.join("toolchain");
    succeeds(&mut world.x("build --stage 2"));
    write(world.tree.join(PUBLIC), "edited\n");
    succeeds(&mut world.x("build --stage 2"));
    assert_eq!(read(prefix.join(PUBLIC_CRATE)), "two\nedited\n");

    write(world.tree.join(PUBLIC), "again\n");
    let said = String::from_utf8(world.x("build").output().unwrap().stderr).unwrap();
    assert_mentions(&said, &["`--stage 2` builds it again"]);
    assert_eq!(added_in(&prefix), 0);
}

#[test]
fn a_failure_in_it_keeps_the_last_toolchain() {
    let world = World::patched();
    succeeds(&mut world.x("build --stage 2"));
    write(world.tree.join(PUBLIC), "edited\n");
    world.hook(r#"[ "$3" != 2 ] || exit 1"#);
    assert_mentions(&fails(&mut world.x("build --stage 2")), &["x.py failed"]);
    assert_eq!(read(world.cache.join("toolchain").join(PUBLIC_CRATE)), "two\ntyped\n");
}

#[test]
fn an_installation_has_it_only_on_request() {
    let world = World::patched();
    for name in ["LICENSE-APACHE", "LICENSE-MIT", "COPYRIGHT"] {
        write(world.checkout.join(name), "");
        write(world.tree.join(name), "");
    }
    succeeds(&mut world.x("build --stage 2"));
    succeeds(&mut world.x("install --prefix one"));
    succeeds(&mut world.x("install --prefix two --stage 2"));
    fs::remove_dir_all(&world.cache).unwrap();
    assert_eq!(added_in(&world.root.join("one/lib/passmode")), 0);
    assert_eq!(added_in(&world.root.join("two/lib/passmode")), ADDED.len());
}
