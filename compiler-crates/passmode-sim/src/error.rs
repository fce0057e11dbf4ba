use crate::Finding;

/// What this crate's functions return.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a module does not load, or a launch does not succeed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The PTX is malformed, or uses something that the simulator lacks.
    #[error("PTX line {line}: {message}")]
    #[allow(missing_docs)]
    Ptx { line: u32, message: String },
    /// The kernel did something wrong.
    #[error(transparent)]
    Finding(Box<Finding>),
    /// The launch does not fit the kernel or a GPU.
    #[error("{0}")]
    Launch(String),
    /// An allocation of this size is refused.
    #[error("the simulator has no room for {0} bytes")]
    OutOfMemory(usize),
    /// The host named bytes that are not allocated.
    #[error("the bytes at {0:#x} are not allocated")]
    Address(u64),
}

impl Error {
    pub(crate) fn at(line: u32, message: impl Into<String>) -> Error {
        Error::Ptx { line, message: message.into() }
    }
}
