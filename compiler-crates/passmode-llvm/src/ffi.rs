//! The C API's ways with strings, buffers and lists.

use std::ffi::{CStr, CString, c_char};
use std::slice;

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMMemoryBufferRef;

/// For the names of targets, processors, passes and options.
pub fn c_string(text: &str) -> CString {
    CString::new(text).expect("a command line has no NUL")
}

/// Takes over a string that LLVM has allocated for the caller.
///
/// # Safety
///
/// `message` is null, or such a string that nothing else frees.
pub unsafe fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: The caller promises a C string, which is freed only after it is copied.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// Copies a string that LLVM keeps.
///
/// # Safety
///
/// `start` points to `length` bytes, unless `length` is 0.
pub unsafe fn copy_string(start: *const c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    // SAFETY: The caller promises these bytes.
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(start.cast(), length) }).into_owned()
}

/// The items of one of LLVM's linked lists, which ends with a null pointer.
pub fn list<T>(first: *mut T, next: impl Fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let (mut items, mut item) = (Vec::new(), first);
    while !item.is_null() {
        items.push(item);
        item = next(item);
    }
    items
}

/// Bytes that LLVM has allocated.
pub struct Buffer(LLVMMemoryBufferRef);

impl Buffer {
    /// The copy ends with the NUL that LLVM's parser needs.
    pub fn copy_of(bytes: &[u8]) -> Buffer {
        // SAFETY: The pointer and the length are those of one slice.
        Buffer(unsafe {
            LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), NO_NAME)
        })
    }

    /// # Safety
    ///
    /// `raw` is a buffer that nothing else frees.
    pub unsafe fn own(raw: LLVMMemoryBufferRef) -> Buffer {
        Buffer(raw)
    }

    pub fn raw(&self) -> LLVMMemoryBufferRef {
        self.0
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: The buffer lives as long as `self`, and never changes.
        unsafe {
            slice::from_raw_parts(LLVMGetBufferStart(self.0).cast(), LLVMGetBufferSize(self.0))
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: `self` is the only owner.
        unsafe { LLVMDisposeMemoryBuffer(self.0) }
    }
}

pub const NO_NAME: *const c_char = c"".as_ptr();
