//! `./x dist` and `./x install`, and what they leave on a machine without the checkout.

mod application;
mod driver;
mod tutorial;
mod user;

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use passmode_tests::{
    fails, llvm_tool, passmode, prefix, repository, skip, succeeds, sweeping_all,
};
use tempfile::TempDir;

use crate::user::{CACHE, as_a_user, x};

const KERNEL: &str = "#![no_std]
use passmode_device::{Output, kernel};
use passmode_launch as _;

#[kernel]
pub fn copy(from: &[u32], mut to: Output<u32>) {
    if let Some((i, to)) = to.element() {
        *to = from[i];
    }
}
";

/// Somebody's machine, on which `origin` is a repository of what our working tree holds now.
struct Machine {
    scratch: TempDir,
    origin: String,
}

impl Machine {
    fn new() -> Machine {
        let scratch = tempfile::tempdir().unwrap();
        let origin = scratch.path().join("origin.git");
        succeeds(Command::new("git").args(["init", "--bare"]).arg(&origin));
        for words in ["add --all", "-c user.name=test -c user.email= commit --no-gpg-sign -m all"] {
            let mut git = Command::new("git");
            git.env("GIT_DIR", &origin).env("GIT_WORK_TREE", repository());
            succeeds(git.args(words.split(' ')).current_dir(repository()));
        }
        Machine { origin: format!("file://{}", origin.display()), scratch }
    }

    fn folder(&self, name: &str) -> PathBuf {
        let path = self.scratch.path().join(name);
        fs::create_dir_all(&path).unwrap();
        path
    }

    /// Cargo's home with its registry, but with a place of its own for our throwaway repository.
    fn cargo_home(&self) -> PathBuf {
        let usual = env::var_os("CARGO_HOME").map(PathBuf::from);
        let usual = usual.unwrap_or_else(|| env::home_dir().unwrap().join(".cargo"));
        let home = self.folder("cargo");
        for name in ["registry", "config.toml"].iter().filter(|name| usual.join(name).exists()) {
            symlink(usual.join(name), home.join(name)).unwrap();
        }
        home
    }

    /// Compiles a new package and a single file with the installation at `installed`.
    fn compiles_with(&self, installed: &Path) {
        let (package, origin) = (self.folder("new package"), &self.origin);
        let manifest = format!(
            "[package]\nname = 'fresh'\nedition = '2024'\n[dependencies]\n\
             passmode-device = {{ git = '{origin}' }}\npassmode-launch = {{ git = '{origin}' }}\n"
        );
        fs::write(package.join("Cargo.toml"), manifest).unwrap();
        fs::write(self.folder("new package/src").join("lib.rs"), KERNEL).unwrap();
        fs::copy(repository().join("examples/saxpy.rs"), package.join("saxpy.rs")).unwrap();

        let work = "cargo passmode build && passmode build saxpy.rs -o saxpy.ptx \
                    && passmode build saxpy.rs --target amdgcn --emit obj \
                    && passmode build saxpy.rs --target host --emit obj && passmode abi saxpy.rs \
                    && cargo passmode new made && cd made && cargo passmode build";
        let mut shell = with_checkout_and_cache_hidden(work);
        as_a_user(&mut shell, installed).env("CARGO_HOME", self.cargo_home());
        assert!(succeeds(shell.current_dir(&package)).contains("fn saxpy::saxpy"));
        let read = |name: &str| fs::read_to_string(package.join(name)).unwrap();
        let ptx = read("target/passmode/nvptx64/fresh.ptx");
        assert!(ptx.contains(".entry copy(") && ptx.contains("ld.global.nc"), "{ptx}");
        assert!(read("made/target/passmode/nvptx64/made.ptx").contains(".entry saxpy("));
        assert!(read("saxpy.ptx").contains(".entry saxpy("));
    }
}

/// A shell for which `folders` are empty, if the system allows a private view of its files.
fn hiding(folders: &[&Path], script: &str) -> Option<Command> {
    let shell = |script: &str| {
        let hide = "for folder; do mount -t tmpfs hidden \"$folder\"; done";
        let mut unshare = Command::new("unshare");
        unshare.args(["--map-root-user", "--mount", "sh", "-ec"]);
        unshare.args([&format!("{hide}; {script}"), "sh"]).args(folders);
        unshare
    };
    shell("true").output().is_ok_and(|output| output.status.success()).then(|| shell(script))
}

fn with_checkout_and_cache_hidden(script: &str) -> Command {
    hiding(&[repository(), prefix().parent().unwrap()], script).unwrap_or_else(|| {
        skip("`unshare` cannot hide the checkout here");
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]);
        shell
    })
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().display().to_string()).collect();
    names.sort();
    names
}

#[test]
fn the_archive_works_wherever_it_is_unpacked() {
    let (machine, _turn) = (Machine::new(), CACHE.lock());
    let downloads = machine.folder("downloads");
    let archive = succeeds(x(repository()).args(["dist", "--out-dir"]).arg(&downloads));
    succeeds(Command::new("tar").args(["-xf", archive.trim_end()]).current_dir(&downloads));
    let [unpacked, _archive] = &names_in(&downloads)[..] else { panic!("it has one folder") };
    let installed = machine.folder("outils à moi");
    fs::rename(downloads.join(unpacked), &installed).unwrap();
    machine.compiles_with(&installed);
}

#[test]
fn a_checkout_installs_itself_and_can_then_go() {
    let (machine, _turn) = (Machine::new(), CACHE.lock());
    let (clone, installed) = (machine.folder("a clone"), machine.folder("my prefix"));
    // A clone compiles `./x` and the backend from nothing.
    let mut checkout = repository();
    if sweeping_all() {
        succeeds(Command::new("git").args(["clone", &machine.origin]).arg(&clone));
        checkout = &clone;
    }
    fs::write(machine.folder("my prefix/bin").join("rustc.txt"), "mine").unwrap();
    let install = || succeeds(x(checkout).args(["install", "--prefix"]).arg(&installed));
    install();
    let left_over = installed.join("lib/passmode/lib/of-an-older-version.so");
    fs::write(&left_over, "").unwrap();
    install();
    assert!(!left_over.exists());
    assert_eq!(names_in(&installed.join("bin")), ["cargo-passmode", "passmode", "rustc.txt"]);
    fs::remove_dir_all(clone).unwrap();
    machine.compiles_with(&installed);
}

#[test]
fn a_foreign_folder_is_not_installed_over() {
    let scratch = tempfile::tempdir().unwrap();
    let own = scratch.path().join("lib/passmode");
    fs::create_dir_all(&own).unwrap();
    fs::write(own.join("notes"), "mine").unwrap();
    let complaint = fails(x(repository()).args(["install", "--prefix"]).arg(scratch.path()));
    assert!(complaint.contains("holds something other than passmode"), "{complaint}");
    assert_eq!(names_in(&own), ["notes"]);
}

#[test]
fn the_version_names_the_base_and_the_series() {
    let read = |name: &str| fs::read_to_string(repository().join("patches").join(name)).unwrap();
    let pin: toml::Table = read("base.toml").parse().unwrap();
    let [version, commit] = ["version", "commit"].map(|key| pin[key].as_str().unwrap());
    let patches = read("series").split_whitespace().count();
    let mut subcommand = Command::new(prefix().join("bin/cargo-passmode"));
    for command in [&mut passmode(), subcommand.arg("passmode")] {
        let text = succeeds(command.arg("--version"));
        assert!(text.contains(&format!("(rustc {version} {commit:.9} with series ")), "{text}");
        assert!(text.ends_with(&format!(" of {patches} patches)\n")), "{text}");
    }
}

#[test]
fn a_missing_or_wrong_linker_for_amdgpu_gets_advice() {
    let folder = tempfile::tempdir().unwrap();
    let mut build = passmode();
    build.arg("build").arg(repository().join("examples/saxpy.rs"));
    build.args(["--target", "amdgcn", "--emit", "module"]).current_dir(&folder);
    let mut chosen = Command::new(build.get_program());
    chosen.args(build.get_args()).current_dir(&folder).env("PASSMODE_LLVM_BIN", folder.path());
    build.env_remove("PASSMODE_LLVM_BIN").env("PATH", folder.path());

    let mut both_say = |cause: &str| {
        for complaint in [fails(&mut build), fails(&mut chosen)] {
            assert!(complaint.contains(cause), "{complaint}");
            assert!(complaint.contains("apt-get install lld-22"), "{complaint}");
        }
    };
    both_say("`ld.lld` is missing");
    let program = folder.path().join("ld.lld");
    fs::write(&program, "#!/bin/sh\necho 'Debian LLD 19.1.22'\n").unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    both_say("is not from LLVM 22");

    fs::remove_file(&program).unwrap();
    symlink(llvm_tool("ld.lld").get_program(), program).unwrap();
    succeeds(&mut chosen);
}

#[test]
fn an_llvm_library_that_cannot_be_loaded_gets_advice() {
    let libraries = succeeds(Command::new("ldd").arg(prefix().join("bin/passmode")));
    let llvm = libraries.split_whitespace().find(|word| word.starts_with("libLLVM")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(llvm), "").unwrap();
    // An installation's `passmode` is this link.
    let command = folder.path().join("passmode");
    symlink(prefix().join("bin/cargo-passmode"), &command).unwrap();
    let mut version = Command::new(command);
    assert!(succeeds(version.arg("--version")).starts_with("passmode "));
    let output = version.env("LD_LIBRARY_PATH", folder.path()).output().unwrap();
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success());
    assert!(
        complaint.contains(llvm) && complaint.contains("apt-get install llvm-22"),
        "{complaint}"
    );
}
