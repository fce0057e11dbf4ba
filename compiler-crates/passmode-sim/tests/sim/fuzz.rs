//! Damaged modules must load or be refused, and end if they run: no panic, and no great appetite.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::panic::catch_unwind;

use fastrand::Rng;
use passmode_sim::Error;

use crate::program::{Program, options, programs};
use crate::table::cases;
use crate::{HEADER, seeded_count};

/// Far more than any of these modules needs, and far less than a machine has.
const MOST_BYTES: isize = 1 << 30;

const NUMBERS: &str = "0 1 -1 3 31 32 33 64 255 256 1024 65536 1000000 2147483647 2147483648 \
    -2147483648 4294967295 4294967296 1099511627776 9223372036854775807 9223372036854775808 \
    -9223372036854775808 18446744073709551615 18446744073709551616 1e999 0f7FC00000 0d0 0xFF(";

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

fn hold(bytes: isize) {
    let (now, most) = HELD.get();
    HELD.set((now.saturating_add(bytes), most.max(now.saturating_add(bytes))));
}

// SAFETY: every request goes to the system's allocator as it came, and `hold` allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        hold(layout.size() as isize);
        // SAFETY: the caller has promised what `System` requires.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        hold(layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        hold(-(layout.size() as isize));
        // SAFETY: as above; `System` gave the pointer.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Names, numbers and modifiers, and each other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_alphanumeric() || "_$%".contains(c);
    let (mut tokens, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if in_word(first) || first == '.' {
            length = rest[length..].find(|c| !in_word(c)).map_or(rest.len(), |end| length + end);
        }
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

fn damage(rng: &mut Rng, text: &str, vocabulary: &[&str]) -> String {
    let mut tokens = tokens(text);
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    if tokens.is_empty() {
        return String::new();
    }
    let (at, line) = (rng.usize(..tokens.len()), rng.usize(..lines.len()));
    // A token of the same sort most often leaves a module that still loads.
    let like = |sort: fn(&str) -> bool, rng: &mut Rng, tokens: &[&str]| {
        (0..200).map(|_| rng.usize(..tokens.len())).find(|&at| sort(tokens[at])).unwrap_or(0)
    };
    match rng.u8(..12) {
        0 => drop(tokens.remove(at)),
        1 => tokens.insert(at, vocabulary[rng.usize(..vocabulary.len())]),
        2 => {
            let mut bytes = text.as_bytes().to_vec();
            bytes[rng.usize(..text.len())] = rng.u8(..);
            return String::from_utf8_lossy(&bytes).into_owned();
        }
        3..=5 => {
            let at = like(|token| token.starts_with(|c: char| c.is_ascii_digit()), rng, &tokens);
            tokens[at] = rng.choice(NUMBERS.split(' ').collect::<Vec<_>>()).unwrap();
        }
        kind @ 6..=9 => {
            let sort: fn(&str) -> bool = if kind < 8 {
                |token| token.starts_with('.')
            } else {
                |token| token.starts_with('%')
            };
            let at = like(sort, rng, &tokens);
            tokens[at] = vocabulary[like(sort, rng, vocabulary)];
        }
        kind => {
            let moved = if kind == 10 { lines.remove(line) } else { lines[line] };
            lines.insert(rng.usize(..=lines.len()), moved);
            return lines.concat();
        }
    }
    tokens.concat()
}

/// Loads and runs `ptx`, and says whether it loaded.
#[track_caller]
fn survives(program: &Program, ptx: &str, seed: u64) -> bool {
    let mut options = options(seed);
    options.instruction_limit = 20_000;
    options.checks = !seed.is_multiple_of(3);
    HELD.set((0, 0));
    let result = catch_unwind(|| program.run_as(ptx, options));
    let shown = &ptx[..ptx.floor_char_boundary(5000)];
    let result = result.unwrap_or_else(|_| panic!("seed {seed} panics on:\n{shown}"));
    let most = HELD.get().1;
    assert!(most < MOST_BYTES, "seed {seed} takes {most} bytes for:\n{shown}");
    let Err(Error::Ptx { line, .. }) = result else { return true };
    let lines = 1..=ptx.split('\n').count();
    assert!(lines.contains(&(line as usize)), "seed {seed} names line {line} of:\n{shown}");
    false
}

#[test]
fn damaged_programs() {
    let programs = programs();
    let mut texts: Vec<String> = programs.iter().map(Program::ptx).collect();
    texts.extend(cases().into_iter().map(|case| case.form.name));
    let vocabulary: Vec<&str> = texts.iter().flat_map(|text| tokens(text)).collect();
    let (count, mut loaded) = (seeded_count(10_000), 0);
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let mut program = rng.choice(&programs).unwrap().clone();
        for _ in 0..rng.usize(1..=3) {
            let in_body = program.declarations.is_empty() || rng.bool();
            let part = if in_body { &mut program.body } else { &mut program.declarations };
            *part = damage(&mut rng, part, &vocabulary);
        }
        let mut ptx = program.ptx();
        match rng.u8(..20) {
            0 => ptx.truncate(ptx.floor_char_boundary(rng.usize(..ptx.len()))),
            1 | 2 => ptx = damage(&mut rng, &ptx, &vocabulary),
            _ => {}
        }
        loaded += u64::from(survives(&program, &ptx, seed));
    }
    assert!(count / 10 < loaded && loaded < count * 9 / 10, "{loaded} of {count} loaded");
}

/// Each instruction also meets modifiers of the others, and whatever values its operands have.
#[test]
fn damaged_instructions() {
    let cases = cases();
    let modifiers: Vec<&str> =
        cases.iter().flat_map(|case| case.form.name.split('.').skip(1)).collect();
    for seed in 0..seeded_count(5_000) {
        let mut rng = Rng::with_seed(seed);
        let case = rng.choice(&cases).unwrap();
        let mut parts: Vec<&str> = case.form.name.split('.').collect();
        let (at, modifier) = (rng.usize(1..parts.len()), *rng.choice(&modifiers).unwrap());
        match rng.u8(..4) {
            0 => parts[at] = modifier,
            1 => parts.insert(at, modifier),
            2 => drop(parts.remove(at)),
            _ => {}
        }
        let ptx = case.ptx().replace(&case.form.name, &parts.join("."));
        let rows: Vec<Vec<u64>> = (0..8)
            .map(|_| case.form.inputs.iter().map(|ty| ty.sample(&mut rng)).collect())
            .collect();
        assert!(catch_unwind(|| case.form.run(&ptx, &rows)).is_ok(), "{rows:x?} panic in:\n{ptx}");
    }
}

#[test]
fn deep_and_huge_modules() {
    let deep = |open: &str, middle: &str, close: &str| {
        format!("{}{middle}{}", open.repeat(100_000), close.repeat(100_000))
    };
    let chain: String = (0..20_000).map(|n| format!("L{n}: @%odd bra L{};\n", n / 2)).collect();
    let calls: String =
        (0..20_000).map(|n| format!(".func f{}() {{ call f{n}; }}\n", n + 1)).collect();
    let texts = [
        deep("{", "ret;", "}"),
        format!("mov.u32 %r1, {};", deep("(", "1", ")")),
        format!("mov.u32 %r1, {};", deep("-", "1", "")),
        format!("mov.pred %p1, {};", deep("!", "%odd", "")),
        format!("mov.b64 %d1, {};", deep("{", "%r1", "}")),
        format!("ld.global.u32 %r1, {};", deep("[", "%in", "]")),
        format!(".global .u32 x[1] = {};\n---\n", deep("{", "1", "}")),
        format!(".global .u32 y; .global .u64 x = {};\n---\n", deep("generic(", "y", ")")),
        format!(".global .u8 x = {};\n---\n", deep("0xFF(", "1", ")")),
        format!(".global .u8 x{};\n---\n", deep("[1]", "", "")),
        format!(".func f0() {{ ret; }}\n{calls}---\ncall f20000;"),
        chain,
        ".reg .b64 %many<2000000000>; mov.u64 %many1999999999, 1;".to_owned(),
        ".local .b8 x[4000000000]; st.local.u8 [x], 1;".to_owned(),
        ".shared .b8 x[4000000000]; st.shared.u8 [x], 1;".to_owned(),
        ".param .b8 x[4000000000]; st.param.u8 [x], 1;".to_owned(),
        ".local .align 2147483648 .b8 x; st.local.u8 [x], 1;".to_owned(),
        ".global .b8 x[4000000000] = {1};\n---\nst.global.u8 [x+2000000000], 1;".to_owned(),
        ".global .b8 x[1000000000000000];\n---\n".to_owned(),
    ];
    for text in texts {
        let program = Program::new("", "blocks 2; threads 1024", &text);
        survives(&program, &program.ptx(), 1);
    }
    survives(&Program::new("", "threads 1", ""), &HEADER.repeat(10_000), 1);
}
