//! The GPU behind `inputs/libcuda.c`: the simulator, as a table of C functions.
//!
//! Only the mock calls them, and it passes on the pointers that `cuda.h` describes. That is what
//! each `unsafe fn` here needs.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int};
use std::sync::Once;
use std::{env, mem, ptr, slice};

use libloading::Library;
use passmode_launch::sim::{Launch, Module, Options, Simulator};

/// Holds the mock's path, in a process that is to use it.
pub const LIBRARY: &str = "PASSMODE_TEST_MOCK";

thread_local! {
    static SIMULATOR: RefCell<Simulator> = Simulator::new(Options::default()).into();
}

#[repr(C)]
struct Gpu {
    allocate: extern "C" fn(usize) -> u64,
    free: extern "C" fn(u64) -> bool,
    write: unsafe extern "C" fn(u64, *const u8, usize) -> bool,
    read: unsafe extern "C" fn(*mut u8, u64, usize) -> bool,
    copy: extern "C" fn(u64, u64, usize) -> bool,
    load: unsafe extern "C" fn(*const c_char, *mut u8, usize) -> Option<Box<Module>>,
    unload: extern "C" fn(Box<Module>),
    find: unsafe extern "C" fn(&Module, *const c_char, *mut c_int) -> bool,
    launch: unsafe extern "C" fn(&Module, *const c_char, &Size, &Size, u32, Parameters) -> bool,
}

type Size = [u32; 3];
type Parameters = *const *const u8;

static GPU: Gpu = Gpu { allocate, free, write, read, copy, load, unload, find, launch };

/// Does nothing in a process that has no mock.
pub fn attach() {
    static ATTACHED: Once = Once::new();
    let Some(path) = env::var_os(LIBRARY) else { return };
    ATTACHED.call_once(|| {
        // SAFETY: the parent process has built the library, whose function has this type.
        unsafe {
            let mock = Library::new(path).unwrap();
            mock.get::<extern "C" fn(&'static Gpu)>(b"mock_attach").unwrap()(&GPU);
            mem::forget(mock);
        }
    });
}

extern "C" fn allocate(size: usize) -> u64 {
    SIMULATOR.with_borrow_mut(|it| it.allocate(size, 1)).unwrap()
}

extern "C" fn free(address: u64) -> bool {
    SIMULATOR.with_borrow_mut(|it| it.free(address)).is_ok()
}

unsafe extern "C" fn write(to: u64, from: *const u8, size: usize) -> bool {
    // SAFETY: the caller's. Even padding has a value once it has passed through C.
    let bytes = unsafe { slice::from_raw_parts(from, size) };
    SIMULATOR.with_borrow_mut(|it| it.write(to, bytes)).is_ok()
}

unsafe extern "C" fn read(to: *mut u8, from: u64, size: usize) -> bool {
    let mut bytes = vec![0; size];
    let allocated = SIMULATOR.with_borrow(|it| it.read(from, &mut bytes)).is_ok();
    // SAFETY: the caller's.
    unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), size) };
    allocated
}

extern "C" fn copy(to: u64, from: u64, size: usize) -> bool {
    SIMULATOR.with_borrow_mut(|it| it.copy(to, from, size)).is_ok()
}

unsafe fn text<'a>(text: *const c_char) -> &'a str {
    // SAFETY: the caller's.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap()
}

unsafe extern "C" fn load(ptx: *const c_char, log: *mut u8, room: usize) -> Option<Box<Module>> {
    // SAFETY: the caller's.
    let ptx = unsafe { text(ptx) };
    let error = match SIMULATOR.with_borrow_mut(|it| it.load(ptx)) {
        Ok(module) => return Some(Box::new(module)),
        Err(error) => format!("{error}\0"),
    };
    // SAFETY: the log has that much room.
    unsafe { ptr::copy_nonoverlapping(error.as_ptr(), log, error.len().min(room)) };
    None
}

extern "C" fn unload(module: Box<Module>) {
    SIMULATOR.with_borrow_mut(|it| it.unload(&module));
}

unsafe extern "C" fn find(module: &Module, name: *const c_char, static_shared: *mut c_int) -> bool {
    // SAFETY: the caller's.
    let Some(signature) = module.kernel(unsafe { text(name) }) else { return false };
    // SAFETY: the caller's.
    unsafe { static_shared.write(signature.static_shared_bytes.cast_signed()) };
    true
}

/// As a driver does, it takes the number and the sizes of the parameters from the PTX.
unsafe extern "C" fn launch(
    module: &Module,
    name: *const c_char,
    blocks: &Size,
    threads: &Size,
    shared_bytes: u32,
    kernel_params: Parameters,
) -> bool {
    // SAFETY: the caller's.
    let (name, mut parameters) = (unsafe { text(name) }, Vec::new());
    for (index, &size) in module.kernel(name).unwrap().parameter_sizes.iter().enumerate() {
        // SAFETY: as in `write`.
        parameters.push(unsafe { slice::from_raw_parts(*kernel_params.add(index), size) });
    }
    let mut launch = Launch::new(name, *blocks, *threads, &parameters);
    launch.shared_bytes = shared_bytes;
    let outcome = SIMULATOR.with_borrow_mut(|it| it.launch(module, &launch));
    outcome.inspect_err(|error| eprintln!("{error}")).is_ok()
}
