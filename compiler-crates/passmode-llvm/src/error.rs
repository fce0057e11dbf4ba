use std::io;

pub type Result<T> = std::result::Result<T, Error>;

/// Why LLVM did not finish. The text is LLVM's own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("LLVM cannot read the module: {0}")]
    Parse(String),
    #[error("LLVM finds the module invalid: {0}")]
    Invalid(String),
    #[error("LLVM does not have the target: {0}")]
    Target(String),
    #[error("LLVM cannot run the passes: {0}")]
    Passes(String),
    /// What passes, the linker or the code generator reported before they went on.
    #[error("LLVM cannot compile the module: {}", .0.join("\n"))]
    Reported(Vec<String>),
    #[error("LLVM cannot compile the module: {0}")]
    Fatal(String),
    #[error("NVIDIA's libdevice cannot be used: {0}")]
    Libdevice(String),
    #[error("LLVM crashed")]
    Crash,
    #[error("cannot start a thread for LLVM: {0}")]
    Thread(io::Error),
}

/// An error, with what is known of its place.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub message: String,
    /// The symbol of the function that has the problem, perhaps through inlining.
    pub function: Option<String>,
    /// The name, as LLVM has read it, of the intrinsic whose call is the problem.
    pub intrinsic: Option<String>,
}
