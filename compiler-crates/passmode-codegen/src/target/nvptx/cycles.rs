//! Variables that point to each other.
//!
//! PTX wants a variable declared before its address is used. LLVM only sorts the definitions, and
//! dies on a cycle: <https://github.com/rust-lang/rust/issues/146787>. So one pointer of each cycle
//! goes to a stand-in: to LLVM another variable, which it does not print, but with the target's
//! symbol. We write that symbol's declaration.

use std::collections::{BTreeSet, HashMap};
use std::mem::take;

use crate::ir::{Chunk, Global, Initializer, Linkage, Module, Value, WORD_BYTES};

/// LLVM prints no variable of this section.
const UNPRINTED_SECTION: &str = "llvm.metadata";
/// LLVM strips this from the start of a name to get the symbol.
const VERBATIM: char = '\x01';

/// The variables whose initial values hold addresses, and those values.
type Holders = Vec<(Global, Vec<Chunk>)>;

pub fn define(variables: Vec<Global>, module: &mut Module) {
    let is_pointer = |chunk: &Chunk| matches!(chunk, Chunk::Pointer { .. });
    let mut holders = Holders::new();
    for mut variable in variables {
        match &mut variable.initializer {
            Initializer::Chunks(chunks) if chunks.iter().any(is_pointer) => {
                let chunks = take(chunks);
                holders.push((variable, chunks));
            }
            _ => module.add(variable),
        }
    }
    let mut targets = BTreeSet::new();
    for (holder, chunk, target) in closing_pointers(&holders) {
        let address = stand_in(&holders[target].0).address();
        let (global, chunks) = &mut holders[holder];
        let Chunk::Pointer { base, .. } = &mut chunks[chunk] else { unreachable!("it points") };
        *base = address;
        // Code must never see the stand-in, which LLVM believes to differ from the target.
        global.opaque = true;
        targets.insert(target);
    }
    for target in targets {
        let (global, chunks) = &mut holders[target];
        global.linkage = Linkage::Exported;
        module.add(stand_in(global));
        module.assembly(&declaration(global, chunks));
    }
    for (global, chunks) in holders {
        module.add(Global { initializer: Initializer::Chunks(chunks), ..global });
    }
}

fn stand_in(target: &Global) -> Global {
    Global {
        name: format!("{VERBATIM}{}", target.name),
        linkage: Linkage::Imported,
        initializer: Initializer::Elsewhere,
        section: Some(UNPRINTED_SECTION.into()),
        opaque: false,
        ..*target
    }
}

/// ptxas insists on the very type that LLVM gives the definition.
fn declaration(Global { name, align, .. }: &Global, chunks: &[Chunk]) -> String {
    let size: u64 = chunks.iter().map(Chunk::size).sum();
    let variable = match chunks {
        [Chunk::Pointer { .. }] => format!(".u64 {name}"),
        _ if chunks.iter().all(|chunk| chunk.size().is_multiple_of(WORD_BYTES)) => {
            format!(".u64 {name}[{}]", size / WORD_BYTES)
        }
        _ => format!(".u8 {name}[{size}]"),
    };
    format!(".extern .global .align {align} {variable};")
}

/// The back edges of a depth-first search: a holder, its chunk, and the holder pointed to.
fn closing_pointers(holders: &Holders) -> Vec<(usize, usize, usize)> {
    let addresses = holders.iter().map(|(global, _)| global.address());
    let indices: HashMap<Value, usize> = addresses.zip(0..).collect();
    let (mut seen, mut on_path) = (vec![false; holders.len()], vec![false; holders.len()]);
    let mut closing = Vec::new();
    let mut stack: Vec<_> = (0..holders.len()).rev().map(|holder| (holder, 0)).collect();
    while let Some((holder, chunk)) = stack.pop() {
        if chunk == 0 && seen[holder] {
            continue;
        }
        let next = holders[holder].1.get(chunk);
        (seen[holder], on_path[holder]) = (true, next.is_some());
        if next.is_some() {
            stack.push((holder, chunk + 1));
        }
        if let Some(Chunk::Pointer { base, .. }) = next
            && let Some(&target) = indices.get(base)
        {
            match on_path[target] {
                true => closing.push((holder, chunk, target)),
                false => stack.push((target, 0)),
            }
        }
    }
    closing
}
