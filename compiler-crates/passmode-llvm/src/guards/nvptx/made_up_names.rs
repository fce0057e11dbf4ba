//! Within a function, LLVM makes up names such as `k_param_0`, which hide a variable or a function
//! of the same name. So that one has another name while the PTX is printed, and then gets its own
//! back, while the made-up name yields.

use std::collections::HashSet;

use crate::Target;
use crate::ir::Module;

/// Ends the name of the program's item while it is set aside.
const SET_ASIDE: &str = "$program";
/// Ends a made-up name that has yielded.
const YIELDED: &str = "$llvm";

fn is_made_up(name: &str) -> bool {
    // A name that starts with this byte stands for the rest of it.
    let name = name.trim_start_matches('\x01');
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem.len() == name.len() {
        // The last five are registers within the expansions of single instructions.
        return name.ends_with("_vararg") || ["tmp", "amt", "dst", "cmp", "swap"].contains(&name);
    }
    ["param", "retval", "func_retval", "prototype_", "__local_depot"].contains(&stem)
        || stem.ends_with("_param_")
        || stem.starts_with("$L_")
}

pub fn set_aside(module: &Module, _: &Target) {
    let functions = module.functions().into_iter().map(|function| function.value());
    for item in functions.chain(module.globals().into_iter().map(|global| global.value())) {
        let name = item.name();
        if is_made_up(&name) {
            item.set_name(&(name + SET_ASIDE));
        }
    }
}

/// The words of the text, and what stands between them. A word may be a register or a mnemonic.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$%.".contains(byte);
    let runs = text.as_bytes().chunk_by(move |a, b| is_in_word(a) == is_in_word(b));
    runs.map(|run| str::from_utf8(run).expect("words are ASCII, so no character is split"))
}

/// The name of the item that a word stands for, if that was set aside.
fn own_name(word: &str) -> Option<&str> {
    word.strip_suffix(SET_ASIDE).filter(|name| is_made_up(name))
}

pub fn restore(ptx: &str) -> String {
    if !ptx.contains(SET_ASIDE) {
        return ptx.into();
    }
    let taken: HashSet<_> = tokens(ptx).filter_map(own_name).collect();
    let mut restored = String::new();
    for line in ptx.split_inclusive('\n') {
        // The module's own assembly declares variables by their real names.
        let is_declaration = line.trim_start().starts_with(".extern .global");
        for token in tokens(line) {
            restored += own_name(token).unwrap_or(token);
            if taken.contains(token) && !is_declaration {
                restored += YIELDED;
            }
        }
    }
    restored
}
