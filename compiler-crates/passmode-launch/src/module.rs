use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use passmode_manifest::{KernelBounds, LaunchBounds, Manifest, Target};

use crate::backend::Image;
use crate::{Device, Error, Kernel, Result};

/// Compiled kernels that are loaded on a device.
pub struct Module {
    device: Device,
    manifest: Manifest,
    bounds: KernelBounds,
    image: Box<dyn Image>,
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| Error::Read { path: path.into(), cause })
}

impl Device {
    /// Loads the kernels of the crate `name` that `cargo passmode run` has built. It names their
    /// folder in the environment variable `PASSMODE_MODULES`.
    ///
    /// # Safety
    ///
    /// As for [`Device::load_files`].
    pub unsafe fn load(&self, name: &str) -> Result<Module> {
        let folder = PathBuf::from(env::var_os("PASSMODE_MODULES").ok_or(Error::NoModules)?);
        // SAFETY: the caller's.
        unsafe { self.load_from(folder, name) }
    }

    /// Loads `TARGET/NAME.json` and the module beside it from a folder like `target/passmode`.
    ///
    /// # Safety
    ///
    /// As for [`Device::load_files`].
    pub unsafe fn load_from(&self, folder: impl AsRef<Path>, name: &str) -> Result<Module> {
        let folder = folder.as_ref().join(self.target().to_string());
        let file = |extension| folder.join(format!("{}.{extension}", name.replace('-', "_")));
        let module = file(if self.target() == Target::Host { "so" } else { "ptx" });
        // SAFETY: the caller's.
        unsafe { self.load_files(module, file("json")) }
    }

    /// Loads a module with its manifest: PTX or a cubin on a GPU, PTX on the simulator, a shared
    /// library on the CPU.
    ///
    /// # Safety
    ///
    /// The module is code that may run in this process, and the manifest describes its kernels.
    pub unsafe fn load_files(
        &self,
        module: impl AsRef<Path>,
        manifest: impl AsRef<Path>,
    ) -> Result<Module> {
        let path = manifest.as_ref();
        let (json, invalid) = (read(path)?, |cause| Error::Manifest { path: path.into(), cause });
        let manifest = Manifest::from_json(&json).map_err(invalid)?;
        let bounds = LaunchBounds::from_json(&json).map_err(invalid)?;
        let (built, needed) = (manifest.target, self.target());
        if built != needed {
            return Err(Error::WrongTarget { path: path.into(), built, needed });
        }
        // SAFETY: the caller's.
        let image = unsafe { self.0.clone().load(module.as_ref(), &manifest) }?;
        Ok(Module { device: self.clone(), manifest, bounds, image })
    }
}

impl Module {
    /// What it holds.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel<'_>> {
        let known = || self.manifest.kernels.iter().map(|kernel| kernel.name.clone()).collect();
        let unknown = || Error::UnknownKernel { name: name.into(), known: known() };
        let description = self.manifest.kernel(name).ok_or_else(unknown)?;
        let entry = self.image.entry(description)?.into();
        let bounds = self.bounds.get(name).copied();
        Ok(Kernel { device: &self.device, description, bounds, entry })
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({} kernels on {:?})", self.manifest.kernels.len(), self.device)
    }
}
