//! Accesses that are out of bounds or misaligned, and writes to what is read-only.

use passmode_launch::sim::Kind::{Misaligned, OutOfBounds, ReadOnlyWritten};
use passmode_launch::{Arg, Buffer, Grid, Record, args};

use crate::subject::{Kernels, ONE_THREAD, Subject, opcode, options, place, sides, who};

static KERNELS: Kernels = Kernels::new("bounds");

fn address_of(subject: &Subject<'_>, buffer: &Buffer<u32>) -> usize {
    let mut address = 0_usize;
    subject.passes("address_of", ONE_THREAD, args![buffer, Arg::mutable(&mut address)]);
    address
}

/// Two views that adjoin in one buffer.
fn halves(subject: &Subject<'_>) -> [Buffer<u32>; 2] {
    let whole = subject.device.upload(&[1_u32, 2, 3, 4, 5, 6, 7]).unwrap();
    [0..3, 3..7].map(|range| whole.view(range).unwrap())
}

#[test]
fn a_read_just_outside_a_slice() {
    KERNELS.each(|subject| {
        let (values, mut out) = ([10_u32, 20, 30], [0_u32; 2]);
        for (values, index) in [(&values[..], 3_isize), (&values, -1), (&[], 0)] {
            let args = args![values, &[1_u32], index, &mut out];
            let finding = subject.finds(OutOfBounds, "read_at", ONE_THREAD, args);
            assert_eq!(place(&finding), ("values", 4 * index as i64));
            assert_eq!((opcode(&finding.site), out), ("ld", [0; 2]));
        }
        subject.passes("read_at", ONE_THREAD, args![&values, &[1_u32], 2_isize, &mut out]);
        assert_eq!(out, [30, 1]);
    });
}

#[test]
fn one_thread_too_many_is_named() {
    KERNELS.each(|subject| {
        let (grid, mut bytes) = (Grid::linear(3, 67), [0_u8; 201]);
        let finding = subject.finds(OutOfBounds, "one_byte_each", grid, args![&mut bytes[..200]]);
        assert_eq!((place(&finding), who(&finding.site)), (("bytes", 200), (2, 66)));
        assert_eq!((opcode(&finding.site), bytes), ("st", [0; 201]));
        subject.passes("one_byte_each", grid, args![&mut bytes]);
        assert_eq!(bytes, [1; 201]);

        let (grid, mut cells) = (Grid::new([2, 3, 4], [5, 3, 2]), vec![0_u32; 719]);
        let finding = subject.finds(OutOfBounds, "one_cell_each", grid, args![&mut cells]);
        assert_eq!((finding.site.block, finding.site.thread), ([1, 2, 3], [4, 2, 1]));
    });
}

#[test]
fn a_read_that_lands_in_another_buffer() {
    KERNELS.each(|subject| {
        let [values, other] = [[1_u32; 4], [2; 4]].map(|it| subject.device.upload(&it).unwrap());
        let distance = address_of(subject, &other).wrapping_sub(address_of(subject, &values));
        let distance = distance.cast_signed();
        let mut out = [0_u32; 2];
        let args = args![&values, &other, distance / 4, &mut out];
        let finding = subject.finds(OutOfBounds, "read_at", ONE_THREAD, args);
        assert_eq!(place(&finding), ("values", distance as i64));
    });
}

#[test]
fn a_read_that_lands_in_an_adjoining_view() {
    KERNELS.each(|subject| {
        let ([low, high], mut out) = (halves(subject), [0_u32; 2]);
        for (values, other, index) in [(&low, &high, 3_isize), (&high, &low, -1)] {
            let args = args![values, other, index, &mut out];
            let finding = subject.finds(OutOfBounds, "read_at", ONE_THREAD, args);
            assert_eq!(place(&finding), ("values", 4 * index as i64));
        }
        subject.passes("read_at", ONE_THREAD, args![&high, &low, 0_isize, &mut out]);
        assert_eq!(out, [4, 6]);
    });
}

#[test]
fn views_that_overlap_keep_their_own_bounds() {
    KERNELS.each(|subject| {
        let (whole, mut out) = (subject.device.upload(&[1_u32, 2, 3, 4]).unwrap(), [0_u32; 2]);
        let start = whole.view(0..2).unwrap();
        subject.passes("read_at", ONE_THREAD, args![&whole, &start, 3_isize, &mut out]);
        assert_eq!(out, [4, 3]);
        let args = args![&start, &whole, 3_isize, &mut out];
        assert_eq!(place(&subject.finds(OutOfBounds, "read_at", ONE_THREAD, args)), ("values", 12));
    });
}

#[test]
fn a_pointer_in_a_record_is_named_by_its_path() {
    KERNELS.each(|subject| {
        let [cells, source] = halves(subject);
        let job = |index: isize| {
            let sink = Record::new().with("index", index).with("cells", &cells);
            args![Record::new().with("source", &source).with("sink", sink)]
        };
        let finding = subject.finds(OutOfBounds, "write_in_record", ONE_THREAD, job(3));
        assert_eq!(place(&finding), ("job.sink.cells", 12));
        subject.passes("write_in_record", ONE_THREAD, job(2));
        assert_eq!(cells.download().unwrap(), [1, 2, 4]);
    });
}

#[test]
fn a_pointer_keeps_its_bounds_through_memory() {
    KERNELS.each(|subject| {
        let ([a, b], grid, mut out) = (halves(subject), Grid::linear(1, 2), [0_u32; 2]);
        subject.passes("handed_over", grid, args![&a, &b, 2_isize, &mut out]);
        assert_eq!(out, [6, 3]);
        let args = args![&a, &b, 3_isize, &mut out];
        let finding = subject.finds(OutOfBounds, "handed_over", grid, args);
        assert_eq!((place(&finding), who(&finding.site)), (("a", 12), (0, 1)));

        let (mut slot, mut out) = ([0_usize], [0_u32]);
        subject.passes("left_in_global", ONE_THREAD, args![&a, &b, 0_isize, &mut slot, &mut out]);
        let args = args![&a, &b, -1_isize, &mut slot, &mut out];
        let finding = subject.finds(OutOfBounds, "left_in_global", ONE_THREAD, args);
        assert_eq!((place(&finding), out), (("b", -4), [4]));
    });
}

#[test]
fn pointers_may_wander_if_their_accesses_do_not() {
    KERNELS.each(|subject| {
        let [low, high] = halves(subject);
        for (a, b, expected) in
            [(&low, &high, [34, 22, 1, 22, 6, 16]), (&high, &low, [28, 22, 4, 6, 22, 14])]
        {
            let mut out = [0_u32; 6];
            subject.passes("walks", ONE_THREAD, args![a, b, &mut out]);
            assert_eq!(out, expected);
        }
        let mut out = [0_u32; 2];
        subject.passes("through_integers", ONE_THREAD, args![&low, &high, &mut out]);
        assert_eq!(out, [4, 4]);
        subject.passes("through_integers", ONE_THREAD, args![&[1_u32], &[2_u32], &mut out]);
        assert_eq!(out, [2, 2]);

        let bytes = subject.device.upload(b"abcde-----").unwrap();
        let [from, to] = [0..5, 5..10].map(|range| bytes.view(range).unwrap());
        subject.passes("copy_bytes", ONE_THREAD, args![&from, &to]);
        assert_eq!(bytes.download().unwrap(), b"abcdeabcde");
    });
}

#[test]
fn a_word_that_is_misaligned_or_ends_outside() {
    KERNELS.each(|subject| {
        let (bytes, mut out) = ([1_u8, 2, 3, 4, 5, 6, 7], [0_u32]);
        for (kind, offset) in [(Misaligned, 1), (Misaligned, 2), (OutOfBounds, 4_isize)] {
            let args = args![&bytes, offset, &mut out];
            let finding = subject.finds(kind, "word_at", ONE_THREAD, args);
            assert_eq!(place(&finding), ("bytes", offset as i64));
        }
        subject.passes("unaligned_word_at", ONE_THREAD, args![&bytes, 3_isize, &mut out]);
        assert_eq!(out, [0x0706_0504]);
    });
}

#[test]
fn shared_memory_has_bounds() {
    KERNELS.each(|subject| {
        let mut out = [0_u32; 2];
        for index in [8_isize, -1] {
            let finding =
                subject.finds(OutOfBounds, "two_tiles", ONE_THREAD, args![index, &mut out]);
            let (name, offset) = place(&finding);
            assert!(
                name.starts_with("bounds::two_tiles::") && offset == 4 * index as i64,
                "{finding}"
            );
        }
        subject.passes("two_tiles", ONE_THREAD, args![7_isize, &mut out]);
        assert_eq!(out, [10, 16]);

        let (grid, mut out) = (|bytes| Grid::linear(1, 5).with_shared_bytes(bytes), [0_u32; 5]);
        let finding = subject.finds(OutOfBounds, "dynamic_tile", grid(19), args![&mut out]);
        assert_eq!((place(&finding).1, who(&finding.site)), (16, (0, 4)));
        subject.passes("dynamic_tile", grid(20), args![&mut out]);
        assert_eq!(out, [4, 3, 2, 1, 0]);
    });
}

#[test]
fn statics_and_the_stack_have_bounds() {
    KERNELS.each(|subject| {
        let (mut prime, mut word) = ([0_u16], [0_u32]);
        let finding = subject.finds(OutOfBounds, "prime", ONE_THREAD, args![5_isize, &mut prime]);
        assert_eq!(place(&finding), ("bounds::PRIMES", 10));
        subject.passes("prime", ONE_THREAD, args![4_isize, &mut prime]);
        // PTX has one variable for all of a function's locals, so the index must leave them all.
        subject.finds(OutOfBounds, "on_the_stack", ONE_THREAD, args![100_isize, &mut word]);
        subject.passes("on_the_stack", ONE_THREAD, args![3_isize, &mut word]);
        assert_eq!((prime, word), ([11], [4]));
    });
}

#[test]
fn null_is_out_of_bounds_even_without_checks() {
    for checks in [true, false] {
        KERNELS.each_with(options(|it| it.checks = checks), |subject| {
            subject.finds(OutOfBounds, "dereference", ONE_THREAD, args![Arg::null(), &mut [0_u32]]);
        });
    }
}

#[test]
fn a_write_to_what_a_read_only_load_reads() {
    KERNELS.each(|subject| {
        for first in [true, false] {
            let (input, mut out) = (subject.device.upload(&[1_u32, 2, 3]).unwrap(), [0_u32]);
            let start = address_of(subject, &input);
            // Only an optimizing rustc says that a reference is read-only.
            if subject.optimized {
                let args = args![&input, start + 4, first, &mut out];
                let finding = subject.finds(ReadOnlyWritten, "write_behind", ONE_THREAD, args);
                let mut opcodes = sides(&finding).map(opcode);
                opcodes.sort_unstable();
                assert_eq!((place(&finding), opcodes), (("input", 4), ["ld", "st"]));
            }
            let view = input.view(0..2).unwrap();
            view.write(&[1, 2]).unwrap();
            subject.passes("write_behind", ONE_THREAD, args![&view, start + 8, first, &mut out]);
            assert_eq!((input.download().unwrap(), out), (vec![1, 2, 9], [2]));
        }
    });
}
