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
const RIVALS: [&str; 23] = [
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
    "up down bfly idx",
    "all any uni",
    "sync arrive",
    "aligned ",
    "nc ",
    "trans ",
];

/// Changes that the ISA gives no way to tell apart: the two kinds of half differ in these only by
/// an unspecified NaN, a subnormal's cosine is 1, 64 bits are not extended, `set` writes all ones,
/// and no root is negative.
const SYNONYMS: [&str; 7] = [
    "abs: f16 as bf16",
    "cos: ftz as ",
    "ld: u64 as s64",
    "neg: f16 as bf16",
    "set: u16 as s16",
    "sqrt: rm as rz",
    "sqrt: rz as rm",
];

/// Opcodes that treat signed and unsigned integers alike.
const SIGN_BLIND: [&str; 8] = ["add", "addc", "mov", "selp", "slct", "st", "sub", "subc"];

/// The form of the instruction on a line, after its guard.
fn form_on(line: &str) -> &str {
    let mut words = line.split([' ', ';', '\n']);
    words.find(|word| !word.is_empty() && !word.starts_with('@')).unwrap_or("")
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

/// The same for a program, with `change` applied to each line of its body.
fn program_notices(program: &Program, change: impl Fn(&str) -> String) -> Option<bool> {
    let mut mutant = program.clone();
    mutant.body = program.body.split_inclusive('\n').map(change).collect();
    if mutant.body == program.body {
        return None;
    }
    match mutant.run(options(0)) {
        Err(Error::Ptx { .. }) => None,
        result => Some(mutant.mismatch(&result).is_some()),
    }
}

/// The opcodes that could do nothing at all with every test still green.
fn unnoticed<'a>(opcodes: &[&'a str], cases: &[Case], programs: &[Program]) -> Vec<&'a str> {
    let noticed = |target: &str| {
        let mut cases = cases.iter().filter(|case| case.form.opcode() == target);
        let remove = |line: &str| {
            if opcode(form_on(line)) == target { String::new() } else { line.to_owned() }
        };
        cases.any(|case| notices(case, |_| String::new()) == Some(true))
            || programs.iter().any(|program| program_notices(program, remove) == Some(true))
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

/// For each mistake in an opcode's modifiers that was tried, whether a test has noticed it.
#[derive(Default)]
struct Mistakes(BTreeMap<String, bool>);

impl Mistakes {
    /// `notices` gets each form that `form` could be mistaken for.
    fn make(&mut self, form: &str, notices: impl Fn(&str) -> Option<bool>) {
        for (position, modifier) in form.split('.').enumerate().skip(1) {
            for rival in rivals(opcode(form), modifier) {
                let mistake = format!("{}: {modifier} as {rival}", opcode(form));
                let mut parts: Vec<&str> = form.split('.').collect();
                parts[position] = &rival;
                parts.retain(|part| !part.is_empty());
                if self.0.get(&mistake) != Some(&true)
                    && let Some(noticed) = notices(&parts.join("."))
                {
                    self.0.insert(mistake, noticed);
                }
            }
        }
    }
}

#[test]
fn a_modifier_that_is_ignored_or_mistaken_turns_a_test_red() {
    let mut mistakes = Mistakes::default();
    for case in cases() {
        let form = &case.form.name;
        mistakes.make(form, |wrong| notices(&case, |line| line.replacen(form, wrong, 1)));
    }
    for program in programs() {
        for form in program.body.lines().map(form_on) {
            mistakes.make(form, |wrong| {
                program_notices(&program, |line| line.replacen(form, wrong, 1))
            });
        }
    }
    let Mistakes(mut mistakes) = mistakes;
    assert!(mistakes.len() > 500, "only {} mistakes were tried", mistakes.len());
    mistakes.retain(|_, noticed| !*noticed);
    assert_eq!(mistakes.keys().collect::<Vec<_>>(), SYNONYMS);
}
