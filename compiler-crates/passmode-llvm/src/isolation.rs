//! Turns LLVM's fatal errors and crashes into values.
//!
//! LLVM ends the process if its handler of fatal errors returns, and its frames cannot be unwound.
//! So the work gets a thread of its own, which the handler stops for good.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};
use std::sync::OnceLock;
use std::sync::mpsc::{self, SyncSender};
use std::{mem, panic, ptr, thread};

use llvm_sys::error_handling::{LLVMInstallFatalErrorHandler, LLVMResetFatalErrorHandler};

use crate::{Error, Result};

/// LLVM recurses over expressions. Only the pages that it reaches take memory.
const STACK_BYTES: usize = 256 << 20;

/// AMDGPU's code generator crashes on some intrinsics that the processor lacks.
const CRASHES: [c_int; 3] = [libc::SIGSEGV, libc::SIGILL, libc::SIGFPE];

/// What each of those signals did before.
static EARLIER_ACTIONS: OnceLock<[libc::sigaction; CRASHES.len()]> = OnceLock::new();

thread_local! {
    /// Where an isolated thread says why it stops. The channel has room, so sending allocates nothing.
    static FAILURE: Cell<Option<SyncSender<Error>>> = const { Cell::new(None) };
}

/// Returns only on a thread that is not isolated.
fn stop_thread(error: Error) {
    if let Ok(Some(sender)) = FAILURE.try_with(Cell::take) {
        sender.send(error).expect("`isolate` waits");
        loop {
            thread::park();
        }
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    stop_thread(Error::Fatal(reason.trim_end().into()));
    eprintln!("LLVM ERROR: {reason}");
}

extern "C" fn on_crash(_: c_int) {
    stop_thread(Error::Crash);
    // The crash is somebody else's. It happens again when this returns, and goes to them.
    for (&signal, action) in CRASHES.iter().zip(EARLIER_ACTIONS.get().into_iter().flatten()) {
        // SAFETY: The action is one that the system gave for this signal.
        unsafe { libc::sigaction(signal, action, ptr::null_mut()) };
    }
}

fn install_handlers() -> [libc::sigaction; CRASHES.len()] {
    // SAFETY: LLVM guards its handler with a lock. Zeros are a valid `sigaction`, and each handler
    // has the type that its caller expects.
    unsafe {
        LLVMResetFatalErrorHandler();
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_crash as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_ONSTACK;
        CRASHES.map(|signal| {
            let mut earlier = mem::zeroed();
            libc::sigaction(signal, &action, &mut earlier);
            earlier
        })
    }
}

/// Runs `work`. After a fatal error or a crash, what it held is never freed.
pub fn isolate<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    EARLIER_ACTIONS.get_or_init(install_handlers);
    let (sender, receiver) = mpsc::sync_channel(1);
    let builder = thread::Builder::new().name("llvm".into()).stack_size(STACK_BYTES);
    let thread = builder.spawn(move || {
        FAILURE.set(Some(sender));
        work()
    });
    let thread = thread.map_err(Error::Thread)?;
    match receiver.recv() {
        Ok(error) => Err(error),
        // The sender has gone with its thread.
        Err(mpsc::RecvError) => thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
    }
}
