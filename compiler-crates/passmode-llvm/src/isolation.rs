//! Turns LLVM's fatal errors into values.
//!
//! LLVM ends the process if its handler of fatal errors returns, and its frames cannot be unwound.
//! So the work gets a thread of its own, which the handler stops for good.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::{Once, mpsc};
use std::{panic, thread};

use llvm_sys::error_handling::{LLVMInstallFatalErrorHandler, LLVMResetFatalErrorHandler};

use crate::{Error, Result};

/// LLVM recurses over expressions. Only the pages that it reaches take memory.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    /// Where an isolated thread sends the reason of a fatal error.
    static REASON: Cell<Option<mpsc::Sender<String>>> = const { Cell::new(None) };
}

extern "C" fn stop_thread(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy().trim_end().to_owned();
    let Some(sender) = REASON.take() else {
        return eprintln!("LLVM ERROR: {reason}");
    };
    sender.send(reason).expect("`isolate` waits");
    loop {
        thread::park();
    }
}

/// Runs `work`. After a fatal error, what it held is never freed.
pub fn isolate<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    static INSTALL: Once = Once::new();
    // SAFETY: LLVM guards the handler with a lock, and ours does not unwind.
    INSTALL.call_once(|| unsafe {
        LLVMResetFatalErrorHandler();
        LLVMInstallFatalErrorHandler(Some(stop_thread));
    });
    let (sender, receiver) = mpsc::channel();
    let builder = thread::Builder::new().name("llvm".into()).stack_size(STACK_BYTES);
    let thread = builder.spawn(move || {
        REASON.set(Some(sender));
        work()
    });
    let thread = thread.map_err(Error::Thread)?;
    match receiver.recv() {
        Ok(reason) => Err(Error::Fatal(reason)),
        // The sender has gone with its thread.
        Err(mpsc::RecvError) => thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
    }
}
