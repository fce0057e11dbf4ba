//! The float mode, and finding NVIDIA's math library.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use passmode_abi::kernel::Device;
use passmode_manifest::{FloatMode, MathLibrary};
use sha2::{Digest, Sha256};

use super::{diagnostics, tools};

pub const TOOLKIT_VARIABLES: [&str; 4] =
    ["PASSMODE_CUDA", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"];
const USUAL_TOOLKITS: [&str; 3] = ["/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"];
const IN_TOOLKIT: &str = "nvvm/libdevice/libdevice.10.bc";

/// None has a default here, so that a package's own setting can apply.
#[derive(clap::Args, Clone)]
pub struct MathOptions {
    /// What may be done to operations on floats [default: strict]
    #[arg(long, value_name = "MODE", value_enum)]
    float: Option<FloatName>,
    /// Whether to use NVIDIA's math library on nvptx64 [default: auto]
    #[arg(long, value_name = "WHEN", value_enum)]
    libdevice: Option<Policy>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FloatName {
    /// Rust's rules: each operation rounds by itself
    Strict,
    /// A product and a sum may round once, as with nvcc's defaults
    Contract,
    /// As nvcc's --use_fast_math
    Fast,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Policy {
    /// If it is found
    Auto,
    /// Fail if the module would use it and it is not found
    Require,
    /// Never
    Forbid,
}

pub fn find_libdevice() -> Option<PathBuf> {
    let named = TOOLKIT_VARIABLES.iter().filter_map(env::var_os).filter(|it| !it.is_empty());
    let of_nvcc = tools::on_path("nvcc").and_then(|it| it.canonicalize().ok());
    let of_nvcc = of_nvcc.as_deref().and_then(Path::parent).and_then(Path::parent);
    let others = of_nvcc.into_iter().chain(USUAL_TOOLKITS.map(Path::new)).map(PathBuf::from);
    named.map(PathBuf::from).chain(others).map(|it| it.join(IN_TOOLKIT)).find(|it| it.is_file())
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The math of one build.
pub struct Math {
    mode: FloatMode,
    policy: Policy,
    /// Set once the translation has met a function that libdevice has.
    search: Rc<OnceCell<Option<PathBuf>>>,
}

impl Math {
    pub fn new(options: &MathOptions) -> Math {
        let mode = match options.float {
            None | Some(FloatName::Strict) => FloatMode::Strict,
            Some(FloatName::Contract) => FloatMode::Contract,
            Some(FloatName::Fast) => FloatMode::Fast,
        };
        Math { mode, policy: options.libdevice.unwrap_or(Policy::Auto), search: Rc::default() }
    }

    pub fn configure(&self, translation: &mut passmode_codegen::Options) {
        translation.float = self.mode;
        if self.policy != Policy::Forbid {
            let search = self.search.clone();
            translation.has_libdevice =
                Box::new(move || search.get_or_init(find_libdevice).is_some());
        }
    }

    /// After the translation: what LLVM needs for it.
    pub fn for_llvm(&self, device: Device) -> Result<passmode_llvm::Math> {
        Ok(passmode_llvm::Math {
            flushes_to_zero: self.mode == FloatMode::Fast && device != Device::Host,
            contracts: self.mode != FloatMode::Strict,
            libdevice: self.read_libdevice()?,
        })
    }

    fn read_libdevice(&self) -> Result<Option<Vec<u8>>> {
        let Some(found) = self.search.get() else { return Ok(None) };
        let Some(path) = found else {
            let help = format!(
                "help: install a CUDA toolkit or the Python package `nvidia-nvvm`, and set \
                 PASSMODE_CUDA to the folder that has {IN_TOOLKIT}"
            );
            ensure!(
                self.policy != Policy::Require,
                "NVIDIA's libdevice is required, and was not found\n{help}"
            );
            diagnostics::note(format!(
                "NVIDIA's libdevice was not found; with it, functions such as `sin` and `exp` take \
                 several times fewer instructions\n{help}; or pass `--libdevice forbid`"
            ));
            return Ok(None);
        };
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(bytes.starts_with(b"BC\xc0\xde"), "{} is not LLVM bitcode", path.display());
        Ok(Some(bytes))
    }

    pub fn record(&self, device: Device, llvm: &passmode_llvm::Math) -> passmode_manifest::Math {
        let library = match (&llvm.libdevice, device) {
            (Some(bytes), _) => MathLibrary::Libdevice { sha256: sha256(bytes) },
            (None, Device::Host) => MathLibrary::System,
            (None, _) => MathLibrary::CompilerBuiltins,
        };
        passmode_manifest::Math::new(self.mode, library)
    }
}
