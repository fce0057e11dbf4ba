//! Copies and fills are right, and use the widest access that their alignment allows.

use passmode_sim::Class;

use crate::Loaded;

const ALIGNMENTS: [usize; 5] = [1, 2, 4, 8, 16];

fn pattern(size: usize) -> Vec<u8> {
    (0..size).map(|byte| (byte % 251 + 1) as u8).collect()
}

#[test]
fn a_copy_or_a_fill_takes_one_access_for_each_aligned_piece() {
    let mut loaded = Loaded::input("copies.rs");
    for align in ALIGNMENTS {
        // Each with its elements, its slices' length, and its accesses for an element.
        let cases =
            [("copy", 0, 0, 2), ("copy", 77, 77, 2), ("fixed", 21, 1, 2), ("zero", 100, 1, 1)];
        for (kernel, elements, length, accesses) in cases {
            let (name, x) = (format!("{kernel}{align}"), pattern(elements * align));
            let mut y = vec![0xff; x.len()];
            let counters = loaded.run((&name, 1), (&x, &mut y), [length; 2], &[]).unwrap();
            assert_eq!(y, if kernel == "zero" { vec![0; x.len()] } else { x }, "{name}");
            assert_eq!(counters.of_class(Class::Memory), accesses * elements as u64, "{name}");
        }
    }
}

#[test]
fn any_number_of_bytes_moves_either_way_and_is_filled() {
    let mut loaded = Loaded::input("copies.rs");
    for (align, bytes) in ALIGNMENTS.into_iter().flat_map(|it| (0..50).map(move |n| (it, n))) {
        let mut run = |kernel: &str, numbers: &[usize]| {
            let (name, mut y) = (format!("{kernel}{align}"), pattern(96));
            let numbers: Vec<_> = numbers.iter().map(|&number| number as u64).collect();
            loaded.run((&name, 1), (&[], &mut y), [0, 96 / align], &numbers).unwrap();
            y
        };
        for (from, to) in [(0, 1), (2, 1), (1, 1)] {
            let mut right = pattern(96);
            right.copy_within(from * align..from * align + bytes, to * align);
            assert_eq!(run("shift", &[from, to, bytes]), right, "{bytes} bytes of {align}");
        }
        let mut right = pattern(96);
        right[..bytes].fill(0xa5);
        assert_eq!(run("fill", &[0xa5, bytes]), right, "{bytes} bytes of {align}");
    }
}
