#[test]
fn the_program_starts() {
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_sizes"));
    assert!(program.arg("input.rs").output().unwrap().stdout.starts_with(b"[{"));
}
