//! What is not PTX, or not PTX that the simulator has, is an error that names its line.

use passmode_sim::{Error, Simulator};

use crate::program::{Program, options, programs};
use crate::{HEADER, assert_none};

fn refused_line(ptx: &str) -> Result<usize, String> {
    match Simulator::default().load(ptx) {
        Err(Error::Ptx { line, message }) if !message.is_empty() => Ok(line as usize),
        Err(error) => Err(error.to_string()),
        Ok(_) => Err("it loads".to_owned()),
    }
}

/// Each line of `malformed.txt`, and a module that is right but for it.
fn modules() -> Vec<(&'static str, String)> {
    let (mut modules, mut in_body) = (Vec::new(), true);
    for wrong in include_str!("malformed.txt").lines() {
        if wrong.starts_with('#') {
            in_body = !wrong.starts_with("# Declarations");
            continue;
        }
        // The comment has lines to be counted, and the statement would never run.
        let text =
            if in_body { format!("ret; /*\n*/\n{wrong}\nret;") } else { format!("{wrong}\n---\n") };
        modules.push((wrong, Program::new(wrong, "threads 1", &text).ptx()));
    }
    modules
}

#[test]
fn the_error_names_the_line_however_lines_end() {
    let mut failures = Vec::new();
    for (wrong, ptx) in modules() {
        let line = ptx.lines().position(|line| line == wrong).unwrap() + 1;
        let found = [ptx.replace('\n', "\r\n"), ptx].map(|ptx| refused_line(&ptx));
        if found != [Ok(line), Ok(line)] {
            failures.push(format!("`{wrong}` on line {line}: {:?}", found[1]));
        }
    }
    assert_none(&failures);
}

#[test]
fn the_error_names_an_instruction_that_is_lacking() {
    let ptx = Program::new("", "threads 1", "mbarrier.inval.b64 [%in];").ptx();
    let message = Simulator::default().load(&ptx).err().unwrap().to_string();
    assert!(message.contains("mbarrier.inval.b64"), "{message}");
}

#[test]
fn what_is_no_module_is_refused_at_its_start() {
    for text in
        ["\x7fELF\x02\x01\0\0", "; ModuleID = 'kernels'\n", "é", ".version", "", ".entry k() {}"]
    {
        assert_eq!(refused_line(text), Ok(1), "{text:?}");
    }
    assert_eq!(refused_line(&HEADER.replace("64", "32")), Ok(3));
}

#[test]
fn a_module_that_is_cut_short_is_refused() {
    for end in ["/* comment", ".file 1 \"name", ".entry k() {", ".entry k(", ".global .u32 x"] {
        assert_eq!(refused_line(&format!("{HEADER}{end}")), Ok(4), "{end}");
    }
}

#[test]
fn a_module_means_the_same_however_it_was_saved() {
    for program in programs() {
        let saved = format!("\u{feff}// Größe\n{}", program.ptx())
            .replace('\n', "\r\n")
            .replace("    ", "\t");
        let plain = format!("\n{}", program.ptx());
        let run = |ptx| program.run_as(ptx, options(0)).map_err(|error| error.to_string());
        assert_eq!(run(&saved), run(&plain), "{}", program.title);
    }
}
