//! A kernel whose checks have moved traps exactly when rustc's code panics, and reaches nothing out
//! of bounds before.

use std::fs;
use std::process::Command;

use passmode_sim::{Error, Kind};
use passmode_tests::{first_seed, repository, rustc, succeeds, sweeping_all};

use crate::generator::{Generator, PARAMETERS};
use crate::{Loaded, bytes_of};

const BATCH: u64 = 60;
const TABLE: &str = "static TABLE: [u32; 24] = [5, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4];";

/// A function's number, the slices' lengths, the other arguments, and `y` unless it panics.
type Case = (usize, [usize; 2], [u64; 5], Option<Vec<u32>>);

/// Gives how many cases passed, and how many trapped.
fn compare(seeds: std::ops::Range<u64>) -> [usize; 2] {
    let bodies: Vec<_> = seeds.clone().map(Generator::body).collect();
    let (mut functions, mut kernels, mut names) =
        (String::from(TABLE), String::new(), String::new());
    for (number, body) in bodies.iter().enumerate() {
        functions +=
            &format!("#[inline(always)] fn f{number}({PARAMETERS}, t: usize) {{ {body} }}\n");
        names += &format!("f{number},");
        // The optimizer cannot tell that this is a kernel of one thread.
        kernels += &format!(
            "#[kernel] pub fn k{number}({PARAMETERS}, last: u32) {{
                if thread_idx().x + 1 == block_dim().x && last < 64 {{
                    f{number}(x, y, a, b, n, w, global_idx().x)
                }}
            }}\n"
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let [source, listed, oracle] =
        ["kernels.rs", "functions.rs", "oracle"].map(|it| folder.path().join(it));
    let head = "#![no_std] #![allow(warnings, arithmetic_overflow, unconditional_panic)] use passmode_device::*;";
    fs::write(&source, format!("{head}\n{functions}{kernels}")).unwrap();
    let list = format!("const FUNCTIONS: &[fn({PARAMETERS}, usize)] = &[{names}];");
    fs::write(&listed, functions + &list).unwrap();
    let mut compile = rustc();
    compile.arg(repository().join("tests/tuning/inputs/oracle.rs")).env("FUNCTIONS", listed);
    compile.args(["--edition=2024", "--cap-lints=allow", "-Coverflow-checks=off", "-o"]);
    succeeds(compile.arg(&oracle));

    let (mut loaded, mut counts) = (Loaded::build(&source), [0; 2]);
    for line in succeeds(&mut Command::new(oracle)).lines() {
        let (number, lengths, numbers, expected): Case = serde_json::from_str(line).unwrap();
        let x = bytes_of((0..lengths[0] as u32).map(|i| i * 7 + 1));
        let (mut y, threads) = (vec![0; 4 * lengths[1]], numbers[4] as u32 + 1);
        let found =
            match loaded.run((&format!("k{number}"), threads), (&x, &mut y), lengths, &numbers) {
                Ok(_) => Some(y),
                Err(Error::Finding(finding)) if finding.kind == Kind::Trap => None,
                Err(error) => panic!("{error}\nfor {line} in: {}", bodies[number]),
            };
        counts[usize::from(found.is_none())] += 1;
        let seed = seeds.start + number as u64;
        assert_eq!(found, expected.map(bytes_of), "seed {seed}, for {line} in: {}", bodies[number]);
    }
    counts
}

#[test]
fn generated_kernels_trap_exactly_where_rustc_panics() {
    let batches = if sweeping_all() { 40 } else { 2 };
    std::thread::scope(|scope| {
        for half in [0..batches / 2, batches / 2..batches] {
            scope.spawn(|| {
                for first in half.map(|batch| (first_seed() << 32) + batch * BATCH) {
                    let [passed, trapped] = compare(first..first + BATCH);
                    assert!(
                        passed > 200 && trapped > 200,
                        "{passed} passed, and {trapped} trapped"
                    );
                }
            });
        }
    });
}

#[test]
fn checks_in_a_row_or_in_a_loop_take_one_branch() {
    let (mut loaded, x) = (Loaded::input("checks.rs"), bytes_of(0..4096));
    let mut branches = |kernel, numbers: &[u64]| {
        let counters = loaded.run((kernel, 1), (&x, &mut [0; 4]), [4096, 1], numbers);
        counters.unwrap().branches
    };
    assert_eq!(branches("row", &[100]), 1);
    let (short, long) = (branches("column", &[3, 400]), branches("column", &[3, 800]));
    assert!(long - short <= 400, "400 more iterations took {} more branches", long - short);
}

#[test]
fn a_bound_that_wraps_around_or_is_huge_excuses_no_check() {
    let mut loaded = Loaded::input("checks.rs");
    for (kernel, length, number) in [
        ("last_index", 0, 3),
        ("up_to_last", 8, 0),
        ("huge_bound", 4, 2),
        ("guard_stays_behind", 4, 5),
    ] {
        let outcome = loaded.run(
            (kernel, 1),
            (&bytes_of(0..length), &mut [0; 4]),
            [length as usize, 1],
            &[number, 0],
        );
        assert!(
            matches!(&outcome, Err(Error::Finding(it)) if it.kind == Kind::Trap),
            "{kernel}: {outcome:?}"
        );
    }
}
