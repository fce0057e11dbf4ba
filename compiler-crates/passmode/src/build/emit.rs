//! The kinds of output, and where each goes.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::output;
use crate::rustc::{Invocation, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// LLVM IR, before it is optimized
    LlvmIr,
    /// LLVM IR, as the code generator gets it
    OptimizedLlvmIr,
    /// PTX, or the target's assembly
    Asm,
    /// A cubin (this needs ptxas), an AMDGPU code object, or an object for `cc`
    Obj,
    /// What a launcher loads: PTX, an AMDGPU code object, or a shared library
    Module,
    /// The kernels' arguments as JSON, for a launcher
    Manifest,
}

impl Emit {
    pub fn extension(self, target: &Target) -> &'static str {
        match (self, target) {
            (Emit::LlvmIr, _) => "ll",
            (Emit::OptimizedLlvmIr, _) => "opt.ll",
            (Emit::Asm | Emit::Module, Target::Nvptx64) => "ptx",
            (Emit::Asm, _) => "s",
            (Emit::Obj, Target::Nvptx64) => "cubin",
            (Emit::Obj | Emit::Module, Target::Amdgcn) => "hsaco",
            (Emit::Obj, _) => "o",
            (Emit::Module, _) => "so",
            (Emit::Manifest, _) => "json",
        }
    }
}

/// For each kind in turn, its file, or none for standard output.
pub struct Files(Vec<Option<PathBuf>>);

impl Files {
    pub fn new(invocation: &Invocation, kinds: &[Emit], output: Option<PathBuf>) -> Result<Files> {
        let Invocation { file: input, target, .. } = invocation;
        let paths = match (kinds, output) {
            (_, Some(output)) if output == Path::new("-") => {
                ensure!(kinds.len() == 1, "standard output can take only one kind of output");
                vec![None]
            }
            ([_], Some(output)) => vec![Some(output)],
            ([kind], None) if !matches!(kind, Emit::Obj | Emit::Module) => vec![None],
            (_, output) => {
                let base = output.unwrap_or_else(|| input.file_name().unwrap_or_default().into());
                kinds.iter().map(|kind| Some(base.with_extension(kind.extension(target)))).collect()
            }
        };
        let identity = |path: &Path| fs::metadata(path).ok().map(|it| (it.dev(), it.ino()));
        for path in paths.iter().flatten() {
            let is_input = identity(path).is_some_and(|it| identity(input) == Some(it));
            ensure!(!is_input, "the output would overwrite the source, {}", input.display());
        }
        Ok(Files(paths))
    }

    pub fn write(self, outputs: Vec<(Emit, Vec<u8>)>) -> Result<()> {
        self.0.into_iter().zip(outputs).try_for_each(|(path, (_, bytes))| match path {
            Some(path) => {
                fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
            }
            None => output::print(&bytes),
        })
    }
}
