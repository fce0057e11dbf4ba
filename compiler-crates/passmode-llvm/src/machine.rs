//! LLVM's target machine: its passes and its code generator.

use std::ffi::CStr;
use std::{fmt, ptr};

use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMGetErrorMessage};
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use crate::ffi::{self, Buffer, c_string};
use crate::ir::Module;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    Nvptx,
    Amdgpu,
    Host,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

/// As LLVM's pipelines name it.
impl fmt::Display for OptLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What to compile for.
#[derive(Clone, Debug)]
pub struct Target {
    pub arch: Arch,
    pub triple: String,
    /// Such as `sm_80` or `gfx942`.
    pub cpu: String,
    /// Each with its `+` or `-`. A later one overrides an earlier one.
    pub features: Vec<String>,
    pub opt_level: OptLevel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    Assembly,
    Object,
}

/// LLVM's name for the processor that this runs on.
pub fn host_cpu() -> String {
    // SAFETY: The name is a new string.
    unsafe { ffi::take_message(LLVMGetHostCPUName()) }
}

pub struct Machine(LLVMTargetMachineRef);

impl Machine {
    /// The process must have initialized the target, as rustc does.
    pub fn new(target: &Target) -> Result<Machine> {
        #[cfg(test)]
        initialize_gpu_targets();
        let [triple, cpu, features] =
            [&target.triple, &target.cpu, &target.features.join(",")].map(|it| c_string(it));
        let level = match target.opt_level {
            OptLevel::O0 => LLVMCodeGenOptLevel::LLVMCodeGenLevelNone,
            OptLevel::O1 => LLVMCodeGenOptLevel::LLVMCodeGenLevelLess,
            OptLevel::O2 | OptLevel::Os | OptLevel::Oz => {
                LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault
            }
            OptLevel::O3 => LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
        };
        let relocations = match target.arch {
            Arch::Nvptx => LLVMRelocMode::LLVMRelocDefault,
            Arch::Amdgpu | Arch::Host => LLVMRelocMode::LLVMRelocPIC,
        };
        let (mut backend, mut message) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: The strings outlive the calls, the message is a new string, and a machine is
        // made only of a backend that was found.
        unsafe {
            if LLVMGetTargetFromTriple(triple.as_ptr(), &mut backend, &mut message) != 0 {
                return Err(Error::Target(ffi::take_message(message)));
            }
            let (cpu, features) = (cpu.as_ptr(), features.as_ptr());
            let model = LLVMCodeModel::LLVMCodeModelDefault;
            let raw = LLVMCreateTargetMachine(
                backend,
                triple.as_ptr(),
                cpu,
                features,
                level,
                relocations,
                model,
            );
            if raw.is_null() {
                return Err(Error::Target(target.triple.clone()));
            }
            LLVMSetTargetMachineAsmVerbosity(raw, 1);
            Ok(Machine(raw))
        }
    }

    /// Runs a pipeline of LLVM's passes, written as for `opt -passes=`, on a valid module.
    pub fn run_passes(&self, module: &mut Module, pipeline: &str) -> Result<()> {
        Machine::run_passes_on(self.0, module, pipeline)
    }

    /// The same for passes that would do nothing if they knew the target.
    pub fn run_generic_passes(module: &mut Module, pipeline: &str) -> Result<()> {
        Machine::run_passes_on(ptr::null_mut(), module, pipeline)
    }

    fn run_passes_on(
        machine: LLVMTargetMachineRef,
        module: &mut Module,
        pipeline: &str,
    ) -> Result<()> {
        let pipeline = c_string(pipeline);
        // SAFETY: The module is live, as is the machine if there is one, and no handle exists. The options, the
        // error and its message are each freed once, after their last use.
        unsafe {
            let options = LLVMCreatePassBuilderOptions();
            let error = LLVMRunPasses(module.raw, pipeline.as_ptr(), machine, options);
            LLVMDisposePassBuilderOptions(options);
            if !error.is_null() {
                let message = LLVMGetErrorMessage(error);
                let text = CStr::from_ptr(message).to_string_lossy().into_owned();
                LLVMDisposeErrorMessage(message);
                return Err(Error::Passes(text));
            }
        }
        module.take_errors()
    }

    /// Generates code for a valid module, which is of no further use afterwards.
    pub fn emit(&self, module: &mut Module, file_type: FileType) -> Result<Vec<u8>> {
        let file_type = match file_type {
            FileType::Assembly => LLVMCodeGenFileType::LLVMAssemblyFile,
            FileType::Object => LLVMCodeGenFileType::LLVMObjectFile,
        };
        let (mut message, mut buffer) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: The module and the machine are live, and no handle exists. The buffer and the
        // message are new.
        let (failed, buffer, message) = unsafe {
            let (machine, module) = (self.0, module.raw);
            let failed = LLVMTargetMachineEmitToMemoryBuffer(
                machine,
                module,
                file_type,
                &mut message,
                &mut buffer,
            );
            (failed != 0, Buffer::own(buffer), ffi::take_message(message))
        };
        if failed {
            return Err(Error::Target(message));
        }
        module.take_errors()?;
        Ok(buffer.bytes().to_vec())
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        // SAFETY: `self` is the only owner.
        unsafe { LLVMDisposeTargetMachine(self.0) }
    }
}

#[cfg(test)]
fn initialize_gpu_targets() {
    use llvm_sys::target::*;
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: These take no argument, and every test waits here until they have run.
    ONCE.call_once(|| unsafe {
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTarget();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUAsmPrinter();
        LLVMInitializeAMDGPUAsmParser();
    });
}
