//! Prints a crate's simplified IR for NVPTX, with its inner references marked. It takes the path
//! of `opt`, and then rustc's arguments.

#![feature(rustc_private)]

extern crate rustc_driver;
extern crate rustc_interface;
extern crate rustc_middle;
extern crate rustc_public;

use std::io::Write;
use std::ops::ControlFlow;
use std::process::{Command, Stdio};

use passmode_abi::Lowering;
use passmode_abi::kernel::{Aggregates, Device, Planner};
use passmode_codegen::Context;

fn print_annotated(opt: &str) -> ControlFlow<()> {
    let lowering = Lowering::for_session();
    let planner = Planner { lowering, device: Device::Nvptx, aggregates: Aggregates::Auto };
    let Ok(output) = passmode_codegen::compile(planner, Context { recursion_limit: 128 }) else {
        panic!("the crate does not compile")
    };
    assert!(output.has_inner_references());
    assert_eq!(output.annotate_inner_references("no IR"), "no IR");

    let mut opt = Command::new(opt);
    opt.args(["-S", "-passes=thinlto-pre-link<O3>"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut opt = opt.spawn().unwrap();
    opt.stdin.take().unwrap().write_all(output.ir.as_bytes()).unwrap();
    let simplified = String::from_utf8(opt.wait_with_output().unwrap().stdout).unwrap();
    assert!(!simplified.contains("!invariant.load"));
    print!("{}", output.annotate_inner_references(&simplified));
    ControlFlow::Break(())
}

fn main() {
    // `opt` stands where rustc expects its own name.
    let args: Vec<String> = std::env::args().skip(1).collect();
    let opt = args[0].clone();
    let result = rustc_public::run!(&args, || print_annotated(&opt));
    assert!(matches!(result, Err(rustc_public::CompilerError::Interrupted(()))));
}
