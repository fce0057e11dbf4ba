//! `./x patch check`.

use crate::world::*;

fn export_a_third_patch(world: &World, contents: &str) {
    write(world.tree.join(PUBLIC), contents);
    commit(&world.tree, "Third");
    succeeds(&mut world.x("patch export"));
}

#[test]
fn a_patch_that_differs_from_its_export_fails() {
    let world = World::patched();
    assert_mentions(&succeeds(&mut world.x("patch check")), &["2 patches"]);
    replace(world.patch(SECOND), "+two", "+deux");
    assert_mentions(
        &fails(&mut world.x("patch check")),
        &[SECOND, "differs from its export", "index "],
    );
    assert_eq!(read(world.tree.join(MIDDLE)), "two\n");
}

#[test]
fn a_patch_outside_the_series_fails() {
    let world = World::patched();
    write(world.patch("series"), FIRST);
    assert_mentions(&fails(&mut world.x("patch check")), &["does not list", SECOND]);
}

#[test]
fn every_patch_must_be_formatted_and_tidy_by_itself() {
    for fault in ["UNFORMATTED", "UNTIDY"] {
        let world = World::patched();
        export_a_third_patch(&world, fault);
        export_a_third_patch(&world, "mended\n");
        assert_mentions(&fails(&mut world.x("patch check")), &["0003-Third.patch", PUBLIC, fault]);
    }
}

#[test]
fn the_style_of_a_patch_is_checked_again_only_when_its_files_change() {
    let world = World::patched();
    let checked = || {
        let output = world.x("patch check").output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap().matches("checking the style").count()
    };
    assert_eq!([checked(), checked()], [2, 0]);
    export_a_third_patch(&world, "third\n");
    assert_eq!(checked(), 1);
    export_a_third_patch(&world, "UNTIDY");
    for _ in 0..2 {
        assert_mentions(&fails(&mut world.x("patch check")), &["0004-Third.patch"]);
    }
}

#[test]
fn each_prefix_is_tested_once_with_the_tests_that_it_adds() {
    let world = World::built();
    world.hook(r#"[ "$1" != test ] || echo "saw" $(cat compiler/*/lib.rs) "$6" >> "$WORLD/log""#);
    let report = succeeds(&mut world.x("patch check --each"));
    assert_mentions(&report, &[&format!("{FIRST}: 2 passed"), &format!("{SECOND}: 4 passed")]);
    let log = world.take_log();
    assert_eq!(
        log.lines().filter(|line| line.starts_with("saw")).collect::<Vec<_>>(),
        [
            "saw one typed tests/ui-fulldeps/rustc_public",
            "saw two typed tests/ui-fulldeps/rustc_public",
            "saw two typed tests/ui/new.rs",
        ],
    );
    assert_eq!(succeeds(&mut world.x("patch check --each")).matches("passed earlier").count(), 2);
    succeeds(&mut world.x("build"));
    assert_eq!(world.take_log(), "");
}

#[test]
fn a_failing_prefix_is_named_and_the_whole_series_restored() {
    let world = World::patched();
    export_a_third_patch(&world, "BROKEN\n");
    export_a_third_patch(&world, "mended\n");
    for _ in 0..2 {
        assert_mentions(
            &fails(&mut world.x("patch check --each")),
            &["fails after 0003-Third.patch"],
        );
        assert_eq!(read(world.tree.join(PUBLIC)), "mended\n");
    }
}

#[test]
fn a_killed_run_loses_no_patch_and_resumes() {
    let world = World::patched();
    export_a_third_patch(&world, "third\n");
    world.hook("if grep -q two compiler/*/lib.rs; then kill -KILL $PPID; exit; fi");
    assert_eq!(world.x("patch check --each").output().unwrap().status.code(), None);
    world.hook("");
    succeeds(&mut world.x("patch export"));
    assert_eq!(read(world.patch("series")).lines().count(), 3);
    assert_eq!(read(world.tree.join(PUBLIC)), "third\n");
    assert_eq!(succeeds(&mut world.x("patch check --each")).matches("passed earlier").count(), 1);
}

#[test]
fn each_refuses_a_tree_with_unexported_work() {
    let world = World::patched();
    write(world.tree.join(MIDDLE), "mine\n");
    assert_mentions(&fails(&mut world.x("patch check --each")), &["not in patches/"]);
    commit(&world.tree, "Mine");
    assert_mentions(&fails(&mut world.x("patch check --each")), &["not in patches/"]);
    assert_eq!(read(world.tree.join(MIDDLE)), "mine\n");
}
