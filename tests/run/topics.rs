//! Each file of `programs` is a crate, and each of its public functions is a test.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libtest_mimic::Trial;
use passmode_tests::{first_seed, succeeds};

use crate::compilers::{CPUS, Profile, Shared, Source, assemble, link, scratch, suite_folder};
use crate::runner::{SIGABRT, run};
use crate::{generator, simulated, test, test_with_ptxas};

const PROFILES: [Profile; 3] = [Profile::Unoptimized, Profile::Optimized, Profile::Checked];
/// How many programs are generated, from one seed each.
const GENERATED: u64 = 6;
/// LLVM takes long to optimize these for AMDGPU, so they test the unoptimized way there.
const LARGE: [&str; 3] = ["generated", "library", "text"];
const FEATURES: &str = "abi_gpu_kernel, c_variadic, coerce_unsized, core_intrinsics, \
    coroutine_trait, coroutines, f16, f128, float_minimum_maximum, funnel_shifts, portable_simd, \
    ptr_mask, ptr_metadata, stmt_expr_attributes, uint_carryless_mul, unsize, variant_count";

struct Topic {
    name: String,
    programs: Vec<String>,
    source: Source,
    builds: [Builds; PROFILES.len()],
}

/// What is made of a topic with one profile.
#[derive(Default)]
struct Builds {
    oracle: Shared<PathBuf>,
    host: Shared<PathBuf>,
    ptx: [Shared<PathBuf>; CPUS.len()],
}

/// The public functions of a file of programs.
pub fn programs_in(text: &str) -> Vec<String> {
    let heads = text.lines().filter_map(|line| line.strip_prefix("pub fn ")?.split_once('('));
    heads.map(|(name, _)| name.into()).collect()
}

impl Topic {
    fn new(file: &Path) -> Topic {
        let name = file.file_stem().unwrap().to_str().unwrap().to_string();
        let programs = programs_in(&fs::read_to_string(file).unwrap());
        let root = format!(
            "#![cfg_attr(passmode, no_std)] #![feature({FEATURES})] #![deny(warnings)]
             #![allow(internal_features, unused_features)]
             #[allow(dead_code)] #[path = {report:?}] mod report;
             #[path = {file:?}] mod programs;
             export!({list});",
            report = suite_folder().join("report.rs"),
            list = programs.join(" "),
        );
        Topic { source: Source::new(&name, &root), name, programs, builds: Default::default() }
    }

    fn oracle(&self, profile: Profile) -> &Path {
        let build = || self.source.oracle(profile, &["--crate-type=cdylib"], "so");
        self.builds[profile as usize].oracle.get(build)
    }

    fn host(&self, profile: Profile) -> &Path {
        let build = || link(&[self.source.compile("host", "obj", profile).with_extension("o")]);
        self.builds[profile as usize].host.get(build)
    }

    /// `cpu` is an index into [`CPUS`].
    fn ptx(&self, cpu: usize, profile: Profile) -> &Path {
        self.builds[profile as usize].ptx[cpu].get(|| self.source.ptx(CPUS[cpu], profile))
    }

    fn build_for_the_host(&self) {
        for profile in PROFILES {
            assert!(self.oracle(profile).exists() && self.host(profile).exists());
        }
    }

    fn build_ptx(&self) {
        for profile in PROFILES {
            assert!((0..CPUS.len()).all(|cpu| self.ptx(cpu, profile).exists()));
        }
    }

    fn compare_on_the_host(&self, program: &str) {
        for profile in PROFILES {
            let (expected, found) =
                (run(self.oracle(profile), program), run(self.host(profile), program));
            let panics = program.ends_with("_panics")
                || (program.ends_with("_overflows") && profile == Profile::Checked);
            let signal = panics.then_some(SIGABRT);
            assert_eq!(expected.signal, signal, "rustc, {profile:?}: {}", expected.stderr);
            found.assert_reports(&expected.records, &format!("{profile:?}"));
            assert_eq!(found.signal, signal, "{profile:?}: {}", found.stderr);
            assert_eq!(found.panic_site().is_some(), panics, "{profile:?}: {}", found.stderr);
            // Within `core`, we stop at an earlier call than the one that rustc's code names.
            if expected.panic_site().is_some_and(|site| site.contains("/programs/")) {
                assert_eq!(found.panic_site(), expected.panic_site(), "{profile:?}");
            }
        }
    }

    fn compare_as_ptx(&self, program: &str) {
        for profile in PROFILES {
            let expected = run(self.oracle(profile), program);
            for cpu in 0..CPUS.len() {
                simulated::compare(self.ptx(cpu, profile), program, &expected);
            }
        }
    }

    /// The linker that makes a code object refuses undefined symbols.
    fn compile_for_amdgcn(&self) {
        let is_large = LARGE.contains(&self.name.as_str());
        let profile = if is_large { Profile::Unoptimized } else { Profile::Optimized };
        let ir = self.source.compile("amdgcn", "obj", profile);
        assert!(fs::read(ir.with_extension("hsaco")).unwrap().starts_with(b"\x7fELF"));
    }

    fn compile_again(&self) {
        let first = self.ptx(0, Profile::Optimized).with_extension("ll");
        let second = first.with_file_name("again.ll");
        succeeds(&mut self.source.build("nvptx64", "llvm-ir", &second, Profile::Optimized));
        assert!(fs::read(first).unwrap() == fs::read(second).unwrap());
    }
}

static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(|| {
    let first = first_seed();
    let generated = scratch().join("generated.rs");
    fs::write(&generated, generator::programs(first..first + GENERATED)).unwrap();
    let written = fs::read_dir(suite_folder().join("programs")).unwrap();
    let mut files: Vec<_> = written.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().chain([&generated]).map(|file| Topic::new(file)).collect()
});

/// The tests that compile come first, so that they do it side by side.
pub fn tests() -> Vec<Trial> {
    let (mut compiling, mut running) = (Vec::new(), Vec::new());
    for topic in &*TOPICS {
        let name = |test: &str| format!("{}::{test}", topic.name);
        compiling.extend([
            test(name("links_on_the_host"), || topic.build_for_the_host()),
            test(name("becomes_ptx"), || topic.build_ptx()),
            test_with_ptxas(name("ptxas_accepts_it"), || {
                assemble(topic.ptx(0, Profile::Optimized))
            }),
            test(name("becomes_a_code_object"), || topic.compile_for_amdgcn()),
            test(name("compiles_to_the_same_ir_again"), || topic.compile_again()),
        ]);
        for program in &topic.programs {
            running.extend([
                test(name(&format!("{program}::host")), || topic.compare_on_the_host(program)),
                test(name(&format!("{program}::ptx")), || topic.compare_as_ptx(program)),
            ]);
        }
    }
    assert!(running.len() >= 200, "only {} tests of programs were found", running.len());
    compiling.into_iter().chain(running).collect()
}
