//! ptxas 13.5 compares the result of `abs.s64` with zero by taking the magnitude of the high half
//! alone, so the 2³² numbers above `i64::MIN` seem to have a negative one. It compares with -1
//! correctly.

use std::collections::HashSet;

use super::ptx::{self, Line};

pub fn rewrite(ptx: &str) -> String {
    if !ptx.contains("abs.s64") {
        return ptx.into();
    }
    ptx::rewrite_functions(ptx, compare_with_minus_one)
}

fn compare_with_minus_one(function: &[Line<'_>]) -> Vec<(usize, String)> {
    let magnitudes = function.iter().filter(|line| line.opcode == "abs.s64");
    let magnitudes: HashSet<_> = magnitudes.map(|line| line.operands()[0]).collect();
    let mut changes = Vec::new();
    for (index, line) in function.iter().enumerate() {
        let opcode = match line.opcode {
            "setp.lt.s64" => "setp.le.s64",
            "setp.ge.s64" => "setp.gt.s64",
            _ => continue,
        };
        if let [to, from, "0"] = line.operands()[..]
            && magnitudes.contains(from)
        {
            changes.push((index, format!("{opcode} \t{to}, {from}, -1")));
        }
    }
    changes
}
