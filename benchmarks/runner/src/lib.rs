//! Runs the bundle that `./x bench kernels` writes: results first, then times.

mod case;
mod kernels;
pub mod real;
mod rounds;
mod times;
mod variant;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use passmode_launch::sim::Counters;
use passmode_launch::{Device, Module, Prepared};

use crate::case::{Case, Setup};
use crate::kernels::{KERNELS, Recipe};
pub use crate::rounds::Rounds;
pub use crate::times::{Row, Size, Spread, Table, Times, geometric_mean};
pub use crate::variant::Variant;

/// Small enough to check every result on the CPU, and no multiple of any block's size.
const CHECKED_BYTES: usize = 100_003;
/// How many words of the output are checked at the sizes that are timed.
const SAMPLED_WORDS: usize = 1024;

/// The variants of the suite, loaded on one device.
pub struct Bundle {
    device: Device,
    modules: BTreeMap<Variant, Module>,
}

impl Bundle {
    /// # Safety
    ///
    /// The folder holds a bundle that `./x bench kernels` has written.
    pub unsafe fn load(device: &Device, folder: &Path) -> Result<Bundle> {
        // SAFETY: the caller's.
        unsafe { Bundle::load_only(device, folder, Variant::built_for(device.target())) }
    }

    /// # Safety
    ///
    /// As for [`Bundle::load`], but the folder may lack the other variants.
    pub unsafe fn load_only(
        device: &Device,
        folder: &Path,
        variants: impl IntoIterator<Item = Variant>,
    ) -> Result<Bundle> {
        let (target, mut modules) = (device.target(), BTreeMap::new());
        for variant in variants {
            let code = match device.is_simulator() {
                true => variant.ptx(folder),
                false => variant.module(folder, target),
            };
            // SAFETY: the caller's.
            let module = unsafe { device.load_files(code, variant.manifest(folder, target)) }?;
            for kernel in &module.manifest().kernels {
                let known = KERNELS.iter().any(|(name, _)| *name == kernel.name);
                ensure!(known, "the runner has no inputs for the kernel `{}`", kernel.name);
            }
            modules.insert(variant, module);
        }
        Ok(Bundle { device: device.clone(), modules })
    }

    /// Compares the whole output of every variant of every kernel with the right one, bit for
    /// bit, and tells how many outputs those were.
    pub fn check(&self) -> Result<usize> {
        let check = |&(name, recipe)| {
            let case = self.case(recipe, CHECKED_BYTES)?;
            Ok(self.verified(name, &case, usize::MAX)?.len())
        };
        KERNELS.iter().map(check).sum()
    }

    /// What the simulator counts for every variant of every kernel, in a run that it
    /// [checks](Bundle::check).
    pub fn count(&self) -> Result<Vec<(&'static str, BTreeMap<Variant, Counters>)>> {
        let mut rows = Vec::new();
        for (name, recipe) in KERNELS {
            let case = self.case(recipe, CHECKED_BYTES)?;
            let (expected, mut row) = (case.expected(usize::MAX), BTreeMap::new());
            for &variant in self.modules.keys() {
                self.verify(variant, name, &case, &expected)?;
                row.insert(variant, self.device.counters().context("only the simulator counts")?);
            }
            rows.push((name, row));
        }
        Ok(rows)
    }

    /// The names of the kernels.
    pub fn kernels() -> impl Iterator<Item = &'static str> {
        KERNELS.into_iter().map(|(name, _)| name)
    }

    /// One kernel's launch on a problem of about so many bytes.
    pub fn prepare(&self, variant: Variant, kernel: &str, bytes: usize) -> Result<Prepared<'_>> {
        let module = self.modules.get(&variant).context("that variant is not loaded")?;
        let (_, recipe) = KERNELS.iter().find(|it| it.0 == kernel).context("no such kernel")?;
        let case = self.case(*recipe, bytes)?;
        Ok(module.kernel(kernel)?.prepare(case.grid, case.args())?)
    }

    /// Times every variant of every kernel, at both sizes for a cache of `cache_bytes`.
    pub fn time(&self, cache_bytes: usize, rounds: Rounds) -> Result<Times> {
        let table = |size: Size| {
            let bytes = size.bytes(cache_bytes);
            let rows = KERNELS.iter().map(|&(name, recipe)| self.row(name, recipe, bytes, rounds));
            let rows = rows.collect::<Result<_>>()?;
            let copy_bytes_per_second = self.copy_bandwidth(bytes, rounds)?;
            Ok(Table { size, bytes, copy_bytes_per_second, rows })
        };
        let tables = Size::BOTH.into_iter().map(table).collect::<Result<_>>()?;
        Ok(Times { device: self.device.name().into(), tables })
    }

    fn case(&self, recipe: Recipe, bytes: usize) -> Result<Case> {
        recipe(Setup::new(&self.device), bytes)
    }

    /// Each variant's launch, after a run that got up to `words` evenly spread words right.
    fn verified(&self, name: &str, case: &Case, words: usize) -> Result<Vec<Prepared<'_>>> {
        let expected = case.expected(words);
        self.modules.keys().map(|&variant| self.verify(variant, name, case, &expected)).collect()
    }

    fn verify(
        &self,
        variant: Variant,
        name: &str,
        case: &Case,
        expected: &[(usize, u32)],
    ) -> Result<Prepared<'_>> {
        let run = || {
            let launch = self.modules[&variant].kernel(name)?.prepare(case.grid, case.args())?;
            case.reset()?;
            // SAFETY: the suite's kernels have no races, and any bits are valid in their types.
            unsafe { launch.run() }?;
            case.compare(expected).map(|()| launch)
        };
        run().with_context(|| format!("the {variant} variant of `{name}` failed"))
    }

    fn row(
        &self,
        kernel: &'static str,
        recipe: Recipe,
        bytes: usize,
        rounds: Rounds,
    ) -> Result<Row> {
        let case = self.case(recipe, bytes)?;
        let launches = self.verified(kernel, &case, SAMPLED_WORDS)?;
        // SAFETY: as in `verify`.
        let spreads = rounds.time(&launches, |launch, repeats| unsafe { launch.time(repeats) })?;
        let seconds = self.modules.keys().copied().zip(spreads).collect();
        Ok(Row { kernel, bytes_moved: case.bytes_moved, seconds })
    }

    /// Counting the bytes read and the bytes written, `bytes` in all.
    fn copy_bandwidth(&self, bytes: usize, rounds: Rounds) -> Result<f64> {
        let mut setup = Setup::new(&self.device);
        let (from, to) = (setup.noise(bytes / 8, 0)?, setup.noise(bytes / 8, 1)?);
        let spreads = rounds.time(&[to], |to, repeats| to.time_copy_from(&from, repeats))?;
        Ok(bytes as f64 / spreads[0].median)
    }
}
