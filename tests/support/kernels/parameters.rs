//! Manifests for the compilers that write none.

use passmode_manifest::{Kernel, Manifest, Slot};
use serde_json::json;

use super::CPU;

/// passmode's manifest, with the slots that the kernels in `ptx` have. They take the same bytes,
/// cut into other parameters: rustc passes a slice as one, and a CUDA twin has one for each field.
pub fn derive(ours: &Manifest, ptx: &str) -> Manifest {
    let mut theirs = ours.clone();
    for Kernel { symbol, args, .. } in &mut theirs.kernels {
        let mut slots = slots(ptx, symbol);
        for argument in args {
            let mut missing: u64 = argument.slots.drain(..).map(|slot| slot.size).sum();
            while missing > 0 {
                let slot = slots.next().unwrap_or_else(|| panic!("{symbol} lacks a parameter"));
                missing = missing.saturating_sub(slot.size);
                argument.slots.push(slot);
            }
        }
        assert_eq!(slots.next(), None, "{symbol} has a parameter too many");
    }
    theirs.check().unwrap_or_else(|error| panic!("{error}"));
    theirs
}

/// The manifest of a kernel in CUDA, whose only parameters of 64 bits are pointers.
pub fn of_c_kernel(ptx: &str, name: &str) -> Manifest {
    let argument = |(index, slot): (usize, Slot)| {
        let mut argument = json!({
            "name": format!("parameter {index}"),
            "type": "bytes",
            "map": ["LITERAL", "IMPLICIT"],
            "slots": [slot],
            "payload": { "kind": "static", "size": slot.size },
            "data": { "type": "bytes", "size": 1, "align": 1 },
        });
        if slot.size == 8 {
            argument["map"] = json!(["TO", "FROM"]);
            argument["payload"] = json!({ "kind": "counted", "element_size": 1 });
            argument["assumes"] =
                json!({ "align": 16, "non_null": true, "exclusive": true, "read_only": false });
        }
        argument
    };
    let args: Vec<_> = slots(ptx, name).enumerate().map(argument).collect();
    let kernel = json!({ "name": name, "symbol": name, "dimensions": 3, "args": args });
    let manifest = json!({ "version": 1, "target": "nvptx64", "cpu": CPU, "kernels": [kernel] });
    Manifest::from_json(manifest.to_string()).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn slots<'a>(ptx: &'a str, symbol: &str) -> impl Iterator<Item = Slot> + use<'a> {
    let head = format!(".entry {symbol}(");
    let (_, rest) = ptx.split_once(&head).unwrap_or_else(|| panic!("{symbol} is missing"));
    let declarations = rest.split(')').next().unwrap().split(',');
    declarations.map(size_and_align).scan(0_u64, |end, (size, align)| {
        let offset = end.next_multiple_of(align);
        *end = offset + size;
        Some(Slot { offset, size, align })
    })
}

fn size_and_align(declaration: &str) -> (u64, u64) {
    let number = |text: &str| text.parse::<u64>().unwrap_or_else(|_| panic!("{declaration}"));
    match declaration.split_whitespace().collect::<Vec<_>>()[..] {
        [".param", ".align", align, ".b8", name] => {
            (number(name.split(['[', ']']).nth(1).unwrap()), number(align))
        }
        // A pointer's `.align` comes later, and is that of what it points to.
        [".param", scalar, ..] => (number(&scalar[2..]) / 8, number(&scalar[2..]) / 8),
        _ => panic!("not a parameter: {declaration}"),
    }
}
