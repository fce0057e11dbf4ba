//! The programs that show a bug: the tests that its patch adds.

use anyhow::{Result, ensure};

use super::Patch;
use super::diff::{FILE, HUNK, path_of, split};

/// Each test under its path in rustc's tree.
pub fn programs(patch: &Patch) -> Result<String> {
    let mail = String::from_utf8_lossy(&patch.mail);
    let mut programs = Vec::new();
    for diff in split(&mail, FILE).1 {
        let (path, (header, hunks)) = (path_of(&diff), split(&diff, HUNK));
        if header.contains("\n--- /dev/null\n")
            && path.starts_with("tests/")
            && path.ends_with(".rs")
        {
            let lines = hunks.iter().flat_map(|hunk| hunk.lines());
            let text: Vec<_> = lines.filter_map(|line| line.strip_prefix('+')).collect();
            programs.push(format!("// {path}\n{}\n", text.join("\n")));
        }
    }
    ensure!(!programs.is_empty(), "{} adds no test", patch.name);
    Ok(programs.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_diffs(diffs: &[(&str, &str)]) -> Result<String> {
        let mut mail = String::from("Subject: Fix\n");
        for (old, path) in diffs {
            mail += &format!("{FILE}{path} b/{path}\n");
            mail += &format!("--- {old}\n+++ b/{path}\n@@ -0,0 +1,2 @@\n+1\n++2\n");
        }
        programs(&Patch { name: "fix.patch".into(), mail: mail.into() })
    }

    #[test]
    fn only_new_tests_are_printed() {
        let others = [
            ("/dev/null", "compiler/new.rs"),
            ("a/tests/old.rs", "tests/old.rs"),
            ("/dev/null", "tests/new.stderr"),
        ];
        assert_eq!(of_diffs(&others).unwrap_err().to_string(), "fix.patch adds no test");
        let all = [&[("/dev/null", "tests/new.rs")][..], &others].concat();
        assert_eq!(of_diffs(&all).unwrap(), "// tests/new.rs\n1\n+2\n");
    }
}
