//! Tests of the sweep itself.

use std::collections::HashSet;

use libloading::Symbol;
use libtest_mimic::Trial;
use passmode_tests::first_seed;

use crate::batch::Compiler;
use crate::case::{Case, THREADS};
use crate::expression::Expr;
use crate::kernel::{self, Target};
use crate::operations::{self, Operation};
use crate::types::Ty;
use crate::{TOGETHER, cases, oracle, report, scratch};

/// The oracle joins single operations. Here rustc compiles the very text that the kernels have.
fn rustc_gives_whole_expressions_the_same_results() {
    let cases = cases(first_seed(), 500);
    let library =
        oracle::compile(&scratch().join("whole.rs"), &TOGETHER.source(&cases, Target::Host));
    for (index, cases) in cases.chunks(TOGETHER.cases_in_each).enumerate() {
        let bytes = TOGETHER.rows(cases);
        let mut slots: Vec<_> =
            bytes.as_chunks().0.iter().map(|it| u128::from_le_bytes(*it)).collect();
        // SAFETY: each function takes a reference to a row, whose slots are laid out as `u128` is.
        let function: Symbol<extern "C" fn(*mut u128)> =
            unsafe { library.get(kernel::name(index).as_bytes()) }.unwrap();
        for row in slots.chunks_mut(bytes.len() / THREADS / size_of::<u128>()) {
            function(row.as_mut_ptr());
        }
        let bytes: Vec<_> = slots.iter().flat_map(|slot| slot.to_le_bytes()).collect();
        for (index, case) in cases.iter().enumerate() {
            assert_eq!(TOGETHER.wrong_result(&bytes, index, case), None, "{}", case.describe());
        }
    }
}

fn a_seed_gives_the_same_varied_expressions_again() {
    let texts = |seed| cases(seed, 300).iter().map(Case::describe).collect::<Vec<_>>();
    let (first, next) = (texts(1), texts(2));
    assert_eq!(first, texts(1));
    let distinct: HashSet<_> = first.iter().chain(&next).collect();
    assert!(distinct.len() > 590, "{}", distinct.len());
}

/// Stands in for a miscompilation: a copy of `u32`'s subtraction that is written as an addition.
fn a_wrong_operation_is_found_and_shrinks_to_itself() {
    let find = |template| operations::find(template, vec![Ty::U32; 2], Ty::U32);
    let (sum, difference) = (find("$0 + $1"), find("$0 - $1"));
    let mut wrong: Box<Operation> = Box::new(sum.clone());
    wrong.index = difference.index;

    let [a, b, c] = [0, 1, 2].map(|index| Expr::Input(Ty::U32, index));
    let inner = Expr::Apply(Box::leak(wrong), vec![a.by("$0 * $1", 3), b.unary("!$0")]);
    let expression = inner.binary("$0 ^ $1", c).cast(Ty::U64).by("$0 << $1", 4);
    let right = Expr::Input(Ty::U32, 0).by("$0 - $1", 1);
    let cases = [right, expression].map(|it| Case::new(it, &[vec![5, 6, 7]], false).unwrap());

    let compiler = Compiler { file: scratch().join("wrong.rs"), cpu: "sm_80", opt_level: "3" };
    let report = report(&compiler, &cases, compiler.failures(&cases, TOGETHER));
    assert!(report.starts_with("1 of "), "{report}");
    assert!(report.contains("\n// |a: u32, b: u32| "), "{report}");
    assert!(
        report.contains("result.u32 = a + b;") || report.contains("result.u32 = b + a;"),
        "{report}"
    );
}

pub fn tests() -> Vec<Trial> {
    let tests: [(&str, fn()); 3] = [
        ("whole_expressions", rustc_gives_whole_expressions_the_same_results),
        ("seeds", a_seed_gives_the_same_varied_expressions_again),
        ("shrinking", a_wrong_operation_is_found_and_shrinks_to_itself),
    ];
    let trial = |(name, body): (&str, fn())| {
        Trial::test(format!("harness::{name}"), move || {
            body();
            Ok(())
        })
    };
    tests.map(trial).into()
}
