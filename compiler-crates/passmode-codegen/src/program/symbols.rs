//! The names that are visible outside the module.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use passmode_abi::Signature;

use super::kernel::MARK;
use crate::error::{Failure, Result};
use crate::ir::Value;
use crate::target::{KernelEntry, Target};

/// Begins the names that we make up, and those of exported items that we keep to ourselves, so
/// that LLVM does not take a `sinf` or a `memcmp` of ours for the C library's.
pub const PRIVATE_PREFIX: &str = "__passmode_";

pub struct Symbols {
    target: &'static Target,
    exported: HashSet<String>,
    imported_functions: BTreeMap<String, Rc<Signature>>,
}

impl Symbols {
    pub fn new(target: &'static Target) -> Symbols {
        Symbols { target, exported: HashSet::new(), imported_functions: BTreeMap::new() }
    }

    /// Claims a name.
    pub fn export(&mut self, symbol: String) -> Result<String> {
        (self.target.check_symbol)(&symbol)?;
        if self.exported.insert(symbol.clone()) {
            Ok(symbol)
        } else {
            Err(Failure::Duplicate(symbol))
        }
    }

    /// A C function keeps the mark, so that a kernel called `exp` does not displace the C library's.
    pub fn export_kernel(&mut self, symbol: String) -> Result<String> {
        match (self.target.kernel_entry, symbol.strip_prefix(MARK)) {
            (KernelEntry::Native, Some(name)) => self.export(name.into()),
            _ => self.export(symbol),
        }
    }

    pub fn exports_nothing(&self) -> bool {
        self.exported.is_empty()
    }

    /// Fails unless something outside the module can define `symbol`.
    pub fn check_import(&self, symbol: &str) -> Result {
        if self.target.can_import(symbol) { Ok(()) } else { Err(Failure::Undefined(symbol.into())) }
    }

    /// Declares a function that another module defines.
    pub fn import_function(&mut self, symbol: &str, signature: Rc<Signature>) -> Value {
        self.imported_functions.entry(symbol.into()).or_insert(signature);
        Value::global(symbol, 0)
    }

    /// The imported functions that the module has not defined after all.
    pub fn undefined_functions(&self) -> impl Iterator<Item = (&String, &Rc<Signature>)> {
        self.imported_functions.iter().filter(|(symbol, _)| !self.exported.contains(*symbol))
    }
}
