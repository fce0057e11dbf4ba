//! The counters, on kernels whose counts follow from their source.

use passmode_launch::sim::{Class, Options};
use passmode_launch::{Device, Grid, args};

use crate::subject::{Kernels, options};

static KERNELS: Kernels = Kernels::new("counters");

const TWO_WARPS: Grid = Grid { blocks: [1; 3], threads: [64, 1, 1], shared_bytes: 0 };

#[test]
fn sectors_follow_the_addresses_of_a_warp() {
    KERNELS.each(|subject| {
        for (start, stride, sectors) in [(0, 1, 4), (1, 1, 5), (0, 2, 8), (0, 8, 32), (3, 0, 1)] {
            let (values, mut out) = ([1.0_f32; 512], [0.0_f32; 64]);
            let args = args![&values, start as usize, stride as usize, &mut out];
            let counters = subject.passes("gather", TWO_WARPS, args);
            assert_eq!(counters.global_load_sectors, 2 * sectors, "{start} {stride}");
            assert_eq!(counters.global_store_sectors, 2 * 4);
        }
    });
}

#[test]
fn bank_conflicts_follow_the_stride() {
    KERNELS.each(|subject| {
        for (stride, conflicts) in [(1_usize, 0), (2, 1), (4, 3), (32, 31), (33, 0)] {
            let mut out = [0_u32; 32];
            let counters = subject.passes("banks", Grid::linear(1, 32), args![stride, &mut out]);
            assert_eq!((counters.bank_conflicts, out), (conflicts, [1; 32]), "{stride}");
        }
    });
}

#[test]
fn local_memory_is_counted_in_bytes() {
    let subject = KERNELS.optimized(Options::default());
    let counters = subject.passes("on_the_stack", TWO_WARPS, args![3_usize, &mut [0_u32; 64]]);
    // `black_box` takes the reference through memory.
    let (stored, loaded) = (counters.local_store_bytes / 64, counters.local_load_bytes / 64);
    assert!(matches!((stored, loaded), (64, 4) | (72, 12)), "{counters}");
    let counters = subject.passes("below", TWO_WARPS, args![3_u32, &mut [0_u32]]);
    assert_eq!((counters.local_store_bytes, counters.local_load_bytes), (0, 0));
}

#[test]
fn a_branch_diverges_only_within_a_warp() {
    KERNELS.each(|subject| {
        for (split, divergent, atomics) in [(0_u32, 0, 0), (5, 1, 1), (32, 0, 1), (40, 1, 2)] {
            let counters = subject.passes("below", TWO_WARPS, args![split, &mut [0_u32]]);
            assert_eq!(counters.divergent_branches, divergent);
            assert_eq!(counters.of_class(Class::Atomic), atomics);
            assert!(counters.branches >= 2);
        }
    });
}

#[test]
fn instructions_are_counted_by_class_with_or_without_checks() {
    let [checked, unchecked] = [true, false].map(|checks| {
        let subject = KERNELS.optimized(options(|it| it.checks = checks));
        subject.passes("classes", Grid::linear(3, 64), args![&mut [1.0_f64; 192]])
    });
    assert_eq!(checked, unchecked);
    assert_eq!(checked.thread_instructions, 32 * checked.warp_instructions());
    for (class, each_warp) in [
        (Class::Synchronization, 1),
        (Class::Warp, 1),
        (Class::Float64, 1),
        (Class::Memory, 2),
        (Class::Float32, 0),
    ] {
        assert_eq!(checked.of_class(class), 6 * each_warp, "{class:?}");
    }
}

#[test]
fn only_the_simulator_counts_and_only_after_a_launch() {
    let (cpu, simulator) = (Device::cpu(), Device::simulator(Options::default()));
    assert_eq!((cpu.is_simulator(), simulator.is_simulator()), (false, true));
    assert_eq!((cpu.counters(), simulator.counters()), (None, None));
}
