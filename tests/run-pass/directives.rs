//! The `//@` lines through which a test tells rustc's compiletest how to run it.

use crate::obstacle::Obstacle;

/// The conditions of `only-…` and `ignore-…` that hold for nvptx64.
const CONDITIONS: [&str; 7] =
    ["64bit", "nvptx64", "cuda", "nightly", "cross-compile", "remote", "test"];
/// Flags that are about linking, the host's processor or rustc's own use of LLVM.
const HOST_FLAGS: [&str; 8] = [
    "-Ctarget-",
    "-Zsanitizer",
    "-Zcodegen-backend",
    "-Cllvm-args",
    "-Cpasses",
    "-Zstack-protector",
    "-Ccontrol-flow-guard",
    "-l",
];

/// A file's directives, for one of its revisions.
pub struct Directives {
    revision: Option<String>,
    all: Vec<(String, String)>,
}

impl Directives {
    pub fn read(text: &str, revision: Option<&str>) -> Directives {
        let mut all = Vec::new();
        for line in text.lines() {
            let Some(mut line) = line.trim_start().strip_prefix("//@").map(str::trim) else {
                continue;
            };
            if let Some((names, rest)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
                if !names.split(',').any(|name| Some(name.trim()) == revision) {
                    continue;
                }
                line = rest.trim();
            }
            let (name, value) = line.split_once([':', ' ']).unwrap_or((line, ""));
            all.push((name.into(), value.trim_start_matches([':', ' ']).into()));
        }
        Directives { revision: revision.map(String::from), all }
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.all.iter().filter(move |it| it.0 == name).map(|it| it.1.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    /// Its `compile-flags`, with each `-C` and `-Z` joined to its option.
    fn own_flags(&self) -> Vec<String> {
        let mut flags: Vec<String> = Vec::new();
        for (index, piece) in self.values("compile-flags").flat_map(|it| it.split('\'').enumerate())
        {
            let is_quoted = index % 2 == 1;
            for word in if is_quoted { vec![piece] } else { piece.split_whitespace().collect() } {
                match flags.last_mut() {
                    Some(last) if last == "-C" || last == "-Z" => *last += word,
                    _ => flags.push(word.into()),
                }
            }
        }
        flags
    }

    pub fn chooses_opt_level(&self) -> bool {
        self.own_flags().iter().any(|flag| flag == "-O" || flag.starts_with("-Copt-level"))
    }

    pub fn flags(&self) -> Vec<String> {
        // Of a range, compiletest takes the start.
        let edition = self.values("edition").next().map_or("2015", |it| &it[..4]);
        let mut flags = vec![format!("--edition={edition}")];
        if let Some(revision) = &self.revision {
            flags.push(format!("--cfg={}", revision.to_lowercase().replace('-', "_")));
        }
        flags.extend(self.own_flags());
        if !flags.iter().any(|flag| flag.starts_with("--cap-lints")) {
            flags.push("--cap-lints=allow".into());
        }
        flags
    }

    /// Why they rule a GPU out, if they do.
    pub fn obstacle(&self) -> Option<Obstacle> {
        for (name, _) in &self.all {
            return Some(match name.split_once('-') {
                Some(("only", condition)) if !CONDITIONS.contains(&condition) => {
                    Obstacle::OtherTarget
                }
                Some(("ignore", condition)) if CONDITIONS.contains(&condition) => {
                    Obstacle::OtherTarget
                }
                Some(("needs", "unwind")) => Obstacle::Unwinding,
                Some(("needs", "threads" | "subprocess")) => Obstacle::Std,
                Some(("run", "flags")) | Some(("exec", "env")) | Some(("aux", "bin")) => {
                    Obstacle::Std
                }
                Some(("needs", need)) if need != "deterministic-layouts" => Obstacle::OtherTarget,
                Some(("proc", "macro")) => Obstacle::ProcMacro,
                Some(("known", "bug")) => Obstacle::KnownBug,
                _ => continue,
            });
        }
        for flag in self.own_flags() {
            return Some(match flag.as_str() {
                "--test" => Obstacle::Std,
                "-Cpanic=unwind" => Obstacle::Unwinding,
                _ if HOST_FLAGS.iter().any(|start| flag.starts_with(start)) => {
                    Obstacle::OtherTarget
                }
                _ => continue,
            });
        }
        None
    }
}
