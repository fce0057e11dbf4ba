//! Barriers that the threads do not reach together, and threads that wait for ever.

use std::array;

use passmode_launch::sim::Kind::{Deadlock, DivergentBarrier, Endless};
use passmode_launch::{Grid, args};

use crate::subject::{Kernels, opcode, options, sides, who};

static KERNELS: Kernels = Kernels::new("barriers");

const BLOCK: Grid = Grid { blocks: [1; 3], threads: [64, 1, 1], shared_bytes: 0 };

#[test]
fn threads_at_different_barriers() {
    KERNELS.each(|subject| {
        let mut count = [0_u32];
        // Within a warp, and between two.
        for split in [1, 32, 63_u32] {
            for (kernel, args) in [
                ("arms_by_thread", args![split, &subject.device.upload(&count).unwrap()]),
                ("uneven_loop", args![3_u32, split, &mut count]),
            ] {
                let finding = subject.finds(DivergentBarrier, kernel, BLOCK, args);
                let [low, high] = sides(&finding);
                assert!(low.thread[0] < split && high.thread[0] >= split, "{finding}");
                assert!(low.line != high.line && opcode(low).starts_with("bar"), "{finding}");
            }
        }
        subject.passes("arms_by_thread", BLOCK, args![64_u32, &mut count]);
        subject.passes("arms_by_block", Grid::linear(5, 64), args![2_u32, &mut count]);
        subject.passes("uneven_loop", BLOCK, args![3_u32, 0_u32, &mut count]);
        assert_eq!(count, [128 + 256 + 256]);
    });
}

#[test]
fn threads_that_have_returned_do_not_count() {
    KERNELS.each(|subject| {
        for len in [0, 1, 31, 32, 50, 96_u32] {
            let mut values = Vec::from_iter(0..len);
            subject.passes("early_return", Grid::linear(1, 96), args![&mut values]);
            assert!(values.into_iter().eq((0..len).rev()));
        }
        let (values, mut total) = (Vec::from_iter(0..128_u32), [0_u32]);
        subject.passes("halving", Grid::linear(1, 128), args![&values, &mut total]);
        assert_eq!(total, [values.iter().sum::<u32>()]);
    });
}

#[test]
fn lanes_that_parted_meet_again() {
    fn steps(n: usize) -> u32 {
        if n == 1 { 0 } else { 1 + steps(if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 }) }
    }
    KERNELS.each(|subject| {
        let mut out = [0_u32; 128];
        subject.passes("meeting_again", Grid::linear(2, 64), args![&mut out]);
        assert_eq!(out, array::from_fn(|i| if (i ^ 1) % 3 == 0 { 1 } else { steps(i ^ 1) + 1 }));
    });
}

#[test]
fn a_shuffle_that_waits_for_lanes_at_a_barrier() {
    KERNELS.each(|subject| {
        let mut out = [0_u32; 64];
        let finding = subject.finds(Deadlock, "shuffle_or_barrier", BLOCK, args![40_u32, &mut out]);
        let mut opcodes = sides(&finding).map(opcode);
        opcodes.sort_unstable();
        assert_eq!(opcodes, ["bar", "shfl"], "{finding}");
        subject.passes("shuffle_or_barrier", BLOCK, args![32_u32, &mut out]);
        assert_eq!(out, array::from_fn(|i| if i < 32 { 7 } else { 0 }));
    });
}

#[test]
fn a_thread_that_spins_for_one_at_a_barrier() {
    KERNELS.each_with(options(|it| it.instruction_limit = 100_000), |subject| {
        let finding = subject.finds(Endless, "waits_for_a_waiter", BLOCK, args![&mut [0_u32]]);
        assert_eq!(who(&finding.site), (0, 0));
        subject.passes("waits_for_a_waiter", BLOCK, args![&mut [1_u32]]);
    });
}

#[test]
fn a_block_that_spins_lets_the_others_run() {
    KERNELS.each(|subject| {
        let mut arrived = [0_u32];
        subject.passes("grid_barrier", Grid::linear(24, 64), args![&mut arrived]);
        assert_eq!(arrived, [24]);
    });
}
