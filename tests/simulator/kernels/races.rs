#![no_std]
#![feature(abi_unadjusted, link_llvm_intrinsics)]
#![allow(internal_features)]

use core::cell::Cell;
use core::hint::spin_loop;
use core::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64, fence};

use passmode_device::*;

unsafe extern "unadjusted" {
    #[link_name = "llvm.nvvm.bar.warp.sync"]
    safe fn warp_barrier(lanes: u32);
}

fn own() -> usize {
    global_idx().x
}

/// Both write the same value.
#[kernel]
pub fn two_writers(first: usize, second: usize, out: &mut [u32]) {
    if own() == first || own() == second {
        out[3] = 7;
    }
}

#[kernel]
pub fn writer_and_reader(writer: usize, reader: usize, data: &mut [u32], mut out: Output<u32>) {
    if own() == writer {
        data[2] = 7;
    }
    barrier();
    if own() == reader {
        *out.element().unwrap().1 = data[2];
    }
}

/// No `unsafe` and no `&mut`.
#[kernel]
pub fn shared_cell(cell: &Cell<u64>) {
    cell.set(cell.get() + 1);
}

#[kernel]
pub unsafe fn shift_down(from: *const u32, to: *mut u32) {
    unsafe { *to.add(own()) = *from.add(own()) };
}

/// `meet` lies between a thread's write and the read of the thread `distance` away.
#[inline(always)]
fn exchange(distance: usize, mut out: Output<u32>, meet: impl Fn(u32) -> u32) {
    let (tile, i) = (shared!([u32; 64]), thread_idx().x as usize);
    unsafe { tile.at(i).write(0) };
    barrier();
    unsafe { tile.at(i).write(i as u32) };
    let extra = meet(0);
    *out.element().unwrap().1 = unsafe { tile.at(i ^ distance).read() } + extra;
}

#[kernel]
pub fn exchange_unordered(distance: usize, out: Output<u32>) {
    exchange(distance, out, |zero| zero);
}

#[kernel]
pub fn exchange_at_a_barrier(distance: usize, out: Output<u32>) {
    exchange(distance, out, |zero| (barrier(), zero).1);
}

#[kernel]
pub fn exchange_at_a_warp_barrier(distance: usize, out: Output<u32>) {
    exchange(distance, out, |zero| (warp_barrier(u32::MAX), zero).1);
}

#[kernel]
pub fn exchange_at_a_shuffle(distance: usize, out: Output<u32>) {
    exchange(distance, out, |zero| warp::shuffle_xor(zero, 1));
}

#[kernel]
pub fn exchange_at_a_vote(distance: usize, out: Output<u32>) {
    exchange(distance, out, |zero| warp::ballot(zero != 0) as u32);
}

#[kernel]
pub fn exchange_at_a_fence(distance: usize, out: Output<u32>) {
    exchange(distance, out, |zero| (fence(SeqCst), zero).1);
}

/// Without the second barrier, the next round's write races with this round's read.
#[kernel]
pub fn rounds(count: u32, second_barrier: bool, mut values: Output<u32>) {
    let (tile, i) = (shared!([u32; 64]), thread_idx().x as usize);
    let (_, value) = values.element().unwrap();
    for _ in 0..count {
        unsafe { tile.at(i).write(*value) };
        barrier();
        *value = unsafe { tile.at((i + 1) % 64).read() };
        if second_barrier {
            barrier();
        }
    }
}

/// The block that takes the last ticket adds up what each block has left in `partial`.
#[inline(always)]
fn reduce(values: &[u32], partial: *mut u32, total: &mut u32, ticket: impl Fn() -> u32) {
    let (sum, is_last, i) = (shared!(AtomicU32), shared!(bool), thread_idx().x);
    if i == 0 {
        unsafe { sum.write(AtomicU32::new(0)) };
    }
    barrier();
    let sum = unsafe { sum.as_ref() };
    sum.fetch_add(values[own()], Relaxed);
    barrier();
    if i == 1 {
        unsafe { *partial.add(block_idx().x as usize) = sum.swap(0, Relaxed) };
    }
    barrier();
    if i == 0 {
        unsafe { is_last.write(ticket() == grid_dim().x - 1) };
    }
    barrier();
    if unsafe { is_last.read() } {
        for block in (i..grid_dim().x).step_by(block_dim().x as usize) {
            sum.fetch_add(unsafe { *partial.add(block as usize) }, Relaxed);
        }
        barrier();
        if i == 0 {
            *total = sum.load(Relaxed);
        }
    }
}

macro_rules! last_block {
    ($($name:ident: |$tickets:ident| $ticket:expr;)*) => {$(
        #[kernel]
        pub unsafe fn $name(values: &[u32], partial: *mut u32, $tickets: &AtomicU32, total: &mut u32) {
            reduce(values, partial, total, || $ticket);
        }
    )*};
}

last_block! {
    last_block: |tickets| tickets.fetch_add(1, AcqRel);
    last_block_seq_cst: |tickets| tickets.fetch_add(1, SeqCst);
    last_block_fences: |tickets| (fence(Release), tickets.fetch_add(1, Relaxed), fence(Acquire)).1;
    last_block_relaxed: |tickets| tickets.fetch_add(1, Relaxed);
    last_block_release_only: |tickets| tickets.fetch_add(1, Release);
    last_block_acquire_only: |tickets| tickets.fetch_add(1, Acquire);
}

pub struct Mailbox<'a> {
    writer: usize,
    reader: usize,
    /// The message, and the reader's copy.
    data: &'a mut [u32; 2],
    flag: &'a AtomicU32,
}

#[inline(always)]
fn send(mailbox: Mailbox<'_>, raise: impl Fn(&AtomicU32), look: impl Fn(&AtomicU32) -> u32) {
    let Mailbox { writer, reader, data, flag } = mailbox;
    if own() == writer {
        data[0] = 42;
        raise(flag);
    } else if own() == reader {
        while look(flag) == 0 {
            spin_loop();
        }
        data[1] = data[0];
    }
}

#[kernel]
pub fn message(mailbox: Mailbox<'_>) {
    send(mailbox, |flag| flag.store(1, Release), |flag| flag.load(Acquire));
}

#[kernel]
pub fn message_relaxed(mailbox: Mailbox<'_>) {
    send(mailbox, |flag| flag.store(1, Relaxed), |flag| flag.load(Relaxed));
}

#[kernel]
pub fn message_volatile(mailbox: Mailbox<'_>) {
    let raise = |flag: &AtomicU32| unsafe { flag.as_ptr().write_volatile(1) };
    send(mailbox, raise, |flag| unsafe { flag.as_ptr().read_volatile() });
}

#[kernel]
pub fn message_volatile_with_fences(mailbox: Mailbox<'_>) {
    let raise = |flag: &AtomicU32| unsafe { (fence(SeqCst), flag.as_ptr().write_volatile(1)).1 };
    send(mailbox, raise, |flag| unsafe { (flag.as_ptr().read_volatile(), fence(SeqCst)).0 });
}

#[inline(always)]
fn count_locked(lock: &AtomicU32, count: &Cell<u32>, take: Ordering, give: Ordering) {
    while lock.compare_exchange_weak(0, 1, take, Relaxed).is_err() {
        spin_loop();
    }
    count.set(count.get() + 1);
    lock.store(0, give);
}

#[kernel]
pub fn spin_lock(lock: &AtomicU32, count: &Cell<u32>) {
    count_locked(lock, count, Acquire, Release);
}

#[kernel]
pub fn spin_lock_relaxed(lock: &AtomicU32, count: &Cell<u32>) {
    count_locked(lock, count, Relaxed, Relaxed);
}

#[kernel]
pub fn spin_lock_of_a_byte(lock: &AtomicBool, count: &Cell<u32>) {
    while lock.swap(true, Acquire) {
        spin_loop();
    }
    count.set(count.get() + 1);
    lock.store(false, Release);
}

/// Each thread reads a plain sum that atomics have made, after a barrier of the whole grid or before.
#[kernel]
pub fn sum_for_all(waits: bool, sum: &AtomicU32, arrived: &AtomicU32, mut out: Output<u32>) {
    sum.fetch_add(1, Relaxed);
    barrier();
    if thread_idx().x == 0 {
        arrived.fetch_add(1, Release);
        while waits && arrived.load(Acquire) < grid_dim().x {
            spin_loop();
        }
    }
    barrier();
    *out.element().unwrap().1 = unsafe { *sum.as_ptr() };
}

#[kernel]
pub fn ticket_lock(next: &AtomicU32, serving: &AtomicU32, count: &Cell<u32>) {
    let ticket = next.fetch_add(1, Relaxed);
    while serving.load(Acquire) != ticket {
        spin_loop();
    }
    count.set(count.get() + 1);
    serving.store(ticket + 1, Release);
}

#[kernel]
pub fn atomic_and_plain(plain: usize, count: &AtomicU32) {
    match own() {
        0 => _ = count.fetch_add(1, Relaxed),
        i if i == plain => unsafe { *count.as_ptr() = 5 },
        _ => {}
    }
}

#[kernel]
pub fn exchange_loops(product: &AtomicU64, largest: &AtomicU32, nand: &AtomicU32) {
    product.update(Relaxed, Relaxed, |it| it.wrapping_mul(3));
    largest.update(AcqRel, Acquire, |it| f32::from_bits(it).max(own() as f32).to_bits());
    nand.fetch_nand(u32::MAX, Relaxed);
}

/// PTX has no such instructions, so LLVM exchanges the whole word around each.
#[kernel]
pub fn narrow_atomics(bytes: &[AtomicU8], halves: &[AtomicU16]) {
    bytes[own() % bytes.len()].fetch_add(1, Relaxed);
    halves[own() % halves.len()].fetch_max(own() as u16, Relaxed);
    halves[0].update(Relaxed, Relaxed, |it| it.max(1000));
}

#[repr(C, align(4))]
pub struct Mixed {
    count: AtomicU8,
    plain: [Cell<u8>; 3],
}

/// The other bytes of the atomic's word are plain, and each has one writer.
#[kernel]
pub fn atomic_among_plain_bytes(mixed: &Mixed) {
    if own() % 32 == 0 {
        mixed.plain[own() / 32].set(own() as u8);
    }
    mixed.count.fetch_add(1, Relaxed);
}

#[kernel]
pub fn narrow_atomic_and_plain(mixed: &Mixed) {
    match own() {
        0 => _ = mixed.count.fetch_add(1, Relaxed),
        40 => unsafe { *mixed.count.as_ptr() = 5 },
        _ => {}
    }
}

#[kernel]
pub fn adjoining_bytes(mut bytes: Output<u8>, mut triples: Output<[u8; 3]>) {
    bytes.elements().for_each(|(i, byte)| *byte += i as u8);
    triples.elements().for_each(|(i, triple)| *triple = [i as u8; 3]);
}

#[kernel]
pub unsafe fn byte_within_a_word(word: *mut u32) {
    match own() {
        0 => unsafe { *word = 1 },
        33 => unsafe { *word.cast::<u8>().add(2) = 1 },
        _ => {}
    }
}

/// LLVM loads the slot in every thread, and then selects.
#[kernel]
pub fn hoisted(writer: usize, reader: usize, mut out: Output<u32>) {
    let (slot, (i, out)) = (shared!(u32), out.element().unwrap());
    if i == 0 {
        unsafe { slot.write(1) };
    }
    barrier();
    if i == writer {
        unsafe { slot.write(*out) };
    }
    warp::ballot(true);
    *out = if i == reader { unsafe { slot.read() + 1 } } else { 0 };
}
