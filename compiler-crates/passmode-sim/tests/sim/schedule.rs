//! The seed decides the order of blocks, warps and atomics, and nothing else does.

use std::collections::BTreeSet;

use crate::program::{Program, options, programs};

/// The tickets that the threads draw under each of 40 seeds, with the checks on or off.
fn orders(launch: &str, checks: bool) -> Vec<Vec<u32>> {
    let body = "atom.global.add.u32 %r1, [%out+1020], 1; st.global.u32 [%own], %r1;";
    let program = Program::new("tickets", launch, body);
    let order = |seed| {
        let mut options = options(seed);
        options.checks = checks;
        program.run(options).unwrap().out
    };
    (0..40).map(order).collect()
}

#[test]
fn other_seeds_give_other_orders() {
    for (launch, stride) in [("blocks 4", 1), ("threads 128", 32), ("threads 4", 1)] {
        let first =
            |order: &Vec<u32>| order.iter().position(|&ticket| ticket == 0).unwrap() / stride;
        let winners: BTreeSet<usize> = orders(launch, true).iter().map(first).collect();
        assert_eq!(winners, BTreeSet::from([0, 1, 2, 3]), "{launch}");
    }
}

#[test]
fn equal_seeds_give_equal_orders_with_or_without_checks() {
    let launch = "blocks 3; threads 70";
    assert_eq!(orders(launch, true), orders(launch, true));
    assert_eq!(orders(launch, true), orders(launch, false));
}

#[test]
fn equal_seeds_give_equal_counters_and_findings() {
    for program in programs() {
        let run = || program.run(options(77)).map_err(|error| error.to_string());
        assert_eq!(run(), run(), "{}", program.title);
    }
}
