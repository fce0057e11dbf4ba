//! A pointer to one field of a parameter writes another. Each kernel must store 9.
#![no_std]

use core::cell::Cell;

use passmode_device::kernel;

#[repr(C)]
pub struct Matrix {
    x: u32,
    y: u32,
    rest: [u32; 16],
}

#[inline(never)]
fn write_after(first: *mut u32, i: usize) {
    unsafe { *first.add(i) = 9 }
}

#[kernel]
pub fn raw_mut(mut v: Matrix, i: usize, out: &mut u32) {
    unsafe { *(&raw mut v.x).add(i) = 9 };
    *out = v.y;
}

#[kernel]
pub fn raw_const(v: Matrix, i: usize, out: &mut u32) {
    write_after((&raw const v.x).cast_mut(), i);
    *out = v.y;
}

#[kernel]
pub fn reference(mut v: Matrix, i: usize, out: &mut u32) {
    write_after(&mut v.x, i);
    *out = v.y;
}

#[kernel]
pub fn moved_out(mut v: Matrix, i: usize, out: &mut u32) {
    write_after(&raw mut v.y, i);
    let rest = v.rest;
    *out = rest[i - 1];
}

/// The read comes first in the source, and second in time.
#[kernel]
pub fn in_a_loop(mut v: Matrix, i: usize, out: &mut u32) {
    for _ in 0..=i {
        *out = v.y;
        write_after(&raw mut v.x, i);
    }
}

#[kernel]
pub fn on_one_path(mut v: Matrix, i: usize, out: &mut u32) {
    if i > 0 {
        write_after(&raw mut v.x, i);
    }
    *out = v.y;
}

/// Hands a reference to `x` to a function that is not inlined, whose body is the expression.
macro_rules! through_references {
    ($($name:ident($x:ident, $i:ident) = $write:expr;)*) => {$(
        #[kernel]
        pub fn $name(mut v: Matrix, i: usize, out: &mut u32) {
            #[inline(never)]
            fn write($x: &mut u32, $i: usize) {
                $write
            }
            write(&mut v.x, i);
            *out = v.y;
        }
    )*};
}

union Pun<'a> {
    reference: &'a mut u32,
    raw: *mut u32,
}

struct WriteOnDrop<'a>(&'a mut u32, usize);

impl Drop for WriteOnDrop<'_> {
    #[inline(never)]
    fn drop(&mut self) {
        write_after(self.0, self.1);
    }
}

#[inline(never)]
fn read_as_raw<T>(holder: T) -> *mut u32 {
    unsafe { (&raw const holder).cast::<*mut u32>().read() }
}

#[inline(never)]
fn call(function: &mut dyn FnMut()) {
    function();
}

#[inline(never)]
fn fill<'a>(slot: &mut Option<&'a mut u32>, x: &'a mut u32) {
    *slot = Some(x);
}

through_references! {
    coerced(x, i) = write_after(x, i);
    transmuted(x, i) = write_after(unsafe { core::mem::transmute::<&mut u32, *mut u32>(x) }, i);
    in_a_union(x, i) = write_after(unsafe { Pun { reference: x }.raw }, i);
    in_a_tuple(x, i) = write_after(read_as_raw((x,)), i);
    in_a_trait_object(x, i) = call(&mut || write_after(x, i));
    by_a_function_pointer(x, i) = core::hint::black_box::<fn(&mut u32, usize)>(|x, i| write_after(x, i))(x, i);
    dropped(x, i) = drop(WriteOnDrop(x, i));
    stored(x, i) = {
        let mut slot = None;
        fill(&mut slot, x);
        write_after(read_as_raw(slot), i);
    };
}

#[repr(C)]
pub struct Cells {
    x: Cell<u32>,
    y: u32,
    rest: [u32; 16],
}

#[kernel]
pub fn cell(v: Cells, i: usize, out: &mut u32) {
    write_after(core::hint::black_box(&v.x).as_ptr(), i);
    *out = v.y;
}
