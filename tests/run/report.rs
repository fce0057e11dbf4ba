//! How a program tells its results. Both compilers compile this file into every crate of programs.

use core::hash::{Hash, Hasher};
pub use core::hint::black_box as opaque;
use core::panic::Location;

/// Takes a line of the program, and bytes that it reports.
pub type Sink = extern "C" fn(u32, *const u8, usize);

pub struct Report {
    sink: Sink,
    line: u32,
}

impl Hasher for Report {
    #[inline(never)]
    fn write(&mut self, bytes: &[u8]) {
        (self.sink)(self.line, bytes.as_ptr(), bytes.len());
    }

    fn finish(&self) -> u64 {
        0
    }
}

impl core::fmt::Write for Report {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.write(text.as_bytes());
        Ok(())
    }
}

impl Report {
    pub fn new(sink: Sink) -> Report {
        Report { sink, line: 0 }
    }

    /// `Hash` serves as a way to walk a value without its padding. Nothing is hashed.
    #[track_caller]
    pub fn put(&mut self, value: impl Hash) {
        self.line = Location::caller().line();
        value.hash(self);
    }

    #[track_caller]
    pub fn text(&mut self, text: core::fmt::Arguments<'_>) {
        self.line = Location::caller().line();
        core::fmt::write(self, text).unwrap();
    }

    /// Rust leaves the bits of a computed NaN open, so all count as one.
    #[track_caller]
    pub fn floats<F: Float, const N: usize>(&mut self, values: [F; N]) {
        for value in values {
            self.put(value.bits());
        }
    }
}

pub trait Float {
    fn bits(self) -> u128;
}

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Float for $float {
            #[inline(never)]
            fn bits(self) -> u128 {
                if self.is_nan() { u128::MAX } else { self.to_bits().into() }
            }
        }
    )*};
}
floats!(f16 f32 f64 f128);

/// Calls `each` with every ordered pair of `values`, which it hides from the optimizer.
pub fn pairs<T: Copy>(values: &[T], mut each: impl FnMut(T, T)) {
    for &a in opaque(values) {
        for &b in opaque(values) {
            each(a, b);
        }
    }
}

/// On a GPU, the memory that takes the records: a word with the number of bytes that follow, and
/// then for each record its line and its length as 4 bytes each, and its bytes.
pub static mut LOG: *mut u32 = core::ptr::null_mut();

pub extern "C" fn append_to_log(line: u32, bytes: *const u8, length: usize) {
    // SAFETY: one thread runs, and the simulator reports an access past the end of the log.
    unsafe {
        let end = LOG.add(1).byte_add(*LOG as usize);
        end.cast::<[u32; 2]>().write_unaligned([line, length as u32]);
        end.add(2).cast::<u8>().copy_from_nonoverlapping(bytes, length);
        *LOG += 8 + length as u32;
    }
}

/// Exports the programs. On a GPU, the kernel `run` calls the one that it is given the name of.
#[macro_export]
macro_rules! export {
    ($($program:ident)*) => {
        mod entries {
            use $crate::report::{Report, Sink};
            $(
                #[inline(never)]
                #[unsafe(export_name = concat!("run_", stringify!($program)))]
                pub extern "C" fn $program(sink: Sink) {
                    $crate::programs::$program(&mut Report::new(sink));
                }
            )*
        }

        #[cfg(any(target_arch = "nvptx64", target_arch = "amdgpu"))]
        #[unsafe(no_mangle)]
        unsafe extern "gpu-kernel" fn run(name: *const u8, length: usize, log: *mut u32) {
            // SAFETY: the launch has one thread, and passes the parts of a slice.
            let name = unsafe {
                $crate::report::LOG = log;
                core::slice::from_raw_parts(name, length)
            };
            let sink = $crate::report::opaque($crate::report::append_to_log as $crate::report::Sink);
            $(if name == stringify!($program).as_bytes() { entries::$program(sink) })*
        }
    };
}
