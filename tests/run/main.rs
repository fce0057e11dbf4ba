//! Compiled code is run on the host and, as PTX, on the simulator. It must do what rustc's does.

#![feature(f128)]

mod accuracy;
mod compilers;
mod faults;
mod float_modes;
mod generator;
mod limits;
mod registry;
mod runner;
mod signatures;
mod simulated;
mod topics;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Completion, Trial};
use passmode_tests::known_failures::{Suite, a_listed_test_must_still_fail};

const SUITE: Suite = Suite("run");

/// A test that fails by panicking.
fn test(name: impl Into<String>, body: impl FnOnce() + Send + 'static) -> Trial {
    SUITE.test(name.into(), || {
        body();
        Ok(Completion::Completed)
    })
}

/// The same, but reported as skipped without NVIDIA's tools.
fn test_with_ptxas(name: impl Into<String>, body: impl FnOnce() + Send + 'static) -> Trial {
    test(name, body).with_ignored_flag(passmode_tests::cuda().is_none())
}

fn main() -> ExitCode {
    runner::serve_if_asked();
    compilers::clear_scratch();
    let all = [
        registry::tests(),
        topics::tests(),
        signatures::tests(),
        limits::tests(),
        accuracy::tests(),
        faults::tests(),
        float_modes::tests(),
        vec![test("a_listed_test_must_still_fail", a_listed_test_must_still_fail)],
    ];
    SUITE.run(&Arguments::from_args(), all.into_iter().flatten().collect())
}
