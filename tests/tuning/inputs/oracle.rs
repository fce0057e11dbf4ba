//! Runs generated functions as rustc compiles them. For seeded arguments it finds the shortest
//! slices with which each does not panic, and prints what it does with those and with shorter ones.

use std::panic::{self, AssertUnwindSafe};

include!(env!("FUNCTIONS"));

const LONG: usize = 200;
const NARROW_EDGES: [u32; 5] = [u32::MAX, u32::MAX - 4, 1 << 31, 1 << 16, (1 << 31) + 1];
const WIDE_EDGES: [usize; 6] = [usize::MAX, usize::MAX - 2, 1 << 63, 1 << 62, (1 << 62) + 1, 1 << 32];

fn main() {
    panic::set_hook(Box::new(|_| {}));
    let mut state = 1_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let x: Vec<u32> = (0..LONG as u32).map(|i| i * 7 + 1).collect();
    for (number, function) in FUNCTIONS.iter().enumerate() {
        for _ in 0..16 {
            let [a, b] = [(); 2].map(|()| if below(6) == 0 { NARROW_EDGES[below(5)] } else { below(5) as u32 });
            let w = if below(3) == 0 { WIDE_EDGES[below(6)] } else { below(4) };
            let (n, t) = (below(7) as u32, below(10));
            let run = |[x_length, y_length]: [usize; 2]| {
                let mut y = vec![0; y_length];
                let call = || function(&x[..x_length], &mut y, a, b, n, w, t);
                panic::catch_unwind(AssertUnwindSafe(call)).ok().map(|()| y)
            };
            let mut cases = vec![[LONG; 2]];
            if run([LONG; 2]).is_some() {
                let lengths: Vec<_> = (0..LONG).collect();
                let x_length = lengths.partition_point(|&it| run([it, LONG]).is_none());
                let y_length = lengths.partition_point(|&it| run([x_length, it]).is_none());
                let shorter = [[x_length.saturating_sub(1), y_length], [x_length, y_length.saturating_sub(1)]];
                cases = [&[[x_length, y_length]][..], &shorter].concat();
            }
            for lengths @ [x_length, y_length] in cases {
                let y = run(lengths).map_or("null".into(), |y| format!("{y:?}"));
                println!("[{number}, [{x_length}, {y_length}], [{a}, {b}, {n}, {w}, {t}], {y}]");
            }
        }
    }
}
