//! Our code calls rustc's and rustc's calls ours, with seeded random signatures. Each byte of a
//! call's values holds its position among them, so a wrong one tells where it came from.

use std::fmt::Write;

use fastrand::Rng;
use libtest_mimic::Trial;

use crate::compilers::{Profile, Source, link};
use crate::runner::{record, run};
use crate::test;

const FUNCTIONS: u32 = 100;
const SCALARS: [(&str, usize); 16] = [
    ("u8", 1),
    ("i8", 1),
    ("i16", 2),
    ("u32", 4),
    ("i32", 4),
    ("u64", 8),
    ("i128", 16),
    ("f16", 2),
    ("f32", 4),
    ("f32", 4),
    ("f64", 8),
    ("f64", 8),
    ("f128", 16),
    ("*const u8", 8),
    ("Option<core::num::NonZero<u16>>", 2),
    ("*const [u8]", 16),
];

enum Shape {
    Scalar(usize),
    Bool,
    /// A struct, or a tuple if it is told so.
    Fields(Vec<Type>, bool),
    Array(Box<Type>, usize),
    /// A union, with the field that is set.
    Union(Box<Type>),
    /// An enum, with the payload of the variant that is set.
    Variant(Box<Type>),
}

struct Type {
    name: String,
    shape: Shape,
}

struct Generator {
    rng: Rng,
    definitions: String,
    /// The last byte's position in the current call.
    position: u8,
    /// The current function's number, which stands in a record's place for the line.
    function: u32,
    expected: Vec<String>,
}

impl Generator {
    /// rustc allows no `repr(align)` within a packed type, so only outermost ones get it.
    fn ty(&mut self, depth: u8) -> Type {
        let kind = if depth == 0 { self.rng.u8(..4) } else { self.rng.u8(..11) };
        if kind < 4 {
            let (name, size) = self.rng.choice(SCALARS).unwrap();
            return match self.rng.u8(..12) {
                0 => Type { name: "bool".into(), shape: Shape::Bool },
                _ => Type { name: name.into(), shape: Shape::Scalar(size) },
            };
        }
        let count = self.rng.choice([0, 1, 2, 2, 2, 3, 3, 4]).unwrap();
        let parts: Vec<_> = (0..count).map(|_| self.ty(depth - 1)).collect();
        let list: String = parts.iter().map(|part| format!("{}, ", part.name)).collect();
        let (first, other) = (Box::new(self.ty(depth - 1)), self.ty(0).name);
        let (own, inner) = (format!("T{}", self.definitions.len()), first.name.clone());
        let aligned = if depth == 2 { "C, align(32)" } else { "C" };
        let repr = self.rng.choice(["C", "C", "C", "Rust", "Rust"]).unwrap();
        let (definition, shape) = match kind {
            4 => return Type { name: format!("({list})"), shape: Shape::Fields(parts, true) },
            5 => {
                return Type {
                    name: format!("[{inner}; {count}]"),
                    shape: Shape::Array(first, count),
                };
            }
            6 => {
                (format!("{repr})] union {own} {{ a: {other}, b: {inner} }}"), Shape::Union(first))
            }
            7 => {
                (format!("{repr})] enum {own} {{ A({other}), B({inner}) }}"), Shape::Variant(first))
            }
            _ => {
                let repr = self.rng.choice([repr, repr, repr, "C, packed", aligned]).unwrap();
                (format!("{repr})] struct {own}({list});"), Shape::Fields(parts, false))
            }
        };
        writeln!(self.definitions, "#[derive(Clone, Copy)] #[repr({definition}").unwrap();
        Type { name: own, shape }
    }

    /// An expression for a marked value. Its scalars are expected in this order.
    fn value(&mut self, Type { name, shape }: &Type) -> String {
        let mut list = |types: Vec<&Type>| -> String {
            types.into_iter().map(|ty| self.value(ty) + ", ").collect()
        };
        let size = match shape {
            Shape::Fields(fields, true) => return format!("({})", list(fields.iter().collect())),
            Shape::Fields(fields, _) => {
                return format!("{name}({})", list(fields.iter().collect()));
            }
            Shape::Array(element, count) => return format!("[{}]", list(vec![element; *count])),
            Shape::Union(field) => return format!("{name} {{ b: {} }}", list(vec![field])),
            Shape::Variant(payload) => return format!("{name}::B({})", list(vec![payload])),
            Shape::Scalar(size) => *size,
            Shape::Bool => 1,
        };
        let mut mark = |_| {
            self.position = self.position % u8::MAX + 1;
            if let Shape::Bool = shape { self.position % 2 } else { self.position }
        };
        let bytes: Vec<_> = (0..size).map(&mut mark).collect();
        self.expected.push(record(self.function, &bytes));
        format!("transmute::<[u8; {size}], {name}>({bytes:?})")
    }

    /// Statements that report each scalar of `place`.
    fn reports(&self, ty: &Type, place: &str) -> String {
        let leaf = |size| format!("SINK({}, &raw const {place} as _, {size}); ", self.function);
        match &ty.shape {
            Shape::Scalar(size) => leaf(*size),
            Shape::Bool => leaf(1),
            Shape::Fields(fields, _) => (0..)
                .zip(fields)
                .map(|(it, ty)| self.reports(ty, &format!("{place}.{it}")))
                .collect(),
            Shape::Array(element, count) => {
                (0..*count).map(|it| self.reports(element, &format!("{place}[{it}]"))).collect()
            }
            Shape::Union(field) => self.reports(field, &format!("{place}.b")),
            Shape::Variant(payload) => {
                format!("if let {}::B(x) = {place} {{ {} }} ", ty.name, self.reports(payload, "x"))
            }
        }
    }

    /// Defines `OWN_N`, and gives the statements that call `OTHER_N`.
    fn function(&mut self, abi: &str) -> String {
        (self.function, self.position) = (self.function + 1, 0);
        let arguments: Vec<_> = (0..self.rng.u8(..10)).map(|_| self.ty(2)).collect();
        let (result, number) = (self.ty(2), self.function);
        let (mut parameters, mut body, mut values) = (String::new(), String::new(), String::new());
        for (index, ty) in arguments.iter().enumerate() {
            parameters += &format!("a{index}: {}, ", ty.name);
            body += &self.reports(ty, &format!("a{index}"));
            values += &(self.value(ty) + ", ");
        }
        body += &self.value(&result);
        let signature = format!("{number}({parameters}) -> {}", result.name);
        self.definitions += &format!(
            "unsafe extern {abi:?} {{ fn OTHER_{signature}; }}
             #[unsafe(no_mangle)] unsafe extern {abi:?} fn OWN_{signature} {{ {body} }}\n"
        );
        format!("let result = OTHER_{number}({values}); {}\n", self.reports(&result, "result"))
    }
}

fn both_directions(abi: &str, profile: Profile, seed: u64) {
    let (rng, definitions, expected) = (Rng::with_seed(seed), String::new(), Vec::new());
    let mut generator = Generator { rng, definitions, position: 0, function: 0, expected };
    let calls: String = (0..FUNCTIONS).map(|_| generator.function(abi)).collect();
    let text = format!(
        r#"#![no_std] #![feature(f16, f128)] #![allow(warnings)]
        use core::mem::transmute;
        type Sink = extern "C" fn(u32, *const u8, usize);
        extern "C" fn ignore(_: u32, _: *const u8, _: usize) {{}}
        #[unsafe(export_name = "OWN_sink")] static mut SINK: Sink = ignore;
        unsafe extern "C" {{ static mut OTHER_sink: Sink; }}
        {}
        #[unsafe(no_mangle)] unsafe extern "C" fn run_OWN(sink: Sink) {{
            (SINK, OTHER_sink) = (sink, sink);
            {calls}
        }}"#,
        generator.definitions
    );
    let [ours, theirs] = [["ours", "rustc"], ["rustc", "ours"]].map(|[own, other]| {
        let name = format!("signatures_{abi}_{profile:?}_{own}").to_lowercase();
        Source::new(&name, &text.replace("OWN", own).replace("OTHER", other))
    });
    let library = link(&[
        ours.compile("host", "obj", profile).with_extension("o"),
        theirs.oracle(profile, &["--crate-type=lib", "--emit=obj"], "o"),
    ]);
    for caller in ["ours", "rustc"] {
        let outcome = run(&library, caller);
        outcome.assert_reports(&generator.expected, &format!("called by {caller}"));
        assert_eq!(outcome.signal, None);
    }
}

pub fn tests() -> Vec<Trial> {
    let profiles = [Profile::Unoptimized, Profile::Optimized];
    let cases = ["C", "Rust"].into_iter().flat_map(|abi| profiles.map(|profile| (abi, profile)));
    let tests = (passmode_tests::first_seed()..).zip(cases).map(|(seed, (abi, profile))| {
        test(format!("signatures::{abi}::{profile:?}"), move || both_directions(abi, profile, seed))
    });
    tests.collect()
}
