//! The tables in `instructions/`. A line is `forms inputs -> results`, and an indented line
//! has the forms of the line above.
//!
//! - `a.{b,c}` stands for `a.b` and `a.c`. Results parted by `/` go with the first such list.
//! - A value is a number, its bits in hexadecimal, `min`, `max`, or `any` where the ISA leaves it open.
//! - A float may be `2^n`, `inf`, `tiny` (the least subnormal) or `nan` (as a result, any NaN).
//!   Each `+` after it is one step away from zero, and each `-` one step toward it.
//! - A packed value is `low:high`, or one value for both halves.

use passmode_sim::Error;

use crate::assert_none;
use crate::form::{Form, Operands};
use crate::types::{Class, Format, Type, mask};

const TABLES: [(&str, &str); 7] = [
    ("atomic", include_str!("instructions/atomic.txt")),
    ("bits", include_str!("instructions/bits.txt")),
    ("comparison", include_str!("instructions/comparison.txt")),
    ("conversion", include_str!("instructions/conversion.txt")),
    ("float", include_str!("instructions/float.txt")),
    ("half", include_str!("instructions/half.txt")),
    ("integer", include_str!("instructions/integer.txt")),
];

#[derive(Clone)]
pub struct Case {
    origin: String,
    pub form: Form,
    inputs: Vec<u64>,
    expected: Vec<&'static str>,
}

impl Case {
    pub fn ptx(&self) -> String {
        // The truth table of `lop3` cannot be in a register.
        let constant = self.form.opcode() == "lop3";
        self.form.ptx(if constant {
            Operands::Immediates(&self.inputs)
        } else {
            Operands::Registers
        })
    }

    /// What is wrong with the results of `ptx`, if anything.
    pub fn mismatch(&self, ptx: &str) -> Result<Option<String>, Error> {
        let results = self.form.run(ptx, std::slice::from_ref(&self.inputs))?.remove(0);
        let mut right = true;
        for ((&ty, text), &bits) in self.form.results.iter().zip(&self.expected).zip(&results) {
            right &= matches(ty, text, bits);
        }
        Ok((!right).then(|| format!("gave {results:x?}, not {:?}", self.expected)))
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (table, text) in TABLES {
        let mut forms = "";
        for (line, mut row) in (1..).zip(text.lines()) {
            if row.is_empty() || row.starts_with('#') {
                continue;
            }
            if !row.starts_with(' ') {
                (forms, row) = row.split_once(' ').unwrap_or((row, ""));
            }
            if !row.is_empty() {
                add_cases(&mut cases, &format!("{table}.txt:{line}"), forms, row);
            }
        }
    }
    cases
}

fn add_cases(cases: &mut Vec<Case>, origin: &str, forms: &str, row: &'static str) {
    let (inputs, results) = row.split_once(" -> ").expect(origin);
    let inputs: Vec<&str> = inputs.split_whitespace().collect();
    let results: Vec<&str> = results.split(" / ").collect();
    let choices = expand_first(forms);
    assert!(results.len() == 1 || results.len() == choices.len(), "{origin}: count the results");
    for (choice, results) in choices.iter().zip(results.iter().cycle()) {
        let expected: Vec<&str> = results.split_whitespace().collect();
        for name in expand(choice) {
            let form = Form::new(&name, inputs.len(), expected.len());
            let inputs =
                form.inputs.iter().zip(&inputs).map(|(&ty, text)| value(ty, text)).collect();
            cases.push(Case {
                origin: origin.to_owned(),
                form,
                inputs,
                expected: expected.clone(),
            });
        }
    }
}

fn expand_first(forms: &str) -> Vec<String> {
    let Some((before, rest)) = forms.split_once('{') else { return vec![forms.to_owned()] };
    let (choices, after) = rest.split_once('}').unwrap();
    choices.split(',').map(|choice| format!("{before}{choice}{after}")).collect()
}

/// Every form that `a.{b,c}.{d,e}` stands for.
pub fn expand(forms: &str) -> Vec<String> {
    if !forms.contains('{') {
        return vec![forms.to_owned()];
    }
    expand_first(forms).iter().flat_map(|choice| expand(choice)).collect()
}

fn halves(ty: Type, text: &str) -> (Type, &str, &str) {
    let (low, high) = text.split_once(':').unwrap_or((text, text));
    (Type { packed: false, ..ty }, low, high)
}

fn matches(ty: Type, text: &str, bits: u64) -> bool {
    if ty.packed {
        let (half, low, high) = halves(ty, text);
        return matches(half, low, bits & 0xffff) && matches(half, high, bits >> 16);
    }
    match text {
        "any" => true,
        "nan" => ty.format().is_nan(bits),
        _ => bits == value(ty, text),
    }
}

fn value(ty: Type, text: &str) -> u64 {
    if ty.packed {
        let (half, low, high) = halves(ty, text);
        return value(half, low) | value(half, high) << 16;
    }
    let integer = match (ty.class, text) {
        (Class::Float(format), _) if !text.starts_with("0x") => return float(format, text),
        (_, "min") => ty.range().0,
        (_, "max") => ty.range().1,
        _ => integer(text),
    };
    integer as u64 & mask(ty.register_bits())
}

pub fn integer(text: &str) -> i128 {
    let radix = if text.contains("0x") { 16 } else { 10 };
    i128::from_str_radix(&text.replace("0x", ""), radix).expect(text)
}

fn float(format: Format, text: &str) -> u64 {
    if let Some(text) = text.strip_suffix('+') {
        return float(format, text) + 1;
    }
    if let Some(text) = text.strip_suffix('-') {
        return float(format, text) - 1;
    }
    if let Some(text) = text.strip_prefix('-') {
        return float(format, text) | format.sign();
    }
    let number = match (text, text.strip_prefix("2^")) {
        ("tiny", _) => return 1,
        ("max", _) => return format.infinity() - 1,
        ("nan", _) => return format.infinity() | 1 << (format.fraction - 1),
        (_, Some(exponent)) => 2f64.powi(exponent.parse().expect(text)),
        (_, None) => text.parse().expect(text),
    };
    let bits = format.encode(number);
    assert_eq!(format.decode(bits), number, "{text} is not exact in {format:?}");
    bits
}

fn assert_all(ptx: impl Fn(&Case) -> String) {
    let mut failures = Vec::new();
    for case in cases() {
        if let Some(why) =
            case.mismatch(&ptx(&case)).unwrap_or_else(|error| Some(error.to_string()))
        {
            failures.push(format!("{}: {} {why}", case.origin, case.form.name));
        }
    }
    assert_none(&failures);
}

#[test]
fn instructions_on_registers() {
    assert_all(Case::ptx);
}

#[test]
fn instructions_on_immediates() {
    assert_all(|case| case.form.ptx(Operands::Immediates(&case.inputs)));
}

#[test]
fn instructions_that_overwrite_a_source() {
    assert_all(|case| match case.form.opcode() {
        "lop3" | "atom" | "red" => case.ptx(),
        _ => case.form.ptx(Operands::InPlace),
    });
}
