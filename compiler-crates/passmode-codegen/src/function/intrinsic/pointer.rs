//! Intrinsics on pointers and on the memory behind them.

use super::Emitted;
use crate::error::Result;
use crate::function::Translator;
use crate::function::memory::{Operand, Place};
use crate::function::unsized_value::{VTABLE_ALIGN, VTABLE_SIZE};
use crate::ir::{Access, BYTE, Flag, MemoryIntrinsic, Opcode, Predicate, Type, Value, WORD};
use crate::layout::Layout;
use crate::target::{Linking, SystemFunction};

/// The most bytes that `raw_eq` compares as one integer.
const WIDEST_COMPARISON: u64 = 32;

impl Translator<'_> {
    pub(super) fn pointer_intrinsic(
        &mut self,
        name: &str,
        args: &[Operand],
        result: &Layout,
    ) -> Result<Emitted> {
        let value = match (name, args) {
            ("volatile_load" | "unaligned_volatile_load", [from]) => {
                let from = self.volatile_place(name, from)?;
                return self.volatile_load(from).map(Emitted::Done);
            }
            ("size_of_val", [pointer]) => {
                let place = self.dereference(pointer)?;
                self.size_of(&place.layout, place.metadata.as_ref())?
            }
            ("align_of_val", [pointer]) => {
                let place = self.dereference(pointer)?;
                self.align_of(&place.layout, place.metadata.as_ref(), None)?
            }
            ("vtable_size" | "vtable_align", [vtable]) => {
                let index = if name == "vtable_size" { VTABLE_SIZE } else { VTABLE_ALIGN };
                let vtable = self.scalar(vtable);
                self.vtable_entry(&vtable, index, WORD)
            }
            ("arith_offset", [pointer, count]) => {
                let (place, count) = (self.dereference(pointer)?, self.scalar(count));
                self.ir.offset(Flag::None, &place.pointer, place.layout.size, &count)
            }
            ("ptr_mask", [pointer, mask]) => {
                let (pointer, mask) = (self.scalar(pointer), self.scalar(mask));
                self.ir.intrinsic("ptrmask", Flag::None, Type::PTR, &[&pointer, &mask])
            }
            ("ptr_offset_from" | "ptr_offset_from_unsigned", [end, start]) => {
                self.distance(end, start, result.scalar().is_signed())?
            }
            ("compare_bytes", [a, b, length]) => {
                let args = [a, b, length].map(|arg| self.scalar(arg));
                self.compare_bytes(&args)?
            }
            ("raw_eq", [a, b]) => self.same_bytes(a, b)?,
            _ => return self.write_intrinsic(name, args, result),
        };
        Ok(Emitted::Done(Operand::scalar(result, value)))
    }

    /// Those that only write memory.
    fn write_intrinsic(&mut self, name: &str, args: &[Operand], unit: &Layout) -> Result<Emitted> {
        use Access::{Plain, Volatile};
        use MemoryIntrinsic::{Memcpy, Memmove, Memset};
        match (name, args) {
            ("volatile_store" | "unaligned_volatile_store", [to, value]) => {
                let to = self.volatile_place(name, to)?;
                self.store_as(value, &to, Volatile)?;
            }
            ("nontemporal_store", [to, value]) => {
                let to = self.dereference(to)?;
                self.store(value, &to)?;
            }
            ("copy", [from, to, count]) => self.copy_or_fill(Memmove, [to, from, count], Plain)?,
            ("write_bytes", [a, b, c]) => self.copy_or_fill(Memset, [a, b, c], Plain)?,
            ("volatile_copy_memory", [a, b, c]) => {
                self.copy_or_fill(Memmove, [a, b, c], Volatile)?
            }
            ("volatile_set_memory", [a, b, c]) => self.copy_or_fill(Memset, [a, b, c], Volatile)?,
            ("volatile_copy_nonoverlapping_memory", [a, b, c]) => {
                self.copy_or_fill(Memcpy, [a, b, c], Volatile)?;
            }
            _ => return Ok(Emitted::NotSupported),
        }
        Ok(Emitted::Done(Operand::undefined(unit.clone())))
    }

    /// The operands are the target, the source or the byte, and a count of elements.
    pub(in crate::function) fn copy_or_fill(
        &mut self,
        intrinsic: MemoryIntrinsic,
        [to, from, count]: [&Operand; 3],
        access: Access,
    ) -> Result {
        let (to, from, count) = (self.dereference(to)?, self.scalar(from), self.scalar(count));
        let stride = Value::word(to.layout.size);
        let bytes = self.ir.binary(Opcode::Mul, Flag::NoUnsignedWrap, &count, &stride);
        let operands = [(&to.pointer, to.align), (&from, to.align)];
        self.ir.memory_intrinsic(intrinsic, operands, &bytes, access);
        Ok(())
    }

    fn volatile_place(&mut self, name: &str, pointer: &Operand) -> Result<Place> {
        let place = self.dereference(pointer)?;
        Ok(if name.starts_with("unaligned") { Place { align: 1, ..place } } else { place })
    }

    fn volatile_load(&mut self, from: Place) -> Result<Operand> {
        let Some(parts) = &from.layout.parts else {
            let copy = self.temporary(from.layout.clone());
            self.store_as(&Operand::Memory(from), &copy, Access::Volatile)?;
            return Ok(Operand::Memory(copy));
        };
        let values = parts.iter().map(|it| self.load_part(&from, it, Access::Volatile)).collect();
        Ok(Operand::Parts(from.layout, values))
    }

    /// In elements.
    fn distance(&mut self, end: &Operand, start: &Operand, signed: bool) -> Result<Value> {
        // `core` panics before it asks this of a zero-sized type.
        let stride = Value::word(self.layout(end.layout().pointee())?.size.max(1));
        let [end, start] = [end, start].map(|pointer| {
            let pointer = self.scalar(pointer);
            self.ir.reinterpret(&pointer, &WORD)
        });
        let (flag, divide) =
            if signed { (Flag::None, Opcode::SDiv) } else { (Flag::NoUnsignedWrap, Opcode::UDiv) };
        let bytes = self.ir.binary(Opcode::Sub, flag, &end, &start);
        Ok(self.ir.binary(divide, Flag::Exact, &bytes, &stride))
    }

    fn compare_bytes(&mut self, args: &[Value; 3]) -> Result<Value> {
        match self.target.linking {
            Linking::System => Ok(self.call_system(SystemFunction::Memcmp, args)),
            Linking::SelfContained { .. } => self.call_runtime("memcmp", args),
        }
    }

    fn same_bytes(&mut self, a: &Operand, b: &Operand) -> Result<Value> {
        let (a, b) = (self.dereference(a)?, self.dereference(b)?);
        let equal = match a.layout.size {
            0 => return Ok(Value::constant(BYTE, 1)),
            size @ ..=WIDEST_COMPARISON => {
                let ty = Type::Int(size as u32 * 8);
                let [a, b] =
                    [a, b].map(|it| self.ir.load(Access::Plain, ty.clone(), &it.pointer, it.align));
                self.ir.compare(Predicate::Eq, &a, &b)
            }
            size => {
                let order = self.compare_bytes(&[a.pointer, b.pointer, Value::word(size)])?;
                self.ir.compare_with(Predicate::Eq, &order, 0)
            }
        };
        Ok(self.ir.reinterpret(&equal, &BYTE))
    }
}
