//! No query of `rustc_public` panics or contradicts another, on the standard library and on rustc's
//! `tests/ui`. The program in `driver` asks them.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use fastrand::Rng;
use libtest_mimic::{Arguments, Completion, Failed, Trial};
use passmode_tests::directives::Directives;
use passmode_tests::known_failures::{Suite, Verdict};
use passmode_tests::{
    driver_compiler, first_seed, prefix, repository, rust_source, rustc, succeeds, sweeping_all,
};
use tempfile::TempDir;
use walkdir::WalkDir;

const SUITE: Suite = Suite("queries");
/// How many of the files that are meant to compile a sample has, unless `PASSMODE_SAMPLE` says.
const SAMPLE: usize = 30;
/// A sample starts from one in so many of the standard library's definitions.
const ONE_IN: u32 = 200;

/// Tests in which the compiler itself cannot answer, each with the reason.
const UNANSWERABLE: [(&str, &str); 2] = [
    ("closures/issue-72408-nested-closures-exponential.rs", "its types' names take gigabytes"),
    (
        "traits/next-solver/overflow/recursion-limit-zero-issue-115351.rs",
        "its recursion limit makes any layout an error of rustc's",
    ),
];

/// It has the constant `loop {}`, whose evaluation only a lint ends, so its lints stay on.
const ENDLESS_CONSTANT: &str = "type-alias/lack-of-wfcheck.rs";

static COMPILED: AtomicUsize = AtomicUsize::new(0);

static DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let driver = Path::new(env!("CARGO_TARGET_TMPDIR")).join("queries-driver");
    let source = repository().join("tests/queries/driver/main.rs");
    succeeds(
        driver_compiler().arg(source).args(["-Dwarnings", "-Copt-level=1", "-o"]).arg(&driver),
    );
    driver
});

/// Starts from one in `one_in` of the definitions of `crates`, and compiles `file`.
fn driver(crates: &str, one_in: u32, file: &Path, folder: &TempDir) -> Command {
    // A query that has no end must fail its test, and not the machine.
    let mut driver = Command::new("prlimit");
    driver.args(["--as=6000000000", "--cpu=150"]).arg(&*DRIVER);
    driver.args([crates, &one_in.to_string(), &first_seed().to_string()]).arg(file);
    driver.arg("--sysroot").arg(prefix());
    driver.current_dir(folder).env("RUSTC_ICE", "0").env("RUST_BACKTRACE", "0");
    driver
}

/// Gives how many questions were asked, or `None` if the crate does not compile.
fn sweep(driver: &mut Command) -> Result<Option<u64>, Failed> {
    let output = driver.output()?;
    let report = String::from_utf8_lossy(&output.stdout);
    let Some((_, report)) = report.split_once("compiles\n") else { return Ok(None) };
    let asked = report.lines().find_map(|line| line.strip_prefix("asked "));
    match asked {
        Some(asked) if output.status.success() && !report.contains("found: ") => {
            Ok(Some(asked.parse()?))
        }
        _ => {
            let errors = String::from_utf8_lossy(&output.stderr);
            Err(format!("{driver:?}: {}\n{report}{errors:.2000}", output.status).into())
        }
    }
}

fn standard_library() -> Result<(), Failed> {
    let (folder, file) = (TempDir::new()?, Path::new("empty.rs"));
    fs::write(folder.path().join(file), "")?;
    let one_in = if sweeping_all() { 1 } else { ONE_IN };
    let asked = sweep(driver("core,alloc,std", one_in, file, &folder).arg("--crate-type=lib"))?;
    assert!(asked > Some(10_000), "only {asked:?} questions were asked");
    Ok(())
}

/// Compiles the crates that a test names into `folder`, and gives the flags for the test itself.
/// A failure here shows when the test does not compile.
fn prepare(file: &Path, directives: &Directives, folder: &TempDir) -> Vec<String> {
    let mut flags = directives.flags();
    for (directive, kind) in
        [("aux-build", "lib"), ("aux-crate", "lib"), ("proc-macro", "proc-macro")]
    {
        for value in directives.values(directive) {
            let (alias, name) = value.split_once('=').unwrap_or(("", value));
            // An auxiliary crate's own auxiliaries may lie beside it.
            let places = [file.with_file_name("auxiliary").join(name), file.with_file_name(name)];
            let Some(source) = places.iter().find(|path| path.exists() && *path != file) else {
                continue;
            };
            let text = fs::read_to_string(source).unwrap();
            let own = Directives::read(&text, directives.revision.as_deref());
            let mut rustc = rustc();
            rustc.current_dir(folder).arg(source).args(prepare(source, &own, folder));
            if !text.contains("crate_type") {
                rustc.arg(format!("--crate-type={kind}"));
            }
            rustc.args(["--extern=proc_macro", "-Zalways-encode-mir"]).output().unwrap();
            let stem = source.file_stem().unwrap().to_str().unwrap().replace('-', "_");
            match directive {
                "aux-crate" => flags.push(format!("--extern={alias}=lib{stem}.rlib")),
                "proc-macro" => flags.push(format!("--extern={stem}")),
                _ => {}
            }
        }
    }
    flags.extend(["-L.".into(), "-Zunstable-options".into()]);
    flags
}

/// Each revision of a file, without and with optimizations.
fn ui_test(file: &Path) -> Verdict {
    if let Some((_, reason)) = UNANSWERABLE.iter().find(|(name, _)| file.ends_with(name)) {
        return Ok(Completion::ignored_with(*reason));
    }
    let (mut compiles, bytes) = (false, fs::read(file)?);
    let text = String::from_utf8_lossy(&bytes);
    // Without a revision's name, such a line expects an error in all of them.
    if text.lines().any(|line| line.split_once("//~").is_some_and(|it| it.1.contains(" ERROR"))) {
        return Ok(Completion::ignored_with("it does not compile"));
    }
    for directives in Directives::of_revisions(&text) {
        let folder = TempDir::new()?;
        let mut flags = prepare(file, &directives, &folder);
        if file.ends_with(ENDLESS_CONSTANT) {
            flags.retain(|flag| !flag.starts_with("--cap-lints"));
        }
        for level in ["-Copt-level=0", "-Copt-level=3"] {
            let mut driver = driver(".", 1, file, &folder);
            driver.envs(directives.values("rustc-env").filter_map(|it| it.split_once('=')));
            if sweep(driver.arg(level).args(&flags))?.is_none() {
                break;
            }
            compiles = true;
        }
    }
    if !compiles {
        return Ok(Completion::ignored_with("it does not compile"));
    }
    COMPILED.fetch_add(1, Ordering::Relaxed);
    Ok(Completion::Completed)
}

fn is_meant_to_compile(file: &Path) -> bool {
    let directives = Directives::read(&String::from_utf8_lossy(&fs::read(file).unwrap()), None);
    ["check-pass", "build-pass", "run-pass"].iter().any(|name| directives.has(name))
}

fn main() -> ExitCode {
    let (arguments, root) = (Arguments::from_args(), rust_source().join("tests/ui"));
    let walk = WalkDir::new(&root).sort_by_file_name().into_iter();
    let mut names = Vec::new();
    for entry in walk.filter_entry(|entry| entry.file_name() != "auxiliary") {
        let name = entry.unwrap().path().strip_prefix(&root).unwrap().display().to_string();
        if name.ends_with(".rs") {
            names.push(name);
        }
    }
    let is_sample = !sweeping_all() && arguments.filter.is_none();
    let size = env::var("PASSMODE_SAMPLE").map_or(SAMPLE, |size| size.parse().expect("a number"));
    if is_sample {
        Rng::with_seed(first_seed()).shuffle(&mut names);
        let fit = names.into_iter().filter(|name| is_meant_to_compile(&root.join(name)));
        names = fit.take(size).chain(SUITE.known_failures().map(String::from)).collect();
        names.sort();
        names.dedup();
    }
    let mut trials = vec![Trial::test("standard_library", standard_library)];
    for name in names {
        let file = root.join(&name);
        trials.push(SUITE.test(name, move || ui_test(&file)));
    }
    let status = SUITE.run(&arguments, trials);
    // Were the driver unable to compile anything, every test would be skipped.
    let compiled = COMPILED.load(Ordering::Relaxed);
    assert!(!is_sample || arguments.list || compiled > size / 2, "too few tests compile");
    status
}
