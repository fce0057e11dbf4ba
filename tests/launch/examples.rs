//! The examples give right results.

use std::fs;

use passmode_tests::{passmode, repository, succeeds};

use crate::subject::{gpu, scratch};

/// Runs the README's command, which must launch every example.
fn tour(device: &str, name: &str) {
    let mut run = passmode();
    run.args(["cargo", "run", "--manifest-path", "examples/tour/Cargo.toml"]);
    run.current_dir(repository()).env("CARGO_TARGET_DIR", scratch().join("tour"));
    let output = succeeds(run.env("PASSMODE_DEVICE", device).env_remove("RUSTC_BOOTSTRAP"));
    let (first, results) = output.split_once('\n').unwrap();
    assert_eq!(first, format!("running on {name}"));
    let mut right: Vec<_> =
        results.lines().map(|it| it.strip_suffix("ok").unwrap().trim()).collect();
    right.sort_unstable();

    let files = fs::read_dir(repository().join("examples")).unwrap();
    let files = files.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut examples: Vec<_> =
        files.filter_map(|it| it.strip_suffix(".rs").map(String::from)).collect();
    examples.sort_unstable();
    assert_eq!(right, examples);
}

#[test]
fn the_tour_is_right_on_the_cpu() {
    tour("cpu", "CPU");
}

#[test]
fn the_tour_is_right_on_the_simulator() {
    tour("sim", "PTX simulator");
}

#[test]
fn the_tour_is_right_on_a_gpu() {
    if let Some(device) = gpu() {
        tour("cuda", device.name());
    }
}
