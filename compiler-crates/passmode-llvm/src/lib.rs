//! From LLVM IR text to assembly and objects, inside the process that runs rustc.
//!
//! The crate names no library to link. A program that links the compiler already loads libLLVM,
//! and a second copy would abort at start-up.
//!
//! [`Compiler`] is the way in. [`ir`] is what passes are written with, and [`guards`] lists those
//! that keep LLVM's bugs from reaching a program.

mod compiler;
mod error;
mod ffi;
pub mod guards;
pub mod ir;
mod machine;

pub use crate::compiler::Compiler;
pub use crate::error::{Error, Result};
pub use crate::machine::{Arch, FileType, OptLevel, Target};

// This crate's own tests run without rustc.
#[cfg(test)]
#[link(name = "LLVM-22")]
unsafe extern "C" {}
