//! From a function's parameters to its locals.

use passmode_abi::kernel::{KernelPlan, Passing};
use passmode_abi::{ReturnForm, Source};
use rustc_public::mir::{Local, RETURN_LOCAL};

use super::Translator;
use super::local::Storage;
use super::memory::{Operand, Origin, Place};
use crate::error::{Failure, Result};
use crate::ir::{Access, Flag, Type, Value};

impl Translator<'_> {
    pub(super) fn enter_function(&mut self) -> Result {
        if self.signature.ret.form == ReturnForm::Indirect {
            let layout = self.local_layout(RETURN_LOCAL)?;
            let slot = Place::new(Value::parameter(Type::PTR, 0), layout, Origin::Stack);
            self.locals[RETURN_LOCAL] = Some(Storage::Memory(slot, None));
        }
        let mut sources = (0..).map(Source::Argument);
        let mut next = || sources.next().expect("the range has no end");
        let count = self.body.arg_locals().len();
        for local in 1..=count {
            let layout = self.local_layout(local)?;
            if self.body.spread_arg() == Some(local) {
                let mut fields = Vec::new();
                for ty in layout.field_types()? {
                    let layout = self.layout(ty)?;
                    let (field, _) = self.received(next(), &layout);
                    fields.push(self.load(field));
                }
                let tuple = self.record(&layout, None, &fields, None)?;
                self.initialize(local, tuple)?;
            } else if self.signature.variadic_after.is_some() && local == count {
                let list = self.temporary(layout);
                self.ir.intrinsic("va_start", Flag::None, Type::Void, &[&list.pointer]);
                self.initialize(local, Operand::Memory(list))?;
            } else {
                match self.received(next(), &layout) {
                    (Operand::Memory(place), true) => self.adopt(local, place),
                    (value, _) => self.initialize(local, value)?,
                }
            }
        }
        if self.instance.requires_caller_location() {
            let ty = self.instance.fn_abi()?.args.last().expect("the location comes last").ty;
            let layout = self.layout(ty)?;
            self.inherited_location = Some(self.received(next(), &layout).0);
        }
        Ok(())
    }

    pub(super) fn enter_kernel(&mut self, plan: &KernelPlan) -> Result {
        if self.instance.requires_caller_location() {
            return Err(Failure::KernelTracksCaller);
        }
        for (index, argument) in plan.arguments.iter().enumerate() {
            let (local, source) = (index + 1, Source::Argument(index));
            let layout = self.local_layout(local)?;
            if argument.passing == Passing::Direct {
                let (position, param) = plan.signature.params_of(source).next().expect("one slot");
                let (bytes, copy) =
                    (Value::parameter(param.ty.clone(), position), self.temporary(layout));
                self.ir.store(Access::Plain, &bytes, &copy.pointer, copy.align);
                self.initialize(local, Operand::Memory(copy))?;
                continue;
            }
            match (self.received(source, &layout).0, argument.passing) {
                (Operand::Memory(place), Passing::InPlace) => {
                    self.adopt(local, Place { origin: Origin::ReadOnly, ..place });
                }
                (Operand::Memory(place), Passing::Copied) => {
                    self.initialize(local, Operand::Memory(place.clone()))?;
                    self.remember_original(local, Place { origin: Origin::ReadOnly, ..place });
                }
                (value, _) => self.initialize(local, value)?,
            }
        }
        Ok(())
    }

    fn initialize(&mut self, local: Local, value: Operand) -> Result {
        let destination = self.destination(&local.into())?;
        self.put(destination, value)
    }
}
