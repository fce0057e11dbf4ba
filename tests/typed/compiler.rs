//! What passmode says of a kernel's own signature.

use std::fs;
use std::process::Output;

use passmode_tests::passmode;

const PRELUDE: &str = "#![no_std] #![forbid(unsafe_code)] #![allow(unused)]
use core::cell::*; use core::sync::atomic::*; use passmode_device::*;
type Table = &'static [u32]; type Implies<'a> = core::marker::PhantomData<&'static &'a ()>;
#[derive(Argument)] pub struct Holder<'a> { fresh: &'a [u32], kept: &'static [u32] }
#[derive(Argument)] pub struct Bounded<'a: 'static>(&'a u32);
#[derive(Argument)] pub struct Mutable<'a> { data: &'a mut [u32] }
#[derive(Argument)] pub struct Counter(Cell<u32>);
#[derive(Argument)] pub struct Boxed<T>(T);
pub struct Plain(u32);
pub trait Hide { type It; } impl Hide for () { type It = Table; }
pub trait Lasting: 'static {} impl<T: 'static> Lasting for T {}";

fn build(source: &str, args: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("k.rs"), format!("{PRELUDE}\n{source}")).unwrap();
    passmode().args(["build", "k.rs"]).args(args).current_dir(&folder).output().unwrap()
}

#[track_caller]
fn assert_refused(source: &str, reason: &str) {
    let Output { status, stderr, .. } = build(source, &["--emit=manifest"]);
    let complaint = String::from_utf8(stderr).unwrap();
    assert!(status.code() == Some(1) && complaint.contains(reason), "{source}\n{complaint}");
}

#[track_caller]
fn assert_not_safe(signature: &str, reason: &str) {
    assert_refused(&format!("#[kernel(safe, block = 32)] pub fn k{signature} {{}}"), reason);
}

#[test]
fn a_safe_kernel_takes_no_mutable_reference() {
    for ty in
        ["&mut [u32]", "&mut u32", "Option<&mut u32>", "(u8, &mut u8)", "Mutable", "Boxed<Mutable>"]
    {
        assert_not_safe(&format!("(x: {ty})"), "every thread would get the same `&mut`");
    }
}

#[test]
fn a_safe_kernel_takes_no_cell() {
    for ty in [
        "&Cell<u32>",
        "&[Cell<u32>]",
        "&RefCell<u8>",
        "&Counter",
        "&(u8, Cell<u8>)",
        "Output<Cell<u8>>",
    ] {
        assert_not_safe(&format!("(x: {ty})"), "race through a `Cell`");
    }
}

#[test]
fn a_safe_kernel_takes_no_pointer() {
    for ty in ["*const u32", "*mut [u32]", "core::ptr::NonNull<u8>", "Boxed<*mut u8>"] {
        assert_not_safe(&format!("(x: {ty})"), "nothing says how much memory");
    }
    for ty in ["&[&u32]", "&AtomicPtr<u8>", "Output<&u8>"] {
        assert_not_safe(&format!("(x: {ty})"), "a pointer means nothing on another device");
    }
    assert_not_safe("(x: fn())", "a safe kernel cannot take `fn()`");
}

const LASTING: [&str; 9] = [
    "(x: Table)",
    "(x: Holder)",
    "(x: Boxed<(u8, Table)>)",
    "(x: <() as Hide>::It)",
    "<'a: 'static>(x: &'a [u32])",
    "<'a, 'b: 'a>(x: Output<'b, u32>) where 'a: 'static",
    "<'a>(x: &'a [u32]) where &'a u8: Lasting",
    "<'a: 'static>(x: Bounded<'a>)",
    "<'a>(x: &'a [u32], _: Implies<'a>)",
];

#[test]
fn a_safe_kernel_keeps_nothing_past_its_launch() {
    assert_not_safe("(x: Output<'static, u32>)", "could keep it after the launch");
    for signature in LASTING {
        assert_not_safe(signature, "`'launch` must outlive `'static`");
    }
    // The error points at the parameter.
    assert_not_safe("(fresh: &u8,\n kept: Table)", " kept: Table) {}\n   |  ^^^^");
    let generic = "#[kernel(safe, block = 1, instances(<&u8>))] pub fn k<T: Lasting>(x: T) {}";
    assert_refused(generic, "`'launch` must outlive `'static`");
}

#[test]
fn a_safe_kernel_takes_no_forged_output() {
    let kernel = "#[kernel(safe, block = 1)] pub fn k(x: Output<u32>) {}";
    let forged = "#[repr(transparent)] pub struct Output<'a, T>(&'a mut [T]);";
    assert_refused(&format!("{forged} {kernel}"), "a safe kernel cannot take `Output<'_, u32>`");
    assert_refused(&format!("#[derive(Argument)] {forged} {kernel}"), "the same `&mut`");
    let claim = "impl argument::SafeParameter<'_> for Plain { const FINGERPRINT: argument::Fingerprint = argument::Fingerprint::EMPTY; }";
    assert_refused(claim, "requires an `unsafe impl`");
    assert_not_safe("(x: &Output<u32>)", "cannot share");
    assert_not_safe("(x: Plain)", "needs `#[derive(Argument)]`");
}

#[test]
fn each_instance_and_each_configuration_is_checked() {
    let generic = "#[kernel(safe, block = 1, instances(<u8>, <Cell<u8>>))] pub fn k<T>(x: &[T]) {}";
    assert_refused(generic, "cannot share `");
    let alias = "#[cfg(passmode)] type Out<'a> = &'a mut [u8];
                 #[cfg(not(passmode))] type Out<'a> = Output<'a, u8>;
                 #[kernel(safe, block = 1)] pub fn k(x: Out) {}";
    assert_refused(alias, "the same `&mut`");
    let shadowed = "#[kernel(safe, block = 1)] pub fn k(x: &mut u8) { fn k(_: u8) {} }";
    assert_refused(shadowed, "the same `&mut`");
}

#[test]
fn a_wrong_attribute_or_derive_says_what_to_write() {
    for (source, reason) in [
        ("#[kernel(safe)] pub fn k() {}", "add `block = 256`"),
        (
            "#[kernel(safe, block = 1)] pub unsafe fn k() {}",
            "conditions that a safe launch cannot know",
        ),
        ("#[kernel(block = 32, max_threads = 32)] pub fn k() {}", "remove `max_threads`"),
        ("#[kernel(block = (64, 32))] pub fn k() {}", "1 to 1024 threads"),
        ("#[kernel(block = (1, 1, 65))] pub fn k() {}", "at most 64 in z"),
        ("#[kernel(block = (1, 1, 1, 1))] pub fn k() {}", "one, two or three dimensions"),
        ("#[kernel(block = (8, 2))] pub fn k(out: Output<u8>) {}", "the block has 2 threads in y"),
        ("#[kernel(instances(u8))] pub fn k<T>() {}", "in angle brackets"),
        ("#[kernel(instances(<u8, 1>))] pub fn k<T>() {}", "this instance gives 2"),
        ("#[kernel(instances(<u8>, <u8>))] pub fn k<T>() {}", "listed twice"),
        ("#[kernel(instances(<f32>))] pub fn k<T: Ord>() {}", "is not implemented for `f32`"),
        ("#[derive(Argument)] pub enum E { A, B(u8) }", "only an enum without fields"),
        ("#[derive(Argument)] pub union U { a: u8 }", "a union cannot"),
    ] {
        assert_refused(source, reason);
    }
}

/// How many warnings that hold `text` the kernels with these signatures get.
fn warnings(signatures: &[&str], text: &str) -> usize {
    let kernel = |(index, it)| format!("#[kernel] pub fn k{index}{it} {{}}\n");
    let source: String = signatures.iter().enumerate().map(kernel).collect();
    let Output { status, stderr, .. } = build(&source, &["--emit=manifest"]);
    let log = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{log}");
    log.lines().filter(|it| it.starts_with("warning: the argument") && it.contains(text)).count()
}

#[test]
fn any_kernel_is_warned_of_a_static_argument_and_a_shared_cell() {
    assert_eq!(warnings(&LASTING, "is borrowed for `'static`"), LASTING.len());
    let racy = ["(x: &Cell<u64>)", "(x: &[Counter])", "(x: Boxed<Option<&RefCell<u8>>>)"];
    assert_eq!(warnings(&racy, "they can race"), racy.len());
    let harmless = [
        "(x: &[AtomicU32], y: &AtomicF32, z: Output<u8>)",
        "(x: Cell<u8>, y: &[UnsafeCell<u8>], z: &mut [u8])",
        "<'a, 'b: 'a>(x: &'a u8, y: &'b u8, z: core::marker::PhantomData<&'static u8>)",
    ];
    assert_eq!(warnings(&harmless, ""), 0);
    // Whether this is `Sync` cannot be decided, which must not end the compilation.
    let endless = "pub struct Nest<T>(AtomicU32, core::marker::PhantomData<(T, Nest<[T; 1]>)>);
                   #[kernel] pub fn k(x: &Nest<u8>) {}";
    assert!(build(endless, &["--emit=manifest"]).status.success());
}

#[test]
fn amd_gets_the_block_too() {
    let source = "#[kernel(safe, block = (16, 4))] pub fn k(x: &AtomicU32) { x.store(block_dim().y, Ordering::Relaxed) }";
    let assembly = String::from_utf8(build(source, &["--target=amdgcn"]).stdout).unwrap();
    let words = assembly.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains(".reqd_workgroup_size: - 16 - 4 - 1"), "{assembly}");
    assert!(!assembly.contains("s_trap"), "{assembly}");
}
