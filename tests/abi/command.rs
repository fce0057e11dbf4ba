//! `passmode abi` as a tool.

use std::io::pipe;
use std::process::{Command, Stdio};

use passmode_tests::{fails, passmode, succeeds};
use serde_json::{Value, json};

use crate::ir::Module;
use crate::oracle::Oracle;
use crate::subject::{Subject, verifier};

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|each| each["name"].as_str().unwrap()).collect()
}

const ITEMS: &str = r#"
    pub fn plain() {}
    pub fn generic<T>(_: T) {}
    pub fn opaque(_: impl Copy) {}
    pub fn borrows<'a>(_: &'a [u8; 4]) { generic(1_u8) }
    pub const LENGTH: usize = 4;
    pub static TABLE: [u8; LENGTH] = [0; 4];
    pub struct Unit(pub u8);
    impl Unit { pub fn method(&self) {} }
    pub trait Shape { fn required(&self); }
    impl Shape for Unit { fn required(&self) {} }
    pub async fn later() {}
    pub fn closure() -> impl AsyncFn() { async || {} }
    unsafe extern "C" { pub fn printf(format: *const u8, ...) -> i32; pub static errno: i32; }"#;

#[test]
fn every_function_is_listed_or_skipped() {
    let report = Subject::on_host(ITEMS).json(&[]);
    assert_eq!(report["version"], 1);
    assert_eq!(
        names(&report["functions"]),
        [
            "subject::plain",
            "subject::borrows",
            "subject::Unit::method",
            "<subject::Unit as subject::Shape>::required",
            "subject::later",
            "subject::closure",
            "subject::printf"
        ]
    );
    let skipped = ["subject::generic", "subject::opaque", "subject::Shape::required"];
    assert_eq!(names(&report["skipped"]), skipped);
    for format in ["--format=text", "--format=llvm"] {
        assert!(
            Subject::on_host(ITEMS).abi(&[format]).contains("skipped subject::generic: generic")
        );
    }
}

#[test]
fn a_function_without_an_abi_is_skipped_unless_rustc_must_compile_it() {
    let report = Subject::on_host(
        r#"unsafe extern "C" { pub fn text(a: str); pub fn fine(a: u8); }
        #[inline] pub fn huge(_: [u8; 1 << 62]) {}"#,
    )
    .json(&[]);
    assert_eq!(names(&report["functions"]), ["subject::fine"]);
    assert_eq!(names(&report["skipped"]), ["subject::text", "subject::huge"]);

    let kernel = Subject::new(
        r#"#![no_std] #![feature(abi_gpu_kernel)]
        #[repr(C, align(256))] pub struct Wide(u8);
        #[unsafe(no_mangle)] pub extern "gpu-kernel" fn kernel(_: Wide) {}"#,
    );
    let mut command = passmode();
    command.current_dir(kernel.folder()).args(["abi", "subject.rs", "--target=nvptx64"]);
    let error = fails(&mut command);
    assert!(error.contains("128") && error.contains("subject.rs:3"), "{error}");
}

#[test]
fn a_second_signature_of_a_symbol_is_not_dropped_silently() {
    let source = r#"unsafe extern "C" { pub fn twice(a: u32); }
        pub mod inner { unsafe extern "C" { pub fn twice(a: u64); } }"#;
    let module = Subject::on_host(source).abi(&["--format=llvm"]);
    assert!(module.contains("\n; also as: declare void @twice(i64"), "{module}");
}

#[test]
fn notes_look_through_wrappers() {
    let source = "use std::{cell::Cell, marker::PhantomPinned, mem::ManuallyDrop, pin::Pin};
        #[repr(transparent)] pub struct Shared<'a>(&'a Cell<u8>);
        pub fn f(a: Shared<'_>, b: Pin<&mut PhantomPinned>, c: ManuallyDrop<&mut u8>, d: Pin<&u8>) {}";
    let report = Subject::on_host(source).json(&[]);
    let note = |index: usize| report["functions"][0]["args"][index]["note"].as_str();
    assert!(note(0).unwrap().ends_with("is not `Freeze`"));
    assert!(note(1).unwrap().ends_with("is not `Unpin`"));
    assert!(note(2).unwrap().ends_with("in this wrapper"));
    assert_eq!(note(3), None);
}

#[test]
fn a_filter_selects_by_name_or_symbol() {
    let subject = Subject::on_host(ITEMS).flags(&["-Copt-level=0"]);
    let report = subject.json(&["--filter=Unit::", "--filter=printf", "--filter=opaque"]);
    assert_eq!(names(&report["functions"]), ["subject::Unit::method", "subject::printf"]);
    assert_eq!(names(&report["skipped"]), ["subject::opaque"]);

    let symbol = report["functions"][0]["symbol"].as_str().unwrap();
    assert_eq!(names(&subject.json(&["--filter", symbol])["functions"]), ["subject::Unit::method"]);
    let instances = subject.json(&["--filter=generic", "--instances"]);
    assert_eq!(names(&instances["functions"]), ["subject::generic::<u8>"]);

    assert!(
        fails(&mut subject.command(&["--filter=absent"])).contains("no function matches `absent`")
    );
    assert!(fails(&mut subject.command(&["--crate=absent"])).contains("no crate named `absent`"));
}

#[test]
fn the_instances_of_every_example_are_listed_for_every_target() {
    for entry in std::fs::read_dir(passmode_tests::repository().join("examples")).unwrap() {
        let example = entry.unwrap().path();
        if example.extension().is_some_and(|it| it == "rs") {
            for target in ["host", "nvptx64", "amdgcn"] {
                let mut abi = passmode_tests::passmode();
                let listing = succeeds(abi.arg("abi").arg(&example).args([
                    "--instances",
                    "--target",
                    target,
                ]));
                assert!(listing.contains("\nfn "), "{example:?} for {target}: {listing}");
            }
        }
    }
}

#[test]
fn the_json_has_rustcs_modes_and_llvms_parameters() {
    let source = "#[track_caller] pub fn f(_: (), xs: &mut [u16]) -> [u8; 3] { loop {} }";
    let report = Subject::no_core(source, "x86_64-unknown-linux-gnu").json(&[]);
    let function = &report["functions"][0];
    assert_eq!(
        function["args"][0],
        json!({"name": null, "type": "()", "mode": "Ignore", "note": null})
    );
    assert_eq!(function["args"][1]["name"], "xs");
    assert_eq!(
        function["args"][1]["mode"]["Pair"][0],
        json!({"regular": ["NoAlias", "NonNull", "NoUndef", "NoFree"], "arg_ext": "None",
            "pointee_size": 0, "pointee_align": 2})
    );
    assert_eq!(function["args"][2]["name"], "#[track_caller]");
    assert_eq!(
        function["ret"]["mode"]["Cast"]["cast"]["rest"]["unit"],
        json!({"kind": "Integer", "size": 3})
    );
    assert_eq!(
        function["llvm"]["params"][1],
        json!({"arg": 1, "holds": "second", "offsets": [8], "type": "i64",
            "attributes": ["noundef", "range(i64 0, 4611686018427387904)"]})
    );
    assert_eq!(function["llvm"]["ret"]["type"], "i24");
}

#[test]
fn notes_say_why_an_attribute_is_missing() {
    let cases = [
        ("&u32", None),
        ("&mut u32", None),
        ("u32", None),
        ("&Cell<u32>", Some("`std::cell::Cell<u32>` is not `Freeze`")),
        ("Option<&[Cell<u8>]>", Some("`[std::cell::Cell<u8>]` is not `Freeze`")),
        ("&mut PhantomPinned", Some("`std::marker::PhantomPinned` is not `Unpin`")),
        ("&mut Claimed", Some("`Claimed` is not `UnsafeUnpin`")),
        ("Box<u8>", Some("the callee may free a `Box`")),
        ("&str", Some("`str` can be of zero bytes")),
        ("*mut u8", Some("a raw pointer promises nothing")),
    ];
    let params: String = cases.iter().map(|(ty, _)| format!("_: {ty}, ")).collect();
    let source = format!(
        "#![feature(unsafe_pinned)]
        use std::{{cell::Cell, marker::PhantomPinned, pin::UnsafePinned}};
        pub struct Claimed(UnsafePinned<u8>);
        impl Unpin for Claimed {{}}
        pub fn f({params}) -> &'static u8 {{ &0 }}"
    );
    let reason = |value: &Value| Some(value["note"].as_str()?.split_once(": ")?.1.to_string());
    let function = |flags| Subject::on_host(&source).flags(flags).json(&[])["functions"][0].take();

    let optimized = function(&[]);
    for (index, (ty, expected)) in cases.into_iter().enumerate() {
        assert_eq!(reason(&optimized["args"][index]).as_deref(), expected, "{ty}");
    }
    assert_eq!(reason(&optimized["ret"]).unwrap(), "a return value never has them");
    assert_eq!(reason(&function(&["-Copt-level=0"])["args"][0]).unwrap(), "the opt-level is 0");
    let flagged = function(&["-Zmutable-noalias=no"]);
    assert_eq!(reason(&flagged["args"][1]).unwrap(), "`-Zmutable-noalias` is off");
}

#[test]
fn the_table_is_aligned_by_what_a_terminal_shows() {
    let text = Subject::on_host("pub fn f(größe: u8, 長さ: bool, _: ()) {}").abi(&[]);
    let expected = "
fn subject::f  (Rust ABI)
  größe   u8    Direct  rustc  NoUndef
                        llvm   i8 noundef
  長さ    bool  Direct  rustc  NoUndef, Zext
                        llvm   i1 noundef zeroext
  _       ()    Ignore
  return  ()    Ignore
";
    assert_eq!(text.split_once('\n').unwrap().1, expected);
}

#[test]
fn colour_is_for_terminals() {
    let subject = Subject::on_host("pub fn f(a: &u8) {}");
    let on_terminal = |variables: &[(&str, &str)]| {
        let abi = subject.command(&[]);
        let mut python = Command::new("python3");
        python.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]);
        python.arg(abi.get_program()).args(abi.get_args()).stdin(Stdio::null());
        for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            python.env_remove(name);
        }
        let text = succeeds(python.env("TERM", "xterm").envs(variables.iter().copied()));
        assert!(text.contains("subject::f"), "{text}");
        text.contains('\x1b')
    };
    assert!(on_terminal(&[]) && !on_terminal(&[("NO_COLOR", "1")]));
    assert!(!succeeds(subject.command(&[]).env_remove("CLICOLOR_FORCE")).contains('\x1b'));
    assert!(subject.abi(&["--color=always"]).contains('\x1b'));
}

#[test]
fn a_compile_error_is_rustcs_own_and_nothing_is_printed() {
    let subject = Subject::on_host("pub fn fine() {}\npub fn f() -> u8 { \"text\" }");
    let stderr = fails(&mut subject.command(&[]));
    assert!(stderr.starts_with("error[E0308]: mismatched types"), "{stderr}");
    assert!(stderr.contains("subject.rs:2:20") && !stderr.contains("panicked"), "{stderr}");
    assert!(subject.command(&["--format=json"]).output().unwrap().stdout.is_empty());
}

#[test]
fn bad_input_is_named() {
    let huge = Subject::on_host("#[inline(never)]\npub fn f(_: [u64; usize::MAX]) {}");
    let stderr = fails(&mut huge.command(&[]));
    assert!(stderr.contains("subject.rs:2:1") && stderr.contains("too big"), "{stderr}");
    assert!(fails(passmode().args(["abi", "absent.rs"])).contains("absent.rs"));
    assert!(fails(&mut Subject::new("").target("absent").command(&[])).contains("absent"));
    let stopped = Subject::on_host("").flags(&["--print=sysroot"]);
    assert!(fails(&mut stopped.command(&[])).contains("made rustc stop"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let subject = Subject::on_host(ITEMS);
    for format in ["--format=text", "--format=json", "--format=llvm"] {
        let (reader, writer) = pipe().unwrap();
        drop(reader);
        let output = subject.command(&[format]).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn files_are_read_as_people_save_them() {
    let clean = "#[unsafe(no_mangle)]\npub fn f(a: &u8) {}\n";
    let llvm =
        |name, source: &str| Subject::named(name, source).target("host").abi(&["--format=llvm"]);
    let expected = llvm("clean.rs", clean);
    assert_eq!(llvm("windows.rs", &format!("\u{feff}{}", clean.replace('\n', "\r\n"))), expected);
    for name in ["my café (2).v1.rs", "-dash.rs", "1-2.rs", "no_extension"] {
        assert_eq!(llvm(name, clean), expected, "{name}");
    }
    let named = Subject::on_host("#![crate_name = \"other\"] pub fn f() {}");
    assert_eq!(names(&named.json(&[])["functions"]), ["other::f"]);
    let at = Subject::named("@at.rs", clean);
    assert!(
        succeeds(passmode().args(["abi", "@at.rs"]).current_dir(at.folder())).contains("_at::f")
    );
    assert_eq!(std::fs::read_dir(at.folder()).unwrap().count(), 1, "nothing is written");
}

#[test]
fn each_default_can_be_overridden() {
    let old = Subject::on_host("fn async() {} fn main() {}");
    fails(&mut old.command(&[]));
    let flags = ["--edition", "2015", "--crate-type", "bin", "--crate-name=old", "-Copt-level=s"];
    let report = old.flags(&flags).json(&[]);
    assert_eq!((names(&report["functions"]).len(), &report["opt_level"]), (2, &json!("s")));

    let source = "#![no_std] pub fn f(a: &core::cell::Cell<u8>) {}";
    for (short, triple) in [("nvptx64", "nvptx64-nvidia-cuda"), ("amdgcn", "amdgcn-amd-amdhsa")] {
        assert_eq!(Subject::new(source).target(short).json(&[])["target"], triple);
        assert_eq!(
            Subject::on_host(source).flags(&["--target", triple]).json(&[])["target"],
            triple
        );
    }
}

#[test]
fn the_module_has_each_symbol_once_whatever_its_name() {
    let source = r#"
        mod a { unsafe extern "C" { pub fn twice(p: *const u8); pub fn defined(p: *const u8); } }
        mod b { unsafe extern "C" { pub fn twice(p: &u8); } }
        #[unsafe(no_mangle)] pub extern "C" fn defined(p: &u8) {}
        #[unsafe(export_name = "a \"b\", (größe)\\")] pub fn odd() {}"#;
    let oracle = Oracle::new(Subject::on_host(source));
    assert_eq!(oracle.check().defined, 2);
    let module = oracle.subject.abi(&["--format=llvm"]);
    assert_eq!(Module::parse(&module).declared.len(), 3);
    assert_eq!(module, oracle.subject.abi(&["--format=llvm"]));

    let empty = Subject::on_host("");
    succeeds(&mut verifier(empty.folder(), &empty.abi(&["--format=llvm"])));
}
