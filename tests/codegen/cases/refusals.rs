//! What would otherwise fail only when a GPU loads the module, or give no kernel at all.
//@ fail: ERROR build
//@ fail: GENERIC build -- --cfg generic
//@ fail: OFFSET build -- --cfg offset
//@ fail: OURS build --target host -- --cfg ours
//@ fail: VTABLE build -- --cfg vtable

use passmode_device::{kernel, shared};

fn tile() -> usize {
    shared!([f32; 6144]).as_ptr() as usize
}

// ERROR: `WARP_SZ` is not a name that PTX allows
#[kernel]
pub fn WARP_SZ() {}

// ERROR: a kernel has no caller to track
#[kernel]
#[track_caller]
pub fn tracked(values: &[u8], to: &mut u8) {
    *to = values[0];
}

#[kernel]
pub fn at_the_limit(to: &mut usize) {
    *to = tile() + tile() + shared!([f32; 6144]).as_ptr() as usize;
}

// ERROR: the kernel has 49153 bytes of static shared memory, and the limit is 49152
// ERROR: fn past_the_limit
// ERROR: aborting due to 3 previous errors
#[kernel]
pub fn past_the_limit(to: &mut usize) {
    *to = tile() + shared!([u8; 24577]).as_ptr() as usize;
}

// OFFSET-COUNT-2: error: PTX allows no offset to a function's address in a constant
// OFFSET-NEXT: refusals.rs:
#[cfg(offset)]
mod offset {
    #[unsafe(no_mangle)]
    pub static mut BEFORE: *const u8 = (super::tile as *const u8).wrapping_sub(1);
    #[unsafe(no_mangle)]
    pub static mut TAGGED: (u8, *const u8) = (0, (super::tile as *const u8).wrapping_add(1));
}

// OURS: error: passmode keeps the symbol `__passmode_data_0` for itself
#[cfg(ours)]
#[unsafe(no_mangle)]
pub static __passmode_data_0: &u8 = &7;

// Each kernel is charged for what it reaches through a vtable, not only the first.
// VTABLE-COUNT-2: the kernel has 50000 bytes of static shared memory
#[cfg(vtable)]
mod vtable {
    use passmode_device::{kernel, shared};

    static LARGE: &(dyn Fn() -> usize + Sync) = &|| shared!([u8; 50000]).as_ptr() as usize;

    #[kernel]
    pub fn one(to: &mut usize) {
        *to = LARGE();
    }

    #[kernel]
    pub fn other(to: &mut usize) {
        *to = LARGE();
    }
}

// GENERIC: error: functions generic over types or consts must be mangled
#[cfg(generic)]
mod generic {
    pub struct Holder<T>(T);

    impl<T> Holder<T> {
        #[passmode_device::kernel]
        pub fn inherits(_: &T) {}
    }
}
