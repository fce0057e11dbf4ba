//! From rustc's session to what LLVM compiles for.

use anyhow::{Result, ensure};
use passmode_abi::kernel::Device;
use passmode_llvm::{Arch, Target};
use rustc_public::target::{OptLevel, SessionInfo};

use crate::rustc::known_processors;

pub fn target(session: &SessionInfo, device: Device) -> Result<Target> {
    let SessionInfo { llvm_triple, cpu, backend_features, opt_level, .. } = session;
    let known = known_processors();
    ensure!(
        known.contains(cpu),
        "the target has no processor named '{cpu}'\nhelp: it has {}",
        known.join(", ")
    );
    let mut features = backend_features.clone();
    if defaults_to_ptx_before_81(cpu) {
        features.push("+ptx81".into());
    }
    let arch = match device {
        Device::Nvptx => Arch::Nvptx,
        Device::Amdgpu => Arch::Amdgpu,
        Device::Host => Arch::Host,
    };
    let opt_level = match opt_level {
        OptLevel::No => passmode_llvm::OptLevel::O0,
        OptLevel::Less => passmode_llvm::OptLevel::O1,
        OptLevel::More => passmode_llvm::OptLevel::O2,
        OptLevel::Aggressive => passmode_llvm::OptLevel::O3,
        OptLevel::Size => passmode_llvm::OptLevel::Os,
        OptLevel::SizeMin => passmode_llvm::OptLevel::Oz,
    };
    Ok(Target { arch, triple: llvm_triple.clone(), cpu: cpu.clone(), features, opt_level })
}

/// LLVM writes the oldest PTX that has the processor, and refuses to write an older one. Before
/// 8.1, PTX allows only 4 KB of parameters.
fn defaults_to_ptx_before_81(cpu: &str) -> bool {
    let sm = cpu.strip_prefix("sm_").and_then(|it| it.trim_end_matches('a').parse::<u32>().ok());
    // sm_88 came late, with PTX 9.0.
    sm.is_some_and(|sm| sm <= 90 && sm != 88)
}
