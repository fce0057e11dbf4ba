//! The `passmode` command.

#![feature(rustc_private)]

extern crate rustc_codegen_llvm;
// Not `rustc_driver`, the shared library: binding its symbols takes longer than compiling a kernel.
extern crate rustc_driver_impl as rustc_driver;
extern crate rustc_interface;
extern crate rustc_middle;
extern crate rustc_public;
extern crate rustc_session;
extern crate rustc_span;
extern crate rustc_target;

mod abi;
mod build;
mod cargo;
mod cli;
mod output;
mod queries;
mod rustc;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::cli::{Cli, Command};

fn run() -> Result<ExitCode> {
    rustc::ensure_started_by_path()?;
    if cargo::wrapper::is_wanted() {
        return cargo::wrapper::run();
    }
    match Cli::parse().command {
        Command::Abi(args) => abi::run(args),
        Command::Build(args) => build::run(args),
        Command::Cargo(command) => cargo::run(*command),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        if !error.is::<rustc::Reported>() {
            output::remark(format_args!("error: {error:#}"));
        }
        ExitCode::FAILURE
    })
}
