//! Tests that fail because of a fault of the compiler, as `tests/known-failures.txt` lists them.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::repository;

const LIST: &str = "tests/known-failures.txt";

pub type Verdict = Result<Completion, Failed>;

#[derive(Debug, PartialEq)]
struct Entry {
    suite: String,
    test: String,
    cause: String,
}

static ENTRIES: LazyLock<Vec<Entry>> =
    LazyLock::new(|| parse(&fs::read_to_string(repository().join(LIST)).unwrap()));

fn parse(list: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    for line in list.lines().filter(|line| !line.starts_with('#')) {
        match &line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
            [_] | [_, _] => panic!("{LIST}: `{line}` should be a suite, a test and a cause"),
            [suite, test, cause @ ..] => entries.push(Entry {
                suite: suite.to_string(),
                test: test.to_string(),
                cause: cause.join(" "),
            }),
        }
    }
    entries
}

fn must_fail(cause: &str, body: impl FnOnce() -> Verdict) -> Verdict {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(_)) => Err(format!("this test no longer fails: remove it from {LIST}").into()),
        Ok(Err(_)) | Err(_) => Ok(Completion::ignored_with(format!("known failure: {cause}"))),
    }
}

/// A suite whose tests may be on the list. It has its name in `./x test`.
#[derive(Clone, Copy)]
pub struct Suite(pub &'static str);

impl Suite {
    fn entries(self) -> impl Iterator<Item = &'static Entry> {
        ENTRIES.iter().filter(move |entry| entry.suite == self.0)
    }

    pub fn known_failures(self) -> impl Iterator<Item = &'static str> {
        self.entries().map(|entry| entry.test.as_str())
    }

    /// A test that is on the list must fail, and then counts as skipped.
    pub fn test(self, name: String, body: impl FnOnce() -> Verdict + Send + 'static) -> Trial {
        match self.entries().find(|entry| entry.test == name) {
            Some(entry) => Trial::ignorable_test(name, || must_fail(&entry.cause, body)),
            None => Trial::ignorable_test(name, body),
        }
    }

    pub fn run(self, arguments: &Arguments, tests: Vec<Trial>) -> ExitCode {
        for name in self.known_failures() {
            let exists = tests.iter().any(|test| test.name() == name);
            assert!(exists, "{LIST} names `{name}`, which is no test of the suite {}", self.0);
        }
        libtest_mimic::run(arguments, tests).exit_code()
    }
}

/// The list's own test, for a suite to include.
pub fn a_listed_test_must_still_fail() {
    let entry = Entry { suite: "run".into(), test: "a::b".into(), cause: "a wrong sign".into() };
    assert_eq!(parse("# A comment\r\n\r\nrun  a::b  a wrong sign\r\n"), [entry]);
    assert!(matches!(must_fail("", || Err("wrong".into())), Ok(Completion::Ignored { .. })));
    for passing in [Completion::Completed, Completion::ignored()] {
        let failed = must_fail("", || Ok(passing)).err().unwrap();
        assert!(failed.message().unwrap().contains("remove it"));
    }
}
