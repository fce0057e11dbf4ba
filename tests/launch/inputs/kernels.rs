#![no_std]
#![feature(type_alias_impl_trait)]

use core::cell::Cell;
use core::num::NonZeroU32;
use core::ptr::NonNull;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicU32, AtomicU64};

use passmode_device::*;

pub mod types;
use types::*;

fn own() -> usize {
    global_idx().x
}

// How arguments arrive.

#[kernel]
pub unsafe fn struct_copy(s: &[Quad], d: *mut Quad) {
    if let Some(s) = s.get(own()) {
        let d = unsafe { &mut *d.add(own()) };
        (d.x, d.y, d.z, d.w) = (s.x, s.y, s.z, s.w);
    }
}

#[kernel]
pub fn pair_sums(p: &[Two], mut out: Output<f32>) {
    out.elements().for_each(|(i, out)| *out = p[i].0 + p[i].1);
}

#[kernel]
pub fn three_words(p: Three, out: &mut [u64; 3]) {
    *out = [p.0, p.1, p.2];
}

#[kernel]
pub fn aligned(t: u8, v: A16, u: u8, w: A32, s: u8, x: A128, out: &mut [u32; 6]) {
    *out = [t.into(), v.0, u.into(), w.0, s.into(), x.0];
}

#[kernel]
pub fn paged(page: *const Page, out: &mut [usize; 2]) {
    *out = [page.addr() % 4096, unsafe { (*page).0 } as usize];
}

#[kernel]
pub fn zero_sized(a: u32, z: [u8; 0], b: &u32, unit: (), units: &[()], out: &mut [usize; 3]) {
    let _ = (z, unit);
    *out = [a as usize, *b as usize, units.len()];
}

#[kernel]
pub fn no_arguments() {}

#[kernel]
pub fn narrow(a: bool, b: bool, n: u16, c: i8, d: char, out: &mut [i64; 5]) {
    *out = [a.into(), b.into(), n.into(), c.into(), d as i64];
}

#[kernel]
pub fn wide(t: u8, a: u128, b: f32, c: f64, d: i128, out: &mut [u128; 5]) {
    *out = [t.into(), a, b.to_bits().into(), c.to_bits().into(), d as u128];
}

#[kernel]
pub unsafe fn short_tail(p: *mut u32, n: u16) {
    unsafe { *p = n.into() }
}

pub union RustLayout {
    pub pair: (u8, u32),
    bytes: [u8; 8],
}

#[kernel]
pub fn padding(u: Either, r: RustLayout, p: Packed, out: &mut [u64; 4]) {
    let [u, r] = unsafe { [u.bytes, r.bytes] }.map(u64::from_ne_bytes);
    *out = [u, r, p.1.into(), p.2.into()];
}

#[kernel]
pub fn wrapped(m: Meters, n: NonZeroU32, steps: [Step; 2], out: &mut u64) {
    *out = steps.iter().fold(u64::from(m.0 + n.get()), |sum, step| match *step {
        Step::Add(term) => sum + term,
        Step::Times(factor) => sum * u64::from(factor),
    });
}

pub type Affine = impl Fn(u64) -> u64;

#[define_opaque(Affine)]
pub fn affine(factor: u8, bias: u64) -> Affine {
    move |x| x * u64::from(factor) + bias
}

pub type Lookup<'a> = impl Fn(usize) -> u64;

#[define_opaque(Lookup)]
pub fn lookup<'a>(table: &'a [u64], shift: u16) -> Lookup<'a> {
    move |i| table[i] << shift
}

#[kernel]
pub fn closures(f: Affine, g: Lookup<'_>, mut out: Output<u64>) {
    out.elements().for_each(|(i, out)| *out = f(g(i)));
}

#[kernel]
pub fn table_read(t: [u32; 64], i: usize, mut out: Output<u32>) {
    out.elements().for_each(|(own, out)| *out = t[(i + own) & 63]);
}

#[kernel]
pub fn table_write(mut t: [u32; 64], i: usize, mut out: Output<u32>) {
    t[(i + own()) & 63] = 1000;
    out.elements().for_each(|(_, out)| *out = t.iter().sum());
}

#[inline(never)]
fn pick(table: &[u32; 16], index: usize) -> u32 {
    table[index & 15]
}

#[inline(never)]
fn bump(cells: &[Cell<u32>; 16], index: usize) -> u32 {
    cells[index & 15].update(|it| it + 100);
    cells.iter().map(Cell::get).sum()
}

#[kernel]
pub fn lend(table: [u32; 16], cells: [Cell<u32>; 16], mut out: Output<[u32; 2]>) {
    out.elements().for_each(|(i, out)| *out = [pick(&table, i), bump(&cells, i)]);
}

pub struct Inputs<'a> {
    tag: u8,
    x: &'a [f32],
    pair: [&'a f32; 2],
}

pub struct Job<'a> {
    inputs: Inputs<'a>,
    scale: Quad,
    out: Output<'a, f32>,
}

#[kernel]
pub fn job(mut job: Job<'_>) {
    let Inputs { tag, x, pair } = job.inputs;
    for (i, out) in job.out.elements() {
        *out = x[i] * job.scale.y + pair[0] - pair[1] + f32::from(tag);
    }
}

#[kernel]
pub fn optional(one: Option<&u32>, many: Option<&[u32]>, raw: *const u32, out: &mut [u32; 3]) {
    let sum = many.map(|many| 100 + many.iter().sum::<u32>());
    *out = [one.copied(), sum, unsafe { raw.as_ref() }.copied()].map(|it| it.unwrap_or(7));
}

#[kernel]
pub fn text(text: &str, rows: &[[u16; 3]], out: &mut [usize; 3]) {
    *out = [text.chars().count(), rows.len(), rows.last().map_or(0, |row| row[2].into())];
}

// What is copied back.

#[kernel]
pub fn count(c: &[AtomicU32], wide: &AtomicU64, float: &AtomicF64) {
    c[0].fetch_add(1, Relaxed);
    wide.fetch_add(1 << 32, Relaxed);
    float.fetch_add(0.5);
}

#[kernel]
pub unsafe fn write_all(cell: &Cell<u32>, non_null: NonNull<u32>, constant: *const u32) {
    cell.set(1);
    unsafe { non_null.write(2) };
    unsafe { constant.cast_mut().write(3) };
}

#[kernel]
pub fn add(a: &[u32], b: &[u32], mut sum: Output<u32>) {
    sum.elements().for_each(|(i, sum)| *sum += a[i] + b[i]);
}

#[kernel]
pub unsafe fn aliases(shared: &[u32], cells: &[Cell<u32>], from: *const u32, to: *mut u32) {
    cells.iter().for_each(|cell| cell.set(cell.get() + shared.len() as u32));
    unsafe { *to = *from + 10 };
}

#[kernel]
pub fn plane(mut out: Output2d<u32>) {
    if let Some((x, y, out)) = out.element() {
        *out = (10 * y + x) as u32;
    }
}

#[kernel]
pub fn indices(out: &mut [[u32; 12]]) {
    let (at, size) = (global_idx(), global_dim());
    let [t, b, block, grid] = [thread_idx(), block_idx(), block_dim(), grid_dim()];
    out[(at.z * size.y + at.y) * size.x + at.x] =
        [t.x, t.y, t.z, b.x, b.y, b.z, block.x, block.y, block.z, grid.x, grid.y, grid.z];
}

#[kernel]
pub fn fault(out: &mut [u32], index: usize) {
    out[index] = 1;
}

// Threads that meet.

#[kernel]
pub fn relay(b: &mut [u32]) {
    if own() == 0 {
        b[0] = 0;
    }
    barrier();
    if own() == 1 {
        b[0] = 7;
    }
    barrier();
    if own() == 0 {
        b[1] = b[0];
    }
}

#[kernel]
pub fn mirror(words: usize, mut out: Output<[u32; 2]>) {
    let (i, last) = (thread_idx().x as usize, block_dim().x as usize - 1);
    let (fixed, sized) = (shared!([u32; 1024]), unsafe { dynamic_shared::<u32>(words) });
    unsafe { fixed.at(i).write(own() as u32) };
    unsafe { sized.at(words - 1 - i).write(!(own() as u32)) };
    barrier();
    let mirrored = unsafe { [fixed.at(last - i).read(), !sized.at(words - 1 - last + i).read()] };
    out.elements().for_each(|(_, out)| *out = mirrored);
}

#[kernel]
pub fn warps(mut out: Output<[u64; 5]>) {
    let value = (own() as u64) << 32 | 5;
    let results = [
        warp::shuffle(value, 3),
        warp::shuffle_up(value, 2),
        warp::shuffle_down(value, 2),
        warp::shuffle_xor(value, 5),
        warp::ballot(own().is_multiple_of(3)),
    ];
    out.elements().for_each(|(_, out)| *out = results);
}

/// Whole warps leave before the others meet.
#[kernel]
pub fn early_exit(b: &mut [u32; 32]) {
    if own() < 32 {
        b[own()] = own() as u32;
        barrier();
        let next = b[(own() + 1) % 32];
        barrier();
        b[own()] = next;
    }
}

#[kernel]
pub fn deadlock(out: &mut u32, votes: bool) {
    *out = 1;
    if block_idx().x != 2 {
        return;
    }
    match (thread_idx().x < 40, votes) {
        (true, _) => _ = warp::shuffle(0_u32, 0),
        (false, true) => _ = warp::ballot(true),
        (false, false) => barrier(),
    }
}
