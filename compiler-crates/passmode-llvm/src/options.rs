//! LLVM's command-line options, which are global to the process.

use llvm_sys::core::LLVMShutdown;
use llvm_sys::support::LLVMParseCommandLineOptions;

use crate::ffi::{NO_NAME, c_string};

pub fn name(option: &str) -> &str {
    let option = option.trim_start_matches('-');
    option.split_once('=').map_or(option, |(name, _)| name)
}

/// LLVM ignores one that it does not know.
pub fn set(options: &[&str]) {
    if options.is_empty() {
        return;
    }
    let words: Vec<_> = ["passmode"].iter().chain(options).map(|word| c_string(word)).collect();
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: The list has so many C strings, which outlive the call.
    unsafe { LLVMParseCommandLineOptions(pointers.len() as i32, pointers.as_ptr(), NO_NAME) }
}

/// Ends LLVM, which then prints the reports that options such as `-time-passes` ask for.
///
/// # Safety
///
/// Nothing in the process may be using LLVM, or use it afterwards.
pub unsafe fn shut_down() {
    // SAFETY: The caller promises it.
    unsafe { LLVMShutdown() }
}
