//! The benchmark kernels: compiling them four ways, and reading their machine code.

mod bundle;
mod counts;
mod parameters;
pub mod real;
mod rustc_nvptx;

use std::path::Path;
use std::process::Command;

pub use self::bundle::{manifest, write_cubins, write_host_modules, write_our_ptx, write_ptx};
pub use self::counts::{Accesses, Counts, Row, count_bundle};
pub use self::rustc_nvptx::RustcNvptx;

/// The GPU for which the benchmarks are compiled.
pub const CPU: &str = "sm_90";

/// One of the programs in NVIDIA's toolkit.
pub fn cuda_tool(cuda: &Path, name: &str) -> Command {
    Command::new(cuda.join("bin").join(name))
}
