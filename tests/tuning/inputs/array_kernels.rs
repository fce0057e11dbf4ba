#![no_std]

macro_rules! kernels {
    ($($name:ident)*) => {
        pub mod kernels {$(
            #[passmode_device::kernel]
            pub fn $name(x: &[[u32; 16]], y: &mut [u32]) {
                y[0] = super::$name(x[0]);
            }
        )*}
    };
}

include!("arrays.rs");
