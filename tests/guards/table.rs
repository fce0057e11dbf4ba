//! The table in `docs/guards.md` is complete.

use std::collections::BTreeSet;
use std::fs;

use passmode_tests::{fails, passmode, repository};

#[test]
fn has_a_row_for_each_guard_and_no_other() {
    let error = fails(passmode().args(["build", "kernel.rs", "--without-guard", "unknown"]));
    let (_, names) = error.split_once("[possible values: ").unwrap();
    let (names, _) = names.split_once(']').unwrap();
    let guards: BTreeSet<_> = names.split(", ").filter(|it| *it != "all").collect();
    let page = fs::read_to_string(repository().join("docs/guards.md")).unwrap();
    let rows = page.lines().filter_map(|it| Some(it.strip_prefix("| `")?.split_once("` |")?.0));
    let rows: BTreeSet<_> = rows.collect();
    let strays: Vec<_> = guards.symmetric_difference(&rows).collect();
    assert!(strays.is_empty(), "not both a guard and a row: {strays:?}");
}
