//! NVIDIA's math library, of which a module gets the functions that it declares.

use std::collections::HashSet;

use crate::ir::{Builder, Function, Module, Opcode};
use crate::machine::{Machine, OptLevel, Target};
use crate::{Error, Result, options};

const PREFIX: &str = "__nv_";

/// How floats are compiled, beyond what the module's own instructions say.
#[derive(Clone, Debug, Default)]
pub struct Math {
    /// Whether a subnormal `f32` counts as zero.
    pub flushes_to_zero: bool,
    /// Whether libdevice's own products and sums may fuse, as they do under nvcc.
    pub contracts: bool,
    /// The bitcode, if the module calls any of it.
    pub libdevice: Option<Vec<u8>>,
}

/// A sine and a cosine, which libdevice can also compute with one reduction of their argument.
struct Pair {
    /// LLVM's type.
    ty: &'static str,
    /// Ends the names of all three.
    suffix: &'static str,
}

const PAIRS: [Pair; 4] = [
    Pair { ty: "float", suffix: "f" },
    Pair { ty: "double", suffix: "" },
    Pair { ty: "float", suffix: "pif" },
    Pair { ty: "double", suffix: "pi" },
];

impl Pair {
    fn functions<'m>(&self, module: &'m Module) -> Option<[Function<'m>; 2]> {
        let function = |name| module.function(&format!("{PREFIX}{name}{}", self.suffix));
        Some([function("sin")?, function("cos")?])
    }

    fn joint_name(&self) -> String {
        format!("passmode.sincos{}", self.suffix)
    }

    /// libdevice's function for both, as one that touches no memory, so that LLVM merges its calls.
    fn joint_definition(&self) -> String {
        let (Pair { ty, suffix }, name) = (self, self.joint_name());
        format!(
            "declare void @{PREFIX}sincos{suffix}({ty}, ptr, ptr)
            define [2 x {ty}] @{name}({ty} %x) alwaysinline nounwind willreturn memory(none) {{
                %sin = alloca [2 x {ty}]
                %cos = getelementptr {ty}, ptr %sin, i64 1
                call void @{PREFIX}sincos{suffix}({ty} %x, ptr %sin, ptr %cos)
                %both = load [2 x {ty}], ptr %sin
                ret [2 x {ty}] %both
            }}"
        )
    }

    /// Has each call ask for both, if its function takes the other of the same value.
    fn join(&self, module: &Module) {
        let Some(functions) = self.functions(module) else { return };
        let joint = module.function(&self.joint_name()).expect("it was just defined");
        let calls = functions.map(Function::calls);
        let keys = calls.each_ref().map(|calls| {
            calls.iter().map(|call| (call.function(), call.operand(0))).collect::<Vec<_>>()
        });
        for index in [0, 1] {
            let others: HashSet<_> = keys[1 - index].iter().collect();
            for (call, key) in calls[index].iter().zip(&keys[index]) {
                if others.contains(key) {
                    let builder = Builder::before(*call);
                    let both = builder.call(joint, &[call.operand(0)]);
                    call.replace_with(builder.extract_field(both, index as u32));
                }
            }
        }
    }
}

/// Gives the names of the functions that it has added.
pub fn link(
    module: &mut Module,
    machine: &Machine,
    target: &Target,
    math: &Math,
) -> Result<Vec<String>> {
    let Some(bitcode) = &math.libdevice else { return Ok(Vec::new()) };
    let own: HashSet<_> = defined(module).map(|it| it.name()).collect();
    let pairs: Vec<_> = PAIRS.iter().filter(|pair| pair.functions(module).is_some()).collect();
    if !pairs.is_empty() && target.opt_level != OptLevel::O0 {
        // Only after inlining does it show that two arguments are one value.
        let simplify = "function(sroa<modify-cfg>,early-cse<memssa>,simplifycfg,gvn)";
        machine.run_passes(module, &format!("cgscc(inline,{simplify})"))?;
        for pair in pairs {
            let (layout, definition) = (module.data_layout(), pair.joint_definition());
            module.link(format!("target datalayout = \"{layout}\"\n{definition}"))?;
            pair.join(module);
        }
        machine.run_passes(module, "function(early-cse)")?;
    }

    // LLVM answers 0 for what it is not told, and roots inside libdevice would be approximate:
    // <https://github.com/llvm/llvm-project/issues/131749>.
    options::set(match math.flushes_to_zero {
        true => &["-nvvm-reflect-add=__CUDA_FTZ=1", "-nvvm-reflect-add=__CUDA_PREC_SQRT=0"],
        false => &["-nvvm-reflect-add=__CUDA_FTZ=0", "-nvvm-reflect-add=__CUDA_PREC_SQRT=1"],
    });
    module.link_needed(bitcode).map_err(|error| Error::Libdevice(error.to_string()))?;
    let is_missing = |it: &Function| it.is_declaration() && it.name().starts_with(PREFIX);
    if let Some(function) = module.functions().into_iter().find(is_missing) {
        return Err(Error::Libdevice(format!("it lacks `{}`", function.name())));
    }

    let added: Vec<_> = defined(module).filter(|it| !own.contains(&it.name())).collect();
    for function in &added {
        function.make_internal();
        for instruction in function.instructions() {
            use Opcode::{FAdd, FMul, FSub};
            if math.contracts && matches!(instruction.opcode(), FAdd | FSub | FMul) {
                instruction.allow_contraction();
            }
        }
    }
    Ok(added.into_iter().map(|it| it.name()).collect())
}

fn defined(module: &Module) -> impl Iterator<Item = Function<'_>> {
    module.functions().into_iter().filter(|it| !it.is_declaration())
}
