//! A machine of its own for each test: a checkout, a cache, a `PATH`, and a rustc to patch.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub const PUBLIC: &str = "compiler/rustc_public/lib.rs";
pub const MIDDLE: &str = "compiler/rustc_middle/lib.rs";
pub const FIRST: &str = "0001-Type-the-attributes.patch";
pub const SECOND: &str = "0002-Fix-the-middle.patch";

const SYSROOT: &str = r#"
flags = []
target = [{ triple = "host" }]
crate = [
    { name = "core", root = { rustc = "library/lib.rs" } },
    { name = "runtime", root = { checkout = "runtime/lib.rs" } },
]
"#;

pub struct World {
    pub root: PathBuf,
    pub checkout: PathBuf,
    pub cache: PathBuf,
    /// The cache's rustc tree.
    pub tree: PathBuf,
    /// rust-lang/rust, at the pinned commit. The series was made here.
    pub upstream: PathBuf,
    pub tarball: PathBuf,
    _folder: TempDir,
}

pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

#[track_caller]
pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

#[track_caller]
pub fn replace(path: impl AsRef<Path>, old: &str, new: &str) {
    let text = read(&path);
    assert!(text.contains(old), "no `{old}` in:\n{text}");
    write(path, text.replace(old, new));
}

pub fn modified(path: impl AsRef<Path>) -> SystemTime {
    path.as_ref().metadata().unwrap().modified().unwrap()
}

pub fn sha256(path: &Path) -> String {
    format!("{:x}", Sha256::digest(fs::read(path).unwrap()))
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(output.status.success(), "{:?}\n{stdout}{stderr}", command.get_args());
    stdout
}

/// All the output of a command that must report an error.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
    assert_eq!(output.status.code(), Some(1), "{:?}\n{text}", command.get_args());
    text
}

#[track_caller]
pub fn git(folder: &Path, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["-c", "user.name=Zoë Test", "-c", "user.email=zoe@example.invalid"]);
    succeeds(git.current_dir(folder).args(args)).trim_end().to_owned()
}

pub fn commit(folder: &Path, message: &str) {
    git(folder, &["add", "--all"]);
    git(folder, &["commit", "--quiet", "--message", message]);
}

pub fn subjects(folder: &Path, range: &str) -> Vec<String> {
    git(folder, &["log", "--reverse", "--format=%s", range]).lines().map(String::from).collect()
}

fn fake() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fake")
}

impl World {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("Zoë's files");
        let world = Self {
            checkout: root.join("pass mode"),
            cache: root.join("caché"),
            tree: root.join("caché/rust"),
            upstream: root.join("upstream"),
            tarball: root.join("rustc.tar"),
            root,
            _folder: folder,
        };
        world.make_path();
        world.make_upstream();
        world.make_checkout();
        world
    }

    /// A world whose tree has the series.
    pub fn patched() -> Self {
        let world = Self::new();
        succeeds(world.x("patch apply --source").arg(&world.tarball));
        world
    }

    /// A world whose toolchain is built, with an empty log.
    pub fn built() -> Self {
        let world = Self::patched();
        succeeds(&mut world.x("build"));
        world.take_log();
        world
    }

    /// Nothing on it can install or download.
    fn make_path(&self) {
        for unused in ["ar", "cc", "c++", "strip", "xz"] {
            write(self.root.join("bin").join(unused), "");
        }
        for part in ["bin/ld.lld", "bin/FileCheck", "include/llvm/IR/Module.h", "lib/libLLVM-22.so"]
        {
            write(self.root.join("llvm").join(part), "");
        }
        self.provide("python3");
        symlink(env!("CARGO"), self.root.join("bin/cargo")).unwrap();
        let path = env::var_os("PATH").unwrap();
        for program in ["git", "tar"] {
            let real = env::split_paths(&path).map(|it| it.join(program)).find(|it| it.exists());
            symlink(real.unwrap(), self.root.join("bin").join(program)).unwrap();
        }
        symlink(Path::new(env!("CARGO")).with_file_name("rustc"), self.root.join("bin/rustc"))
            .unwrap();
    }

    /// Puts one of the fake programs on `PATH`.
    pub fn provide(&self, program: &str) {
        symlink(fake().join(program), self.root.join("bin").join(program)).unwrap();
    }

    fn make_upstream(&self) {
        let rust = &self.upstream;
        let packages = ["miri", "rustc_public"]
            .map(|name| format!("[[package]]\nname = \"{name}\"\nversion = \"0.0.0\"\n"));
        let filler: String = ["a", "b", "rustc_a", "rustc_b", "z"]
            .map(|name| format!("  \"crates/{name}\",\n"))
            .concat();
        for (file, contents) in [
            (PUBLIC, "opaque\n"),
            (MIDDLE, "one\n"),
            ("x.py", &read(fake().join("x.py.sh"))),
            (".cargo/config.toml", ""),
            ("Cargo.lock", &packages.join("\n")),
            (
                "Cargo.toml",
                &format!("[workspace]\nmembers = [\n  \"src/tools/miri\",\n{filler}]\n"),
            ),
            ("library/lib.rs", ""),
            ("library/simd/vendor/x86.rs", ""),
            ("src/bootstrap/main.rs", ""),
            ("src/tools/tidy/lib.rs", ""),
            ("src/version", "1.98.1\n"),
            ("tests/ui-fulldeps/rustc_public/abi.rs", ""),
            ("tests/ui/abi/old.rs", ""),
        ] {
            write(rust.join(file), contents);
        }
        for name in ["a", "b", "rustc_a", "rustc_b", "z"] {
            let manifest = format!(
                "package = {{ name = \"{name}\", edition = \"2024\" }}\nlib.path = \"lib.rs\"\n"
            );
            write(rust.join(format!("crates/{name}/Cargo.toml")), manifest);
        }
        git(rust, &["init", "--quiet", "--template=", "--initial-branch=main"]);
        commit(rust, "Release");

        git(rust, &["switch", "--quiet", "--create", "series"]);
        write(rust.join(PUBLIC), "typed\n");
        write(rust.join("tests/ui-fulldeps/rustc_public/attributes.rs"), "crlf\r\nstays\r\n");
        // Below the line that the fix-ups remove.
        replace(rust.join("Cargo.toml"), "]\n", "]\n# bitflags\n");
        commit(rust, "Type the attributes\n\nBecause «Opaque» hides them.");
        write(rust.join(MIDDLE), "two\n");
        write(rust.join("tests/ui/new.rs"), "");
        commit(rust, "Fix the middle");
        git(rust, &["switch", "--quiet", "main"]);
        self.pack(&git(rust, &["rev-parse", "main"]));
    }

    /// Makes the tarball, which claims to be of `commit`.
    pub fn pack(&self, commit: &str) {
        let hash = format!("--add-virtual-file=rustc-src/git-commit-hash:{commit}");
        let vendored = "--add-virtual-file=rustc-src/vendor/crate.rs:";
        let output = format!("--output={}", self.tarball.display());
        git(&self.upstream, &["archive", "--prefix=rustc-src/", &hash, vendored, &output, "main"]);
    }

    fn make_checkout(&self) {
        let pin = format!(
            "version = '1.98.1'\ncommit = '{}'\nstage0 = '1.97'\nllvm = 22\ndisk-gib = 0\n\
             debian = {{ version = '1.98.1+dfsg1', sha256 = '{}' }}\nofficial.url = 'official:rustc'\n",
            git(&self.upstream, &["rev-parse", "main"]),
            sha256(&self.tarball),
        );
        for (file, contents) in [
            ("patches/base.toml", pin.as_str()),
            ("patches/series", &format!("{FIRST}\n{SECOND}\n")),
            ("x.py-config.toml", "[rust]\noptimize = 1\n"),
            ("compiler-crates/xtask/sysroot.toml", SYSROOT),
            ("runtime/lib.rs", ""),
        ] {
            write(self.checkout.join(file), contents);
        }
        let output = format!("--output-directory={}", self.checkout.join("patches").display());
        let stable =
            ["--zero-commit", "--no-signature", "--no-numbered", "--no-stat", "--full-index"];
        git(&self.upstream, &[&["format-patch", &output, "main..series"][..], &stable].concat());
    }

    pub fn patch(&self, name: &str) -> PathBuf {
        self.checkout.join("patches").join(name)
    }

    pub fn x(&self, args: &str) -> Command {
        let mut x = Command::new(env!("CARGO_BIN_EXE_xtask"));
        x.args(args.split(' ')).current_dir(&self.root).env_clear().stdin(Stdio::null());
        x.env("HOME", &self.root)
            .env("PATH", self.root.join("bin"))
            .env("REAL_PATH", env::var_os("PATH").unwrap())
            .env("WORLD", &self.root)
            .env("FAKE", fake())
            .env("CARGO_NET_OFFLINE", "true")
            .env("PASSMODE_CHECKOUT", &self.checkout)
            .env("PASSMODE_CACHE", &self.cache)
            .env("PASSMODE_STAGE0", fake().join("stage0"))
            .env("PASSMODE_LLVM_CONFIG", fake().join("llvm-config"));
        x
    }

    /// What the fake programs were asked to do since the last call.
    pub fn take_log(&self) -> String {
        let log = fs::read_to_string(self.root.join("log")).unwrap_or_default();
        write(self.root.join("log"), "");
        log
    }

    /// Shell commands that x.py runs first.
    pub fn hook(&self, commands: &str) {
        write(self.root.join("hook"), commands);
    }

    /// Starts `./x`, and returns once it is inside x.py, where it stays until [`Self::release`].
    pub fn hold(&self, args: &str) -> Child {
        self.hook(r#"touch "$WORLD/held"; while [ -e "$WORLD/held" ]; do sleep 0.02; done"#);
        let mut child = self.x(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !self.root.join("held").exists() {
            assert!(child.try_wait().unwrap().is_none(), "./x ended without calling x.py");
            thread::sleep(Duration::from_millis(10));
        }
        fs::remove_file(self.root.join("hook")).unwrap();
        child
    }

    pub fn release(&self) {
        fs::remove_file(self.root.join("held")).unwrap();
    }
}
