//! Shows that the tests would notice an instruction with the wrong meaning. Rewriting an
//! instruction in the PTX has the same effect as that mistake in the simulator.

use std::collections::{BTreeMap, BTreeSet};

use passmode_sim::Error;

use crate::assert_none;
use crate::form::opcode;
use crate::program::{Program, options, programs};
use crate::table::{Case, cases};
use crate::types::Type;

/// Hints: a GPU that ignored them would compute the same.
const WITHOUT_MEANING: [&str; 2] = ["nanosleep", "prefetch"];

/// Modifiers that could be mistaken for one another. The empty one stands for leaving it out.
const RIVALS: [&str; 17] = [
    "rn rz rm rp",
    "rni rzi rmi rpi",
    "ftz ",
    "sat ",
    "satfinite ",
    "relu ",
    "NaN ",
    "shiftamt ",
    "lo hi",
    "l r",
    "clamp wrap",
    "eq ne lt le gt ge",
    "equ neu ltu leu gtu geu num nan",
    "add and or xor exch min max inc dec",
    "f4e b4e rc8 ecl ecr rc16",
    "finite infinite number notanumber normal subnormal",
    "f16 bf16",
];

/// Changes that the ISA gives no way to tell apart: the two kinds of half differ in these only by
/// an unspecified NaN, a subnormal's cosine is 1, `set` writes all ones, and no root is negative.
const SYNONYMS: [&str; 6] = [
    "abs: f16 as bf16",
    "cos: ftz as ",
    "neg: f16 as bf16",
    "set: u16 as s16",
    "sqrt: rm as rz",
    "sqrt: rz as rm",
];

/// Opcodes that treat signed and unsigned integers alike.
const SIGN_BLIND: [&str; 7] = ["add", "addc", "mov", "selp", "slct", "sub", "subc"];

/// `ptx` without the lines whose opcode is `target`.
fn without(ptx: &str, target: &str) -> String {
    let is_kept = |line: &&str| {
        let word = line.split([' ', ';']).find(|word| !word.is_empty() && !word.starts_with('@'));
        word.map(opcode) != Some(target)
    };
    ptx.split_inclusive('\n').filter(is_kept).collect()
}

/// Whether the case fails once its instruction's line has become `change` of it.
/// PTX that does not load shows nothing, and gives `None`.
fn notices(case: &Case, change: impl Fn(&str) -> String) -> Option<bool> {
    let (ptx, start) = (case.ptx(), format!("\n{} ", case.form.name));
    let operands = if case.form.opcode() == "red" { "[" } else { "%d0" };
    let at = ptx.find(&format!("{start}{operands}")).expect(&ptx) + 1;
    let (line, rest) = ptx[at..].split_once('\n').unwrap();
    match case.mismatch(&format!("{}{}\n{rest}", &ptx[..at], change(line))) {
        Err(Error::Ptx { .. }) => None,
        result => Some(!matches!(result, Ok(None))),
    }
}

/// The instruction, and then one that changes the last bit of its result. `red` has none, and is left out.
fn with_wrong_result(case: &Case, line: &str) -> String {
    match (case.form.opcode(), case.form.results[0]) {
        ("red", _) => String::new(),
        (_, Type::PREDICATE) => format!("{line} not.pred %d0, %d0;"),
        (_, ty) => format!("{line} xor.b{} %d0, %d0, 1;", ty.register_bits()),
    }
}

fn notices_removal(program: &Program, target: &str) -> bool {
    let mut mutant = program.clone();
    mutant.body = without(&program.body, target);
    if mutant.body == program.body {
        return false;
    }
    let result = mutant.run(options(0));
    !matches!(result, Err(Error::Ptx { .. })) && mutant.mismatch(&result).is_some()
}

/// The opcodes that could do nothing at all with every test still green.
fn unnoticed<'a>(opcodes: &[&'a str], cases: &[Case], programs: &[Program]) -> Vec<&'a str> {
    let noticed = |target: &str| {
        let mut cases = cases.iter().filter(|case| case.form.opcode() == target);
        cases.any(|case| notices(case, |_| String::new()) == Some(true))
            || programs.iter().any(|program| notices_removal(program, target))
    };
    opcodes.iter().copied().filter(|target| !noticed(target)).collect()
}

#[test]
fn an_opcode_that_does_nothing_turns_a_test_red() {
    let mut opcodes = passmode_sim::opcodes();
    opcodes.sort_unstable();
    assert_eq!(unnoticed(&opcodes, &cases(), &programs()), WITHOUT_MEANING);
}

#[test]
fn an_opcode_that_no_case_covers_is_named() {
    let (mut cases, mut programs) = (cases(), programs());
    cases.retain(|case| case.form.opcode() != "brev");
    programs.retain(|program| !program.body.contains("redux"));
    assert_eq!(unnoticed(&["add", "brev", "redux", "vote"], &cases, &programs), ["brev", "redux"]);
}

#[test]
fn a_form_that_is_one_bit_off_turns_a_test_red() {
    let mut forms: BTreeMap<String, bool> = BTreeMap::new();
    for case in cases() {
        let noticed = forms.entry(case.form.name.clone()).or_default();
        *noticed = *noticed || notices(&case, |line| with_wrong_result(&case, line)) == Some(true);
    }
    assert_none(
        &forms
            .into_iter()
            .filter(|(_, noticed)| !noticed)
            .map(|(form, _)| form)
            .collect::<Vec<_>>(),
    );
}

/// What `modifier` could be mistaken for in `opcode`.
fn rivals(opcode: &str, modifier: &str) -> BTreeSet<String> {
    let mut rivals = BTreeSet::new();
    for family in RIVALS.iter().filter(|family| family.split(' ').any(|name| name == modifier)) {
        rivals.extend(family.split(' ').filter(|name| *name != modifier).map(str::to_owned));
    }
    if Type::named(modifier).is_some() && !SIGN_BLIND.contains(&opcode) {
        rivals.extend(modifier.strip_prefix('s').map(|bits| format!("u{bits}")));
        rivals.extend(modifier.strip_prefix('u').map(|bits| format!("s{bits}")));
    }
    rivals
}

#[test]
fn a_modifier_that_is_ignored_or_mistaken_turns_a_test_red() {
    let mut mistakes: BTreeMap<String, bool> = BTreeMap::new();
    for case in cases() {
        let (name, opcode) = (&case.form.name, case.form.opcode());
        for (position, modifier) in name.split('.').enumerate().skip(1) {
            for rival in rivals(opcode, modifier) {
                let mistake = format!("{opcode}: {modifier} as {rival}");
                if mistakes.get(&mistake) == Some(&true) {
                    continue;
                }
                let mut parts: Vec<&str> = name.split('.').collect();
                parts[position] = &rival;
                parts.retain(|part| !part.is_empty());
                if let Some(noticed) =
                    notices(&case, |line| line.replacen(name, &parts.join("."), 1))
                {
                    mistakes.insert(mistake, noticed);
                }
            }
        }
    }
    assert!(mistakes.len() > 400, "only {} mistakes were tried", mistakes.len());
    mistakes.retain(|_, noticed| !*noticed);
    assert_eq!(mistakes.keys().collect::<Vec<_>>(), SYNONYMS);
}
