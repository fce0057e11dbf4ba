#![no_std]

use passmode_device::kernel;

macro_rules! kernels {
    ($($module:ident $align:literal $copy:ident $shift:ident $fill:ident $fixed:ident $zero:ident;)*) => {$(
        pub mod $module {
            use super::kernel;

            #[derive(Clone, Copy)]
            #[repr(C, align($align))]
            pub struct Element([u8; $align]);

            #[kernel]
            pub fn $copy(x: &[Element], y: &mut [Element]) {
                y.copy_from_slice(x);
            }

            #[kernel]
            pub fn $shift(_x: &[Element], y: &mut [Element], from: usize, to: usize, bytes: usize) {
                let y = y.as_mut_ptr();
                // SAFETY: The test keeps both ranges within the slice.
                unsafe { y.add(to).cast::<u8>().copy_from(y.add(from).cast(), bytes) }
            }

            #[kernel]
            pub fn $fill(_x: &[Element], y: &mut [Element], byte: u8, bytes: usize) {
                // SAFETY: The test keeps the range within the slice.
                unsafe { y.as_mut_ptr().cast::<u8>().write_bytes(byte, bytes) }
            }

            #[kernel]
            pub fn $fixed(x: &[[Element; 21]], y: &mut [[Element; 21]]) {
                y[0] = x[0];
            }

            #[kernel]
            pub fn $zero(_x: &[Element], y: &mut [[Element; 100]]) {
                y[0] = [Element([0; $align]); 100];
            }
        }
    )*};
}

kernels! {
    one 1 copy1 shift1 fill1 fixed1 zero1;
    two 2 copy2 shift2 fill2 fixed2 zero2;
    four 4 copy4 shift4 fill4 fixed4 zero4;
    eight 8 copy8 shift8 fill8 fixed8 zero8;
    sixteen 16 copy16 shift16 fill16 fixed16 zero16;
}
