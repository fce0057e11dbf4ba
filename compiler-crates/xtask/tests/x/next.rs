//! `./x patch next`, on a release in which a file has moved and a word has changed.

use std::fs;

use crate::world::*;

const MOVED: &str = "compiler/rustc_types/lib.rs";
const PORT: &str = r#"
merged = []
renamed = [["-opaque", "-hidden"]]
moved."compiler/rustc_middle/lib.rs" = ["library/lib.rs", "compiler/rustc_types/lib.rs"]
"#;
const NEXT: &str = "patch next --source rustc.tar";

fn with_next_release() -> World {
    let world = World::built();
    write(world.upstream.join(PUBLIC), "hidden\n");
    write(world.upstream.join(MOVED), "one\n");
    fs::remove_file(world.upstream.join(MIDDLE)).unwrap();
    commit(&world.upstream, "Next release");
    let (old, new) = ["main~", "main"].map(|it| git(&world.upstream, &["rev-parse", it])).into();
    let (pin, old_sum) = (read(world.patch("base.toml")), sha256(&world.tarball));
    world.pack(&new);
    let pin = pin.replace(&old, &new).replace(&old_sum, &sha256(&world.tarball));
    write(world.patch("next/base.toml"), pin.replace("1.98.1", "1.99.1"));
    write(world.patch("next/port.toml"), PORT);
    write(world.checkout.join("docs/patches.md"), "| 0001 | A | |\n| 0002 | B | |\n");
    world
}

#[test]
fn the_series_is_fitted_built_by_our_compiler_and_tested() {
    let world = with_next_release();
    let said = succeeds(&mut world.x(NEXT));
    assert_mentions(&said, &["2 patches apply to rustc 1.99.1", "2 passed"]);
    let next = world.cache.join("next");
    assert_eq!(read(next.join("rust").join(PUBLIC)), "typed\n");
    assert_eq!(read(next.join("rust").join(MOVED)), "two\n");
    assert_mentions(&read(next.join("bootstrap.toml")), &["next/stage0/bin/rustc"]);
    assert_eq!(read(next.join("stage0/lib/librustc_driver.so")), "two\ntyped\n");
    assert_mentions(&world.take_log(), &["x.py --skip-stage0-validation test"]);

    write(world.root.join("rustc-results"), "test result: FAILED. 1 passed; 1 failed\n");
    assert_mentions(&fails(&mut world.x(NEXT)), &["rustc_public fails on rustc 1.99.1"]);
}

#[test]
fn a_hunk_follows_the_lines_of_an_earlier_patch_into_a_moved_file() {
    let world = with_next_release();
    write(world.tree.join(MIDDLE), "three\n");
    commit(&world.tree, "Third");
    succeeds(&mut world.x("patch export"));
    let table = world.checkout.join("docs/patches.md");
    write(&table, read(&table) + "| 0003 | C | 0002 |\n");
    succeeds(&mut world.x(&format!("{NEXT} --apply-only")));
    assert_eq!(read(world.cache.join("next/rust").join(MOVED)), "three\n");
}

#[test]
fn a_patch_that_does_not_fit_is_named_and_can_be_dropped_or_mended() {
    let world = with_next_release();
    let apply = || world.x(&format!("{NEXT} --apply-only"));
    replace(world.patch("next/port.toml"), "-hidden", "-other");
    assert_mentions(&fails(&mut apply()), &[FIRST, "port.toml"]);

    let header = format!("diff --git a/{PUBLIC} b/{PUBLIC}\n--- a/{PUBLIC}\n+++ b/{PUBLIC}\n");
    write(world.patch("next/Type-the-attributes.diff"), header + "@@ -1 +1 @@\n-hidden\n+own\n");
    succeeds(&mut apply());
    assert_eq!(read(world.cache.join("next/rust").join(PUBLIC)), "own\n");

    replace(world.patch("next/port.toml"), "merged = []", "merged = ['attributes.patch']");
    assert_mentions(&succeeds(&mut apply()), &["1 patches apply"]);
    assert_eq!(world.take_log(), "");
}
