//! Runs one *form* of an instruction, such as `add.sat.s32`, on given inputs.

use std::fmt::Write;

use fastrand::Rng;
use passmode_sim::{Error, Options};

use crate::types::{Class, Format, Type};
use crate::{HEADER, run_on};

/// Each thread has a row of eight 64-bit words: four for inputs, and then its results.
const ROW_BYTES: usize = 64;
pub const RESULTS_AT: usize = 32;

/// Not a multiple of 32, so each block has full warps and a partial one.
const BLOCK: usize = 100;

#[derive(Clone)]
pub struct Form {
    pub name: String,
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
}

/// The operands of the instruction, where they are not all registers of their own.
#[derive(Clone, Copy, Debug)]
pub enum Operands<'a> {
    Registers,
    Immediates(&'a [u64]),
    /// The destination is also the first source of its width.
    InPlace,
}

impl Form {
    pub fn new(name: &str, inputs: usize, results: usize) -> Form {
        let types: Vec<Type> = name.split('.').filter_map(Type::named).collect();
        let (first, last) = (types[0], types[types.len() - 1]);
        let (word, predicate) = (Type::U32, Type::PREDICATE);
        let wide = Type { bits: 2 * last.bits, ..last };
        let (result, mut sources) = match opcode(name) {
            "mul" | "mad" if name.contains(".wide") => (wide, vec![last, last, wide]),
            "shl" | "shr" | "bfe" => (last, vec![last, word, word]),
            "bfi" => (last, vec![last, last, word, word]),
            "popc" | "clz" | "bfind" => (word, vec![last]),
            "setp" | "testp" => (predicate, vec![last, last, predicate]),
            "set" | "selp" => (first, vec![last, last, predicate]),
            "add" | "sub" => (first, vec![last, first]),
            "fma" => (first, vec![last, last, first]),
            "slct" => (first, vec![first, first, last]),
            _ => (first, vec![last; 4]),
        };
        sources.truncate(inputs);
        Form { name: name.to_owned(), inputs: sources, results: vec![result; results] }
    }

    pub fn opcode(&self) -> &str {
        opcode(&self.name)
    }

    /// A kernel in which each thread applies the form to its row.
    pub fn ptx(&self, operands: Operands<'_>) -> String {
        self.ptx_between("", operands, "")
    }

    /// The same, with statements before it reads `%row`, and after it has written it.
    pub fn ptx_between(&self, before: &str, operands: Operands<'_>, after: &str) -> String {
        let mut body = before.to_owned();
        for (index, ty) in self.inputs.iter().enumerate() {
            let (bits, at) = (ty.register_bits(), 8 * index);
            if *ty == Type::PREDICATE {
                writeln!(body, ".reg .pred %a{index};\nld.global.b32 %t, [%row+{at}];").unwrap();
                writeln!(body, "setp.ne.b32 %a{index}, %t, 0;").unwrap();
            } else {
                writeln!(body, ".reg .b{bits} %a{index};").unwrap();
                writeln!(body, "ld.global.b{bits} %a{index}, [%row+{at}];").unwrap();
            }
        }
        let mut stores = String::new();
        for (index, ty) in self.results.iter().enumerate() {
            let (bits, at) = (ty.register_bits(), RESULTS_AT + 8 * index);
            if *ty == Type::PREDICATE {
                writeln!(body, ".reg .pred %d{index};").unwrap();
                writeln!(stores, "selp.b32 %t, 1, 0, %d{index};").unwrap();
                writeln!(stores, "st.global.b32 [%row+{at}], %t;").unwrap();
            } else {
                writeln!(body, ".reg .b{bits} %d{index};").unwrap();
                writeln!(stores, "st.global.b{bits} [%row+{at}], %d{index};").unwrap();
            }
        }
        let instruction = self.instruction(operands);
        format!(
            "{HEADER}.visible .entry test(.param .u64 rows) {{
.reg .b64 %row;
.reg .b32 %t, %b;
ld.param.u64 %row, [rows];
cvta.to.global.u64 %row, %row;
mov.u32 %t, %tid.x;
mov.u32 %b, %ctaid.x;
mad.lo.u32 %t, %b, {BLOCK}, %t;
mad.wide.u32 %row, %t, {ROW_BYTES}, %row;
{body}{instruction}\n{stores}{after}ret;\n}}\n"
        )
    }

    /// The instruction, on a line of its own, amid what it takes to set and read its hidden operands.
    fn instruction(&self, operands: Operands<'_>) -> String {
        let name = &self.name;
        let (bits, last) = (self.results[0].register_bits(), self.results.len() - 1);
        let (mut before, mut after) = (String::new(), String::new());
        let mut sources: Vec<String> = (0..self.inputs.len()).map(|i| format!("%a{i}")).collect();
        let mut destination = if last == 1 && self.opcode() == "setp" { "%d0|%d1" } else { "%d0" };
        let carry = if self.opcode().starts_with("sub") { "sub" } else { "add" };
        if matches!(self.opcode(), "addc" | "subc" | "madc") {
            let flag = sources.pop().unwrap();
            let other = if carry == "sub" { 0 } else { -1 };
            before = format!("{carry}.cc.s{bits} {flag}, {other}, {flag};\n");
        }
        if last == 1 && name.contains(".cc") {
            after = format!("\n{carry}c.s{bits} %d1, 0, 0;\nabs.s{bits} %d1, %d1;");
        }
        for (index, source) in sources.iter_mut().enumerate() {
            let ty = self.inputs[index];
            match operands {
                Operands::Immediates(row) => {
                    *source = immediate(ty, row[index]).unwrap_or(source.clone());
                }
                Operands::InPlace if ty == self.results[0] && ty != Type::PREDICATE => {
                    writeln!(before, "mov.b{bits} %d0, {source};").unwrap();
                    *source = "%d0".to_owned();
                    break;
                }
                _ => {}
            }
        }
        if matches!(self.opcode(), "atom" | "red") {
            let (space, address) =
                if name.contains(".shared") { (".shared", "[cell]") } else { ("", "[%row+56]") };
            before = format!(".shared .align 8 .b8 cell[8];\nst{space}.b{bits} {address}, %a0;\n");
            after = format!("\nld{space}.b{bits} %d{last}, {address};");
            sources[0] = address.to_owned();
        }
        if self.opcode() == "red" {
            destination = "";
        }
        let comma = if destination.is_empty() { "" } else { ", " };
        format!("{before}{name} {destination}{comma}{};{after}", sources.join(", "))
    }

    /// Runs `ptx`, which is one of `self.ptx()`, and returns the results of each row.
    pub fn run(&self, ptx: &str, rows: &[Vec<u64>]) -> Result<Vec<Vec<u64>>, Error> {
        let threads = rows.len().min(BLOCK);
        let blocks = rows.len().div_ceil(threads);
        let mut memory = vec![0; blocks * threads * ROW_BYTES];
        for (row, bytes) in rows.iter().zip(memory.chunks_mut(ROW_BYTES)) {
            for (input, word) in row.iter().zip(bytes.as_chunks_mut().0) {
                *word = input.to_le_bytes();
            }
        }
        run_on(&mut memory, ptx, blocks as u32, threads as u32, Options::default())?;
        let results = |row: &[u8]| {
            let words = &row[RESULTS_AT..].as_chunks().0[..self.results.len()];
            words.iter().map(|word| u64::from_le_bytes(*word)).collect()
        };
        Ok(memory.chunks(ROW_BYTES).take(rows.len()).map(results).collect())
    }

    /// The first result of each row.
    pub fn apply(&self, rows: &[Vec<u64>]) -> Vec<u64> {
        let results = self.run(&self.ptx(Operands::Registers), rows);
        let results = results.unwrap_or_else(|error| panic!("{}: {error}", self.name));
        results.iter().map(|results| results[0]).collect()
    }

    /// The same rows on every run.
    pub fn sample(&self, count: usize) -> Vec<Vec<u64>> {
        let mut rng = Rng::with_seed(self.name.bytes().map(u64::from).sum());
        (0..count).map(|_| self.inputs.iter().map(|ty| ty.sample(&mut rng)).collect()).collect()
    }

    /// Asserts `is_right(inputs, result)` of every row.
    #[track_caller]
    pub fn assert_on(&self, rows: &[Vec<u64>], is_right: impl Fn(&[u64], u64) -> bool) {
        assert!(!rows.is_empty(), "{} has no inputs", self.name);
        for (row, result) in rows.iter().zip(self.apply(rows)) {
            assert!(is_right(row, result), "{} of {row:x?} gave {result:#x}", self.name);
        }
    }
}

pub fn opcode(form: &str) -> &str {
    form.split('.').next().unwrap()
}

/// PTX has no literals for predicates, packed values or halves.
fn immediate(ty: Type, bits: u64) -> Option<String> {
    match ty.class {
        _ if ty.packed => None,
        Class::Unsigned => Some(format!("{bits:#x}")),
        Class::Signed => Some(ty.integer(bits).to_string()),
        Class::Float(Format::F32) => Some(format!("0f{bits:08X}")),
        Class::Float(Format::F64) => Some(format!("0d{bits:016X}")),
        Class::Float(_) | Class::Predicate => None,
    }
}
