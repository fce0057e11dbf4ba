//! The modules that the simulator takes, and what it says of the others.

use std::fs;
use std::process::Command;

use passmode_launch::sim::Options;
use passmode_launch::{Device, Error, Grid, Module, Record, Result, args};
use passmode_tests::{nvidia_tool, succeeds};

use crate::subject::input;

fn released(extension: &str) -> String {
    fs::read_to_string(input("released/kernels").with_extension(extension)).unwrap()
}

fn load(module: impl AsRef<[u8]>) -> Result<Module> {
    let file = tempfile::Builder::new().prefix("a module, é").tempfile().unwrap();
    fs::write(&file, module).unwrap();
    // SAFETY: a simulated kernel reaches no memory of the host's.
    unsafe {
        Device::simulator(Options::default()).load_files(&file, input("released/kernels.json"))
    }
}

fn mirror(module: &Module) -> Result<[u32; 8]> {
    let mut output = [0_u32; 8];
    let matrix = Record::new().with("data", &mut output).with("width", 4_usize);
    let args = args![&[1_u32, 2, 3, 4, 5, 6, 7, 8], matrix];
    // SAFETY: a block is one row.
    unsafe { module.kernel("mirror")?.launch(Grid::new([1, 2, 1], [4, 1, 1]), args) }?;
    Ok(output)
}

#[track_caller]
fn refusal(module: impl AsRef<[u8]>) -> String {
    match load(module) {
        Err(Error::Load { path, message }) if path.display().to_string().contains('é') => message,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_module_of_the_first_release_runs_however_it_is_saved() {
    let ptx = released("ptx");
    for text in [format!("\u{feff}{}", ptx.replace('\n', "\r\n")), ptx] {
        assert_eq!(mirror(&load(text).unwrap()).unwrap(), [4, 30, 200, 1000, 8, 70, 600, 5000]);
    }
}

#[test]
fn a_cubin_is_refused() {
    let Some(ptxas) = nvidia_tool("ptxas") else { return };
    let (mut ptxas, cubin) = (Command::new(ptxas), tempfile::NamedTempFile::new().unwrap());
    succeeds(
        ptxas.args(["-arch=sm_80", "-o"]).arg(cubin.path()).arg(input("released/kernels.ptx")),
    );
    let message = refusal(fs::read(cubin).unwrap());
    assert!(message.contains("cubin") && message.contains("runs only PTX"), "{message}");
}

#[test]
fn what_is_not_ptx_is_refused_with_the_cause() {
    let ptx = released("ptx");
    let utf_16: Vec<_> =
        format!("\u{feff}{ptx}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(refusal(utf_16), "PTX must be saved as UTF-8");

    let line = ptx.lines().position(|line| line.contains("bar.sync")).unwrap() + 1;
    let message = refusal(ptx.replace("bar.sync", "baz.sync"));
    assert!(message.contains(&format!("line {line}")) && message.contains("baz"), "{message}");
    assert!(!message.contains("older GPU"), "{message}");
    for len in (0..ptx.rfind('}').unwrap()).step_by(37) {
        assert!(load(&ptx[..len]).and_then(|module| mirror(&module)).is_err(), "{len}");
    }
}

#[test]
fn a_manifest_of_other_parameters_is_an_error() {
    let module =
        load(".version 8.1 .target sm_80 .address_size 64 .entry mirror(.param .u32 a) { ret; }");
    let message = mirror(&module.unwrap()).unwrap_err().to_string();
    assert!(message.contains("mirror") && message.contains("parameter"), "{message}");
}
