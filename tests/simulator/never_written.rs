//! Values that were never written: copying them is no finding, and using them is.

#[path = "kernels/padded.rs"]
mod padded;

use std::array;
use std::fmt::Debug;
use std::mem::MaybeUninit;

use passmode_launch::sim::Kind::NeverWritten;
use passmode_launch::{Arg, Grid, args};

use crate::subject::{Kernels, ONE_THREAD, Subject, opcode, place, who};

static KERNELS: Kernels = Kernels::new("never_written");

const BLOCK: Grid = Grid { blocks: [1; 3], threads: [64, 1, 1], shared_bytes: 0 };
/// How much of the tile is written.
const ALL: u32 = 64;
const ALL_BUT_THE_LAST: u32 = 63;

#[test]
fn one_that_decides_a_branch() {
    KERNELS.each(|subject| {
        let mut odd = [0_u32];
        let finding =
            subject.finds(NeverWritten, "branch", BLOCK, args![ALL_BUT_THE_LAST, &mut odd]);
        assert_eq!((who(&finding.site), opcode(&finding.site)), ((0, 63), "bra"));
        subject.passes("branch", BLOCK, args![ALL, &mut odd]);
        assert_eq!(odd, [32]);
    });
}

#[test]
fn one_that_decides_an_address() {
    KERNELS.each(|subject| {
        let mut counts = [0_u32; 4];
        let args = args![ALL_BUT_THE_LAST, &mut counts];
        assert_eq!(who(&subject.finds(NeverWritten, "address", BLOCK, args).site), (0, 63));
        subject.passes("address", BLOCK, args![ALL, &mut counts]);
        assert_eq!(counts, [16; 4]);
    });
}

#[test]
fn one_in_a_result_names_the_store() {
    KERNELS.each(|subject| {
        let (mut floats, mut words) = ([0.0_f32; 64], [0_u32; 64]);
        for (kernel, out, thread) in
            [("result", Arg::from(&mut floats), 63), ("shuffled", Arg::from(&mut words), 62)]
        {
            let finding = subject.finds(NeverWritten, kernel, BLOCK, args![ALL_BUT_THE_LAST, out]);
            assert_eq!((who(&finding.site), opcode(&finding.site)), ((0, thread), "st"));
            assert_eq!(place(&finding), ("out", 4 * i64::from(thread)));
        }
        subject.passes("result", BLOCK, args![ALL, &mut floats]);
        subject.passes("shuffled", BLOCK, args![ALL, &mut words]);
        assert_eq!((floats[63], words[62]), (32.0, 63));
    });
}

#[test]
fn a_counter_that_nobody_cleared() {
    KERNELS.each(|subject| {
        let (grid, mut out) = (Grid::linear(40, 5), [0_u32; 200]);
        let finding = subject.finds(NeverWritten, "bins", grid, args![false, &mut out]);
        assert_eq!(place(&finding).0, "out");
        subject.passes("bins", grid, args![true, &mut out]);
        assert_eq!(out, [5; 200]);
    });
}

#[test]
fn one_on_the_stack() {
    KERNELS.each(|subject| {
        let mut out = [0_u64];
        subject.passes("on_the_stack", ONE_THREAD, args![8_usize, 5_usize, &mut out]);
        let args = args![5_usize, 5_usize, &mut out];
        assert_eq!(
            place(&subject.finds(NeverWritten, "on_the_stack", ONE_THREAD, args)),
            ("out", 0)
        );
        subject.passes("on_the_stack", ONE_THREAD, args![5_usize, 4_usize, &mut out]);
        assert_eq!(out, [5]);
    });
}

#[test]
fn one_that_is_overwritten_or_discarded_is_harmless() {
    KERNELS.each(|subject| {
        for kernel in ["overwritten", "discarded"] {
            let mut out = [9_u32; 64];
            subject.passes(kernel, BLOCK, args![20_u32, &mut out]);
            assert_eq!(out, array::from_fn(|i| if i < 20 { i as u32 } else { 0 }));
        }
    });
}

#[test]
fn one_is_followed_into_the_next_launch() {
    KERNELS.each(|subject| {
        let (values, mut odd) =
            (subject.device.upload(&[MaybeUninit::new(0_u32); 64]).unwrap(), [0_u32]);
        let as_words = || Arg::from(&values).untyped();
        // A host that gives plain numbers would go on to read them.
        let args = args![ALL_BUT_THE_LAST, as_words()];
        subject.finds(NeverWritten, "kept_for_later", BLOCK, args);
        subject.passes("kept_for_later", BLOCK, args![ALL_BUT_THE_LAST, &values]);
        subject.passes("count_odd", Grid::linear(1, 63), args![as_words(), &mut odd]);
        let finding = subject.finds(NeverWritten, "count_odd", BLOCK, args![as_words(), &mut odd]);
        assert_eq!((who(&finding.site), odd), ((0, 63), [31]));
        values.view(63..64).unwrap().write(&[MaybeUninit::new(1)]).unwrap();
        subject.passes("count_odd", BLOCK, args![as_words(), &mut odd]);
        assert_eq!(odd, [63]);
    });
}

#[test]
fn a_lane_that_does_not_exist_has_no_value() {
    KERNELS.each(|subject| {
        let (grid, mut out) = (Grid::linear(1, 21), [0_u32]);
        let finding = subject.finds(NeverWritten, "short_warp", grid, args![false, &mut out]);
        assert_eq!(place(&finding), ("out", 0));
        subject.passes("short_warp", grid, args![true, &mut out]);
        assert_eq!(out, [21]);
    });
}

#[track_caller]
fn is_handed_over<T: Copy + Debug + PartialEq>(
    subject: &Subject<'_>,
    kernel: &str,
    make: fn(u32) -> T,
) {
    let (mut out, mut weights) = ([make(7); 64], [0_u32; 64]);
    subject.passes(kernel, BLOCK, args![&mut out, &mut weights]);
    for (i, found) in (0..).zip(out.into_iter().zip(weights)) {
        assert_eq!(found, (make(i ^ 1), 2 + u32::from(make(i ^ 1) == make(i ^ 3))));
    }
}

#[test]
fn padding_is_copied_and_its_values_compared() {
    KERNELS.each(|subject| {
        is_handed_over(subject, "options", padded::option);
        is_handed_over(subject, "small_options", padded::small_option);
        is_handed_over(subject, "structs", padded::padded);
        is_handed_over(subject, "enums", padded::shape);
    });
}

#[test]
fn options_go_from_launch_to_launch() {
    KERNELS.each(|subject| {
        let upload = |values: &[Option<u32>]| subject.device.upload(values).unwrap();
        let (first, second, mut sums) = (upload(&[None; 64]), upload(&[None; 64]), [0_u32; 3]);
        subject.passes("options", BLOCK, args![&first, &mut [0_u32; 64]]);
        subject.passes("map_options", Grid::linear(2, 8), args![&first, &second]);
        subject.passes("sum_options", ONE_THREAD, args![&second, &mut sums]);
        let halves: Vec<_> = (0..32).filter(|half| half % 3 != 0).collect();
        assert_eq!(sums, [halves.iter().sum(), halves.len() as u32, 31]);
    });
}

#[test]
fn a_narrow_atomic_does_not_use_the_rest_of_its_word() {
    KERNELS.each(|subject| {
        let mut out = [0_u8; 64];
        subject.passes("byte_counter", BLOCK, args![&mut out]);
        assert_eq!(out, [64; 64]);
    });
}
