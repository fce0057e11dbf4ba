//! Intrinsics on integers.

use super::Emitted;
use crate::function::Translator;
use crate::function::arithmetic::sign_letter;
use crate::ir::{BIT, BYTE, Flag, Opcode, Value};
use crate::layout::Part;

impl Translator<'_> {
    pub(super) fn bit_intrinsic(
        &mut self,
        name: &str,
        args: &[Value],
        result: &Part,
    ) -> Emitted<Value> {
        let ty = args[0].ty.clone();
        let sign = sign_letter(result.is_signed());
        let mut call = |name: &str, args: &[&Value]| {
            let resize = |arg: &&Value| match arg.ty {
                BIT => Value::clone(arg),
                _ => self.ir.resize(arg, ty.clone(), false),
            };
            let args: Vec<_> = args.iter().map(resize).collect();
            self.ir.intrinsic(name, Flag::None, ty.clone(), &args.iter().collect::<Vec<_>>())
        };
        let [zero_is_defined, zero_is_poison] = [0, 1].map(|bit| Value::constant(BIT, bit));
        let value = match (name, args) {
            ("bswap", [x]) if x.ty == BYTE => x.clone(),
            ("ctpop" | "bswap" | "bitreverse", [x]) => call(name, &[x]),
            ("ctlz" | "cttz", [x]) => call(name, &[x, &zero_is_defined]),
            ("ctlz_nonzero", [x]) => call("ctlz", &[x, &zero_is_poison]),
            ("cttz_nonzero", [x]) => call("cttz", &[x, &zero_is_poison]),
            ("rotate_left", [x, by]) => call("fshl", &[x, x, by]),
            ("rotate_right", [x, by]) => call("fshr", &[x, x, by]),
            ("unchecked_funnel_shl" | "funnel_shl", [a, b, by]) => call("fshl", &[a, b, by]),
            ("unchecked_funnel_shr" | "funnel_shr", [a, b, by]) => call("fshr", &[a, b, by]),
            ("saturating_add", [a, b]) => call(&format!("{sign}add.sat"), &[a, b]),
            ("saturating_sub", [a, b]) => call(&format!("{sign}sub.sat"), &[a, b]),
            ("exact_div", [a, b]) => {
                let opcode = if result.is_signed() { Opcode::SDiv } else { Opcode::UDiv };
                self.ir.binary(opcode, Flag::Exact, a, b)
            }
            _ => return Emitted::NotSupported,
        };
        Emitted::Done(self.ir.resize(&value, result.ty.clone(), false))
    }
}
