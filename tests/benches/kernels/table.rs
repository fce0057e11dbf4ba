//! The counts as Markdown tables that also read well in a terminal.

use std::collections::BTreeMap;

use passmode_bench::{Variant, geometric_mean};
use passmode_launch::sim::Counters;
use passmode_tests::kernels::{Accesses, Counts, Row};

use crate::instructions_against_nvcc;

/// Every count of every variant.
pub fn details(rows: &[Row]) -> String {
    let header =
        "kernel,variant,loads,read-only,stores,atomics,generic,registers,stack bytes,instructions";
    let mut lines = vec![header.split(',').map(String::from).collect()];
    for Row { kernel, counts } in rows {
        lines.extend(counts.iter().map(|(variant, counts)| {
            vec![
                kernel.clone(),
                variant.to_string(),
                widths(&counts.loads),
                counts.read_only_loads.to_string(),
                widths(&counts.stores),
                counts.atomics.to_string(),
                counts.generic.to_string(),
                counts.registers.to_string(),
                counts.stack_bytes.to_string(),
                counts.instructions.to_string(),
            ]
        }));
    }
    markdown(lines)
}

/// Each variant's global memory instructions and all its instructions.
pub fn summary(rows: &[Row]) -> String {
    let both = |it: &Counts| format!("{} / {}", it.global_memory(), it.instructions);
    let mut lines = vec![line("global memory / all", &|variant| variant.to_string())];
    lines.extend(rows.iter().map(|row| line(&row.kernel, &|variant| both(&row.counts[&variant]))));
    let mean = |variant| format!("{:.2}×", instructions_against_nvcc(rows, variant));
    lines.push(line("all, geometric mean", &mean));
    markdown(lines)
}

/// The sectors of global memory that each variant has touched, and the instructions of its warps.
pub fn executed(rows: &[(&str, BTreeMap<Variant, Counters>)]) -> String {
    let both = |it: &Counters| format!("{} / {}", it.global_sectors(), it.warp_instructions());
    let mut lines = vec![line("sectors / warp instructions", &|variant| variant.to_string())];
    for (kernel, counters) in rows {
        lines.push(line(kernel, &|variant| both(&counters[&variant])));
    }
    let mean = |variant, count: fn(&Counters) -> u64| {
        let of = |row: &BTreeMap<_, _>, variant| count(&row[&variant]) as f64;
        geometric_mean(rows.iter().map(|(_, row)| of(row, variant) / of(row, Variant::Nvcc)))
    };
    lines.push(line("geometric mean", &|variant| {
        let sectors = mean(variant, Counters::global_sectors);
        format!("{sectors:.2}× / {:.2}×", mean(variant, Counters::warp_instructions))
    }));
    markdown(lines)
}

fn line(first: &str, cell: &dyn Fn(Variant) -> String) -> Vec<String> {
    [first.to_string()].into_iter().chain(Variant::ALL.map(cell)).collect()
}

fn widths(accesses: &Accesses) -> String {
    let terms: Vec<_> =
        accesses.iter().rev().map(|(bits, count)| format!("{count}×{bits}")).collect();
    if terms.is_empty() { "0".into() } else { terms.join(" + ") }
}

pub fn markdown(mut lines: Vec<Vec<String>>) -> String {
    let width = |column: usize| lines.iter().map(|it| it[column].chars().count()).max().unwrap();
    let widths: Vec<_> = (0..lines[0].len()).map(width).collect();
    lines.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
    let line = |cells: &Vec<String>| {
        let cells = cells.iter().zip(&widths).map(|(cell, width)| format!("| {cell:width$} "));
        cells.collect::<String>() + "|\n"
    };
    lines.iter().map(line).collect()
}
