//! Reading manifests: sound ones as people save them, and broken ones.

use passmode_manifest::{
    Error, FloatMode, Manifest, Map, Math, MathLibrary, Payload, Scalar, Slot, Target, VERSION,
};
use serde_json::{Value, json};

/// Written by the first release. Every later one must open it, so it never changes.
const VERSION_1: &str = include_str!("version-1.json");

fn version_1() -> Manifest {
    Manifest::from_json(VERSION_1).unwrap()
}

fn edited(pointer: &str, value: Value) -> Result<Manifest, Error> {
    let mut json: Value = serde_json::from_str(VERSION_1).unwrap();
    *json.pointer_mut(pointer).unwrap_or_else(|| panic!("there is no {pointer}")) = value;
    Manifest::from_json(json.to_string())
}

#[test]
fn math_is_a_key_that_a_manifest_may_lack() {
    assert_eq!(Math::from_json(VERSION_1).unwrap(), None);
    let math = Math::new(FloatMode::Contract, MathLibrary::Libdevice { sha256: "0f".into() });
    let json = format!("\u{feff}{}", version_1().to_json_with(&math, &[].into()));
    assert_eq!(Manifest::from_json(&json).unwrap(), version_1());
    assert_eq!(Math::from_json(&json).unwrap(), Some(math));
}

#[test]
fn version_1_opens() {
    let manifest = version_1();
    assert_eq!((manifest.version, manifest.target, &*manifest.cpu), (1, Target::Nvptx64, "sm_80"));
    let scale = manifest.kernel("scale").unwrap();
    let [size, unit, job, y] = &*scale.args else { panic!("{scale:?}") };
    assert_eq!(
        (&*size.name, size.map.bits(), size.data.scalar),
        ("größe", 0x300, Some(Scalar::U16))
    );
    assert_eq!((unit.offset(), scale.dimensions), (None, 1));
    assert_eq!(job.slots, [Slot { offset: 8, size: 24, align: 8 }]);
    assert_eq!((&*job.fields[0].path, job.fields[0].offset), ("scale", 16));
    assert!(job.references[0].assumes.read_only && y.assumes.unwrap().exclusive);
    assert_eq!((y.map, y.payload), (Map::TO | Map::FROM, Payload::Slice { element_size: 4 }));
    let raw = &manifest.kernel("count").unwrap().args[1];
    assert_eq!(raw.payload, Payload::Counted { element_size: 4 });
}

#[test]
fn what_is_written_is_read_back() {
    let mut manifest = version_1();
    manifest.kernels[0].name = "a \"name\"\\\n".into();
    manifest.kernels[0].args[0].map = Map::all();
    assert_eq!(Manifest::from_json(manifest.to_json()).unwrap(), manifest);
}

#[test]
fn a_byte_order_mark_crlf_and_unknown_keys_change_nothing() {
    let saved = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let extended = VERSION_1.replace('{', "{ \"later\": [1],");
    for text in [saved, extended] {
        assert_eq!(Manifest::from_json(text).unwrap(), version_1());
    }
}

#[test]
fn every_truncation_is_called_one() {
    let bytes = VERSION_1.trim_end().as_bytes();
    for end in 0..bytes.len() {
        let error = Manifest::from_json(&bytes[..end]).unwrap_err();
        assert!(error.to_string().starts_with("the manifest is truncated"), "{end}: {error}");
    }
}

#[test]
fn a_newer_version_is_refused_whatever_it_holds() {
    let newer = VERSION + 1;
    let error = Manifest::from_json(json!({ "kernels": 7, "version": newer }).to_string());
    let expected =
        format!("the manifest has version {newer}, and this release reads up to {VERSION}");
    assert!(error.unwrap_err().to_string().starts_with(&expected));
}

#[test]
fn other_files_are_not_manifests() {
    let utf16: Vec<_> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (result, cause) in [
        (Manifest::from_json(utf16), "UTF-16"),
        (Manifest::from_json(".version 8.1"), "line 1"),
        (Manifest::from_json("{}"), "missing field `version`"),
        (edited("/version", json!(0)), "versions start at 1"),
        (edited("/target", json!("vax")), "`vax`"),
        (edited("/kernels/0/args/0/map/0", json!("ONTO")), "unknown mapping flag `ONTO`"),
        (edited("/kernels/0/args/0/slots/0/size", json!(-2)), "-2"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(
            message.starts_with("this is not a manifest") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn an_inconsistency_is_named_with_its_place() {
    for (pointer, value, expected) in [
        ("name", json!("count"), "kernels: `count` is listed twice"),
        ("symbol", json!("a\0"), "kernel `scale`: its symbol is empty or holds a NUL"),
        ("dimensions", json!(4), "a launch has 1 to 3 dimensions, not 4"),
        ("args/0/slots/0/align", json!(3), "argument `größe`: the alignment 3 is not a power"),
        ("args/0/slots/0/align", json!(256), "the alignment 256 is not a power of two up to 128"),
        ("args/0/slots/0/size", json!(40_000), "ends past the argument buffer"),
        ("args/0/slots/0/size", json!(4), "its slots do not hold its 2 bytes"),
        ("args/0/payload", json!({ "kind": "slice", "element_size": 2 }), "a static payload"),
        ("args/2/slots/0/offset", json!(0), "a slot is at offset 0, where C's rules put it at 8"),
        ("args/2/references/0/offset", json!(16), "`job`: `x` lies outside the argument"),
        ("args/2/fields/0/offset", json!(12), "`scale` lies outside the argument, or on top of"),
        ("args/2/fields/0/path", json!("x"), "`x` is listed twice"),
        ("args/2/references/0/map", json!(["TO", "FROM"]), "a read-only one cannot be mapped FROM"),
        ("args/3/map", json!([]), "a pointer must be mapped TO"),
        ("args/3/slots", json!([]), "its slots do not hold its 16 bytes"),
        ("args/3/payload/element_size", json!(6), "6 bytes are not a whole number of `f32`"),
        ("args/3/assumes/align", json!(0), "the alignment 0 is not a power of two"),
    ] {
        let message = edited(&format!("/kernels/0/{pointer}"), value).unwrap_err().to_string();
        assert!(message.starts_with("the manifest is inconsistent: "), "{message}");
        assert!(message.contains(expected), "{message}");
    }
}

fn numbers(json: &Value, pointer: String) -> Vec<String> {
    let within = |(key, value): (String, &Value)| numbers(value, format!("{pointer}/{key}"));
    match json {
        Value::Array(items) => (0..).map(|i| i.to_string()).zip(items).flat_map(within).collect(),
        Value::Object(keys) => keys.keys().cloned().zip(keys.values()).flat_map(within).collect(),
        Value::Number(_) => vec![pointer],
        _ => Vec::new(),
    }
}

#[test]
fn no_number_overflows() {
    let pointers = numbers(&serde_json::from_str(VERSION_1).unwrap(), String::new());
    assert!(pointers.len() > 40);
    for pointer in pointers {
        // A size of zero divides, and the greatest number wraps around.
        let (_, greatest) = (edited(&pointer, json!(0)), edited(&pointer, json!(u64::MAX)));
        // An element may have any size, and so may one of which there are none.
        let unbounded =
            pointer.ends_with("/element_size") || pointer.ends_with("0/args/1/data/size");
        assert!(greatest.is_err() || unbounded, "{pointer}");
    }
}
