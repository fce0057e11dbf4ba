//! Races within a warp, a block and the grid, and each way of ordering accesses.

use std::array;

use passmode_launch::sim::Kind::Race;
use passmode_launch::sim::{Class, Finding};
use passmode_launch::{Arg, Grid, Record, args};

use crate::subject::{Kernels, ONE_THREAD, opcode, options, place, sides, who};

static KERNELS: Kernels = Kernels::new("races");

/// Three blocks of two warps.
const GRID: Grid = Grid { blocks: [3, 1, 1], threads: [64, 1, 1], shared_bytes: 0 };
const BLOCK: Grid = Grid { blocks: [1; 3], ..GRID };
/// Threads of one warp, of one block, and of two blocks.
const PAIRS: [[usize; 2]; 3] = [[3, 4], [5, 60], [7, 135]];

/// The number in the grid and the opcode of each side.
fn accesses(finding: &Finding) -> [(usize, &str); 2] {
    sides(finding).map(|site| ((site.block[0] * 64 + site.thread[0]) as usize, opcode(site)))
}

#[test]
fn writes_of_one_value_race() {
    KERNELS.each(|subject| {
        let mut out = [0_u32; 4];
        for [first, second] in PAIRS {
            let finding = subject.finds(Race, "two_writers", GRID, args![first, second, &mut out]);
            assert_eq!(place(&finding), ("out", 12));
            assert_eq!((accesses(&finding), out), ([(first, "st"), (second, "st")], [0; 4]));
        }
        subject.passes("two_writers", GRID, args![70_usize, 70_usize, &mut out]);
        assert_eq!(out, [0, 0, 0, 7]);
    });
}

#[test]
fn without_checks_a_race_passes() {
    let (subject, mut out) = (KERNELS.optimized(options(|it| it.checks = false)), [0_u32; 4]);
    subject.passes("two_writers", GRID, args![0_usize, 100_usize, &mut out]);
    assert_eq!(out, [0, 0, 0, 7]);
}

#[test]
fn a_barrier_orders_only_its_own_block() {
    KERNELS.each(|subject| {
        let (mut data, mut out) = ([0_u32; 3], [0_u32; 192]);
        for (writer, reader) in [(7_usize, 135_usize), (135, 7)] {
            let args = args![writer, reader, &mut data, &mut out];
            let finding = subject.finds(Race, "writer_and_reader", GRID, args);
            let found = accesses(&finding);
            assert!(
                found.contains(&(writer, "st")) && found.contains(&(reader, "ld")),
                "{finding}"
            );
            assert_eq!(place(&finding), ("data", 8));
        }
        subject.passes("writer_and_reader", GRID, args![127_usize, 64_usize, &mut data, &mut out]);
        assert_eq!(out[64], 7);
    });
}

#[test]
fn launches_are_ordered() {
    KERNELS.each(|subject| {
        let out = subject.device.upload(&[0_u32; 4]).unwrap();
        for thread in [0_usize, 100, 191] {
            subject.passes("two_writers", GRID, args![thread, thread, &out]);
        }
    });
}

#[test]
fn safe_code_races_through_a_cell() {
    KERNELS.each(|subject| {
        let mut cell = [0_u64];
        let finding = subject.finds(Race, "shared_cell", Grid::linear(1, 2), args![&mut cell]);
        assert_eq!((place(&finding), sides(&finding).map(who)), (("cell", 0), [(0, 0), (0, 1)]));
        subject.passes("shared_cell", ONE_THREAD, args![&mut cell]);
        assert_eq!(cell, [1]);
    });
}

#[test]
fn views_race_where_they_overlap() {
    KERNELS.each(|subject| {
        let whole = subject.device.upload(&array::from_fn::<u32, 128, _>(|i| i as u32)).unwrap();
        let view = |start| whole.view(start..start + 64).unwrap();
        let finding = subject.finds(Race, "shift_down", BLOCK, args![&view(63), &view(0)]);
        assert_eq!(accesses(&finding), [(0, "ld"), (63, "st")]);
        assert!([("from", 0), ("to", 252)].contains(&place(&finding)), "{finding}");
        subject.passes("shift_down", BLOCK, args![&view(64), &view(64)]);
        subject.passes("shift_down", BLOCK, args![&view(64), &view(0)]);
        assert_eq!(view(0).download().unwrap(), Vec::from_iter(64..128));
    });
}

#[test]
fn only_barriers_order_an_exchange() {
    KERNELS.each(|subject| {
        for (kernel, orders_a_warp, orders_the_block) in [
            ("exchange_unordered", false, false),
            ("exchange_at_a_shuffle", false, false),
            ("exchange_at_a_vote", false, false),
            ("exchange_at_a_fence", false, false),
            ("exchange_at_a_warp_barrier", true, false),
            ("exchange_at_a_barrier", true, true),
        ] {
            for (distance, ordered) in [(0_usize, true), (1, orders_a_warp), (32, orders_the_block)]
            {
                let mut out = [0_u32; 192];
                if ordered {
                    subject.passes(kernel, GRID, args![distance, &mut out]);
                    assert_eq!(out, array::from_fn(|i| ((i % 64) ^ distance) as u32));
                    continue;
                }
                let finding = subject.finds(Race, kernel, GRID, args![distance, &mut out]);
                let (reader, writer) = match accesses(&finding) {
                    [(reader, "ld"), (writer, "st")] | [(writer, "st"), (reader, "ld")] => {
                        (reader, writer)
                    }
                    _ => panic!("{finding}"),
                };
                let (name, offset) = place(&finding);
                assert_eq!((reader ^ writer, offset as usize), (distance, writer % 64 * 4));
                assert!(name.starts_with("races::exchange::"), "{finding}");
            }
        }
    });
}

#[test]
fn a_write_races_with_the_read_before_it() {
    KERNELS.each(|subject| {
        let mut values: [u32; 64] = array::from_fn(|i| i as u32);
        subject.finds(Race, "rounds", BLOCK, args![2_u32, false, &mut values]);
        subject.passes("rounds", BLOCK, args![1_u32, false, &mut values]);
        subject.passes("rounds", BLOCK, args![5_u32, true, &mut values]);
        assert_eq!(values, array::from_fn(|i| (i as u32 + 6) % 64));
    });
}

#[test]
fn the_last_block_needs_release_and_acquire() {
    const BLOCKS: u32 = 70;
    let (grid, values) = (Grid::linear(BLOCKS, 33), Vec::from_iter(0..BLOCKS * 33));
    KERNELS.each(|subject| {
        let mut partial = [0_u32; BLOCKS as usize];
        for kernel in ["last_block", "last_block_seq_cst", "last_block_fences"] {
            let mut total = [0_u32];
            subject.passes(kernel, grid, args![&values, &mut partial, &mut [0_u32], &mut total]);
            assert_eq!(total, [values.iter().sum::<u32>()]);
        }
        for kernel in ["last_block_relaxed", "last_block_release_only", "last_block_acquire_only"] {
            let (mut tickets, mut total) = ([0_u32], [0_u32]);
            let args = args![&values, &mut partial, &mut tickets, &mut total];
            let finding = subject.finds(Race, kernel, grid, args);
            let writer = sides(&finding).into_iter().find(|site| opcode(site) == "st").unwrap();
            assert_eq!(place(&finding), ("partial", 4 * i64::from(writer.block[0])));
            assert_eq!(writer.thread[0], 1);
        }
    });
}

#[test]
fn a_flag_orders_a_message_only_with_release_and_acquire() {
    KERNELS.each(|subject| {
        for [writer, reader] in PAIRS.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            let data = subject.device.upload(&[0_u32; 2]).unwrap();
            let mailbox = || {
                data.write(&[0; 2]).unwrap();
                let flag = subject.device.upload(&[0_u32]).unwrap();
                let threads = Record::new().with("writer", writer).with("reader", reader);
                args![threads.with("data", &data).with("flag", &flag)]
            };
            for kernel in ["message", "message_volatile_with_fences"] {
                subject.passes(kernel, GRID, mailbox());
                assert_eq!(data.download().unwrap(), [42; 2]);
            }
            // It is the message that races, and never the flag.
            for kernel in ["message_relaxed", "message_volatile"] {
                let finding = subject.finds(Race, kernel, GRID, mailbox());
                let found = accesses(&finding);
                assert!(found.contains(&(writer, "st")) && found.contains(&(reader, "ld")));
                assert_eq!(place(&finding), ("mailbox.data", 0));
            }
        }
    });
}

#[test]
fn locks_order_what_they_guard() {
    KERNELS.each(|subject| {
        let (grid, mut count) = (Grid::linear(2, 40), [0_u32]);
        subject.passes("spin_lock", grid, args![&mut [0_u32], &mut count]);
        subject.passes("ticket_lock", grid, args![&mut [0_u32], &mut [0_u32], &mut count]);
        assert_eq!(count, [160]);
        let finding =
            subject.finds(Race, "spin_lock_relaxed", grid, args![&mut [0_u32], &mut count]);
        assert_eq!(place(&finding), ("count", 0));
    });
}

#[test]
fn a_lock_may_be_one_byte() {
    KERNELS.each(|subject| {
        let (mut lock, mut count) = ([0_u8], [0_u32]);
        let args = args![Arg::from(&mut lock).untyped(), &mut count];
        subject.passes("spin_lock_of_a_byte", Grid::linear(2, 40), args);
        assert_eq!((lock, count), ([0], [80]));
    });
}

#[test]
fn a_plain_read_must_come_after_every_atomic() {
    KERNELS.each(|subject| {
        let (mut sum, mut arrived, mut out) = ([0_u32], [0_u32], [0_u32; 192]);
        let args = args![false, &mut sum, &mut arrived, &mut out];
        let finding = subject.finds(Race, "sum_for_all", GRID, args);
        let [first, second] = sides(&finding).map(|site| site.block);
        assert!(place(&finding) == ("sum", 0) && first != second, "{finding}");
        subject.passes("sum_for_all", GRID, args![true, &mut sum, &mut arrived, &mut out]);
        assert_eq!(out, [192; 192]);
    });
}

#[test]
fn an_atomic_races_with_a_plain_write() {
    KERNELS.each(|subject| {
        for plain in [1_usize, 63, 190] {
            let finding = subject.finds(Race, "atomic_and_plain", GRID, args![plain, &mut [0_u32]]);
            let [(0, "atom" | "red"), second] = accesses(&finding) else { panic!("{finding}") };
            assert_eq!((place(&finding), second), (("count", 0), (plain, "st")));
        }
    });
}

#[test]
fn compare_exchange_loops_do_not_race() {
    KERNELS.each(|subject| {
        let (mut product, mut largest, mut nand) = ([1_u64], [0_u32], [5_u32]);
        let args = args![&mut product, &mut largest, &mut nand];
        subject.passes("exchange_loops", Grid::linear(3, 35), args);
        assert_eq!((product, nand), ([3_u64.wrapping_pow(105)], [!5]));
        assert_eq!(f32::from_bits(largest[0]), 104.0);
    });
}

#[test]
fn narrow_atomics_do_not_race() {
    KERNELS.each(|subject| {
        let (mut bytes, mut halves) = ([0_u8; 4], [0_u16; 2]);
        subject.passes("narrow_atomics", Grid::linear(2, 40), args![&mut bytes, &mut halves]);
        assert_eq!((bytes, halves), ([20; 4], [1000, 79]));
    });
}

#[test]
fn a_narrow_atomic_may_lie_in_a_word_that_leaves_its_slice() {
    KERNELS.each(|subject| {
        let (whole, mut halves) = (subject.device.upload(&[0_u8; 7]).unwrap(), [0_u16; 3]);
        let bytes = whole.view(1..6).unwrap();
        subject.passes("narrow_atomics", Grid::linear(2, 40), args![&bytes, &mut halves]);
        assert_eq!(whole.download().unwrap(), [0, 16, 16, 16, 16, 16, 0]);
        assert_eq!(halves, [1000, 79, 77]);
    });
}

#[test]
fn a_narrow_atomic_races_only_on_its_own_bytes() {
    KERNELS.each(|subject| {
        let (grid, mut mixed) = (Grid::linear(1, 96), [0_u8; 4]);
        subject.passes("atomic_among_plain_bytes", grid, args![Arg::from(&mut mixed).untyped()]);
        assert_eq!(mixed, [96, 0, 32, 64]);
        let args = args![Arg::from(&mut mixed).untyped()];
        let finding = subject.finds(Race, "narrow_atomic_and_plain", grid, args);
        assert_eq!((place(&finding), sides(&finding).map(who)), (("mixed", 0), [(0, 0), (0, 40)]));
    });
}

#[test]
fn races_are_told_apart_by_the_byte() {
    KERNELS.each(|subject| {
        let (mut bytes, mut triples) = ([1_u8; 201], [[0_u8; 3]; 99]);
        subject.passes("adjoining_bytes", GRID, args![&mut bytes, &mut triples]);
        assert_eq!(bytes, array::from_fn(|i| i as u8 + 1));
        assert_eq!(triples, array::from_fn(|i| [i as u8; 3]));
        let finding = subject.finds(Race, "byte_within_a_word", GRID, args![&mut [0_u32]]);
        assert_eq!(accesses(&finding), [(0, "st"), (33, "st")]);
        assert!(matches!(place(&finding), ("word", 0 | 2)), "{finding}");
    });
}

#[test]
fn a_racing_load_counts_only_if_its_value_is_used() {
    KERNELS.each(|subject| {
        if subject.optimized {
            let accesses = |reader: usize| {
                let counters =
                    subject.passes("hoisted", BLOCK, args![64_usize, reader, &mut [0_u32; 64]]);
                counters.of_class(Class::Memory)
            };
            assert_eq!(accesses(5), accesses(64), "the load should run even if nobody uses it");
        }
        for [writer, reader] in [[3_usize, 4], [5, 60], [60, 5]] {
            let mut out = [8_u32; 64];
            let finding = subject.finds(Race, "hoisted", BLOCK, args![writer, reader, &mut out]);
            let found = accesses(&finding);
            assert!(
                found.contains(&(writer, "st")) && found.contains(&(reader, "ld")),
                "{finding}"
            );
            subject.passes("hoisted", BLOCK, args![writer, writer, &mut out]);
            assert_eq!(out, array::from_fn(|i| if i == writer { 9 } else { 0 }));
        }
    });
}
