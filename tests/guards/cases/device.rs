//! Makes kernels of the cases in the file that the variable `CASES` names.

#![no_std]
#![feature(f16, portable_simd, ptr_mask)]
#![allow(unused)]

use passmode_device::{Output, kernel};

macro_rules! cases {
    ($(fn $name:ident($a:pat, $b:pat) $body:block)*) => {$(
        #[kernel]
        pub fn $name(inputs: &[[u64; 2]], mut out: Output<u64>) {
            #[inline(always)]
            fn case($a: u64, $b: u64) -> u64 $body
            if let Some((index, out)) = out.element() {
                *out = case(inputs[index][0], inputs[index][1]);
            }
        }
    )*};
}

/// A value in shared memory.
macro_rules! shared {
    ($ty:ty = $value:expr) => {{
        let memory = passmode_device::shared!($ty);
        // SAFETY: A block has one thread.
        unsafe {
            memory.write($value);
            &mut *memory.as_ptr()
        }
    }};
}

include!(env!("CASES"));
