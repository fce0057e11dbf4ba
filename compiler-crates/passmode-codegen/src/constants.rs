//! The bytes of constants.

use std::collections::HashMap;
use std::rc::Rc;

use rustc_public::mir::mono::Instance;
use rustc_public::ty::{
    Allocation, ConstantKind, FnDef, MirConst, MirConstId, TyConstKind, UnevaluatedConst,
};

use crate::error::{Failure, Result};

/// The value of a constant that is kept in memory.
pub struct Constant {
    pub id: MirConstId,
    pub memory: Rc<Allocation>,
    /// Whether none of its bytes is initialized.
    pub is_undefined: bool,
}

/// A table can be large and have many uses, so each is evaluated and copied once.
#[derive(Default)]
pub struct Constants(HashMap<MirConstId, Rc<Constant>>);

impl Constants {
    pub fn of(&mut self, constant: &MirConst) -> Result<Rc<Constant>> {
        if let Some(known) = self.0.get(&constant.id) {
            return Ok(known.clone());
        }
        let memory = match constant.kind() {
            ConstantKind::Unevaluated(UnevaluatedConst { def, args, promoted: None }) => {
                let value = Instance::resolve(FnDef(def.0), args)?.try_const_eval(constant.ty());
                value.map_err(|_| Failure::Reported)?
            }
            _ => evaluated(constant)?.clone(),
        };
        let is_undefined = memory.bytes.iter().all(Option::is_none);
        let known = Rc::new(Constant { id: constant.id, memory: Rc::new(memory), is_undefined });
        self.0.insert(constant.id, known.clone());
        Ok(known)
    }
}

/// The bytes of a constant that its body holds. It lacks them only after an error.
pub fn evaluated(constant: &MirConst) -> Result<&Allocation> {
    match constant.kind() {
        ConstantKind::Allocated(memory) => Ok(memory),
        ConstantKind::Ty(value) if let TyConstKind::Value(_, memory) = value.kind() => Ok(memory),
        _ => Err(Failure::Reported),
    }
}

/// The number that these bytes hold, if those that are not initialized are zero.
pub fn integer(bytes: &[Option<u8>]) -> u128 {
    bytes.iter().rev().fold(0, |value, byte| value << 8 | u128::from(byte.unwrap_or(0)))
}
