//! What holds for the whole compilation: the target, the options, and rustc's answers.

use passmode_abi::kernel::Planner;
use rustc_public::target::{OptLevel, SessionInfo};

use crate::Options;
use crate::callee::Callees;
use crate::constants::Constants;
use crate::definitions::Definitions;
use crate::layout::Layouts;
use crate::target::Target;

/// It changes only by remembering answers, so nothing in it tells what has been translated.
pub struct Session {
    pub target: &'static Target,
    pub planner: Planner,
    pub info: SessionInfo,
    pub options: Options,
    pub layouts: Layouts,
    pub callees: Callees,
    pub constants: Constants,
    pub definitions: Definitions,
}

impl Session {
    pub fn new(planner: Planner, mut options: Options) -> Session {
        let target = Target::of(planner.device);
        Session {
            target,
            info: SessionInfo::current(),
            layouts: Layouts::default(),
            callees: Callees::new(target, planner.lowering.clone(), options.check_intrinsic.take()),
            constants: Constants::default(),
            definitions: Definitions::new(target, &options),
            planner,
            options,
        }
    }

    pub fn optimizes(&self) -> bool {
        self.info.opt_level != OptLevel::No
    }
}
