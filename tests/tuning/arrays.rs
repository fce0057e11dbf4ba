//! Loops over arrays live in registers.

use crate::{Loaded, bytes_of};

macro_rules! kernels {
    ($($name:ident)*) => {
        const KERNELS: &[(&str, fn([u32; 16]) -> u32)] = &[$((stringify!($name), $name)),*];
    };
}

include!("inputs/arrays.rs");

#[test]
fn loops_over_arrays_use_no_stack() {
    let (mut loaded, mut random) = (Loaded::input("array_kernels.rs"), fastrand::Rng::with_seed(1));
    for &(kernel, right) in KERNELS {
        let (x, mut y) = ([(); 16].map(|()| random.u32(..)), [0; 4]);
        let counters = loaded.run((kernel, 1), (&bytes_of(x), &mut y), [1, 1], &[]).unwrap();
        assert_eq!(u32::from_le_bytes(y), right(x), "{kernel}");
        assert_eq!(counters.local_load_bytes + counters.local_store_bytes, 0, "{kernel}");
    }
}
