#![feature(rustc_private)]

extern crate rustc_driver;
extern crate rustc_interface;
extern crate rustc_middle;
extern crate rustc_public;

use std::ops::ControlFlow;

use rustc_public::CompilerError;
use rustc_public::abi::PassMode;
use rustc_public::mir::mono::Instance;

#[derive(serde::Serialize)]
pub struct Pointer {
    pub bytes: usize,
    pub no_alias: bool,
}

/// The pointers that the first function of a file takes.
///
/// ```
/// #![feature(rustc_private)]
/// assert_eq!(sizes::pointers("input.rs")[0].bytes, 6);
/// ```
pub fn pointers(file: &str) -> Vec<Pointer> {
    let args = [macros::word!(rustc), env!("KIND"), "-O", file].map(String::from);
    match rustc_public::run!(&args, || ControlFlow::<_, ()>::Break(of_first_function())) {
        Err(CompilerError::Interrupted(pointers)) => pointers,
        _ => panic!("{file} does not compile"),
    }
}

fn of_first_function() -> Vec<Pointer> {
    let function = Instance::try_from(rustc_public::all_local_items()[0]).unwrap();
    let mut pointers = Vec::new();
    for argument in function.fn_abi().unwrap().args {
        if let PassMode::Direct(attrs) = argument.mode {
            let bytes = attrs.pointee_size().bytes();
            pointers.push(Pointer { bytes, no_alias: attrs.regular().no_alias });
        }
    }
    pointers
}

#[test]
fn a_cell_may_alias() {
    assert!(!pointers("input.rs")[1].no_alias);
}
