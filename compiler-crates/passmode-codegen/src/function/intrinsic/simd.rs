//! SIMD intrinsics that move lanes. Vectors live in memory and are worked on lane by lane: a GPU
//! thread has no vector unit, and on the host only `core`'s string searches use them.

use rustc_public::mir::BinOp;

use super::Emitted;
use crate::error::Result;
use crate::function::Translator;
use crate::function::memory::{Operand, Origin, Place};
use crate::ir::{self, Access, Flag, Opcode, Predicate, Type, Value, WORD};
use crate::layout::Layout;

/// The discriminant of `SimdAlign::Unaligned`.
const UNALIGNED: u128 = 0;

impl Translator<'_> {
    /// The array within a vector.
    fn array_of(&mut self, vector: &Operand) -> Result<Place> {
        let array = self.layout(vector.layout().field_types()?[0])?;
        Ok(self.spill(vector)?.cast(array))
    }

    /// The layout of a vector's lanes, and their number.
    pub(super) fn lane_layout(&mut self, vector: &Layout) -> Result<(Layout, usize)> {
        let array = self.layout(vector.field_types()?[0])?;
        Ok((self.layout(array.element())?, array.shape.fields.count()))
    }

    pub(super) fn lanes(&mut self, vector: &Operand) -> Result<Vec<Value>> {
        let array = self.array_of(vector)?;
        let lanes = (0..array.layout.shape.fields.count() as u64).map(|index| {
            let lane = self.element(&array, &Value::word(index))?;
            Ok(self.scalar(&Operand::Memory(lane)))
        });
        lanes.collect()
    }

    pub(super) fn vector(&mut self, layout: &Layout, lanes: &[Value]) -> Operand {
        let place = self.temporary(layout.clone());
        for (index, lane) in (0..).zip(lanes) {
            self.store_part(&place, index * ir::bytes(&lane.ty), lane, Access::Plain);
        }
        Operand::Memory(place)
    }

    /// One `i1` for each lane.
    pub(super) fn mask(&mut self, vector: &Operand) -> Result<Vec<Value>> {
        let lanes = self.lanes(vector)?;
        Ok(lanes.iter().map(|lane| self.ir.compare_with(Predicate::Ne, lane, 0)).collect())
    }

    fn lane_at(&mut self, vector: &Operand, index: &Operand) -> Result<Place> {
        let (array, index) = (self.array_of(vector)?, self.scalar(index));
        let index = self.ir.resize(&index, WORD, false);
        self.element(&array, &index)
    }

    pub(super) fn simd(
        &mut self,
        name: &str,
        constants: &[u128],
        args: &[Operand],
        result: &Layout,
    ) -> Result<Emitted> {
        let lanes = match (name, args) {
            ("extract" | "extract_dyn", [vector, index]) => {
                let lane = self.lane_at(vector, index)?;
                return Ok(Emitted::Done(self.load(Operand::Memory(lane))));
            }
            ("insert" | "insert_dyn", [vector, index, value]) => {
                let copy = Operand::Memory(self.private_copy(vector)?);
                let lane = self.lane_at(&copy, index)?;
                self.store(value, &lane)?;
                return Ok(Emitted::Done(copy));
            }
            ("bitmask", [mask]) => return self.bitmask(mask, result).map(Emitted::Done),
            ("splat", [value]) => vec![self.scalar(value); self.lane_layout(result)?.1],
            ("shuffle", [a, b, indices]) => self.shuffle([a, b], indices)?,
            ("select" | "select_bitmask", [mask, a, b]) => {
                let (a, b) = (self.lanes(a)?, self.lanes(b)?);
                let mask =
                    if name == "select" { self.mask(mask)? } else { self.bits(mask, a.len())? };
                (0..a.len()).map(|lane| self.ir.select(&mask[lane], &a[lane], &b[lane])).collect()
            }
            ("arith_offset", [pointers, counts]) => {
                let pointee = self.lane_layout(pointers.layout())?.0.pointee();
                let stride = self.layout(pointee)?.size;
                let pairs = self.lanes(pointers)?.into_iter().zip(self.lanes(counts)?);
                pairs
                    .map(|(base, count)| self.ir.offset(Flag::None, &base, stride, &count))
                    .collect()
            }
            ("gather" | "scatter", [values, pointers, mask])
            | ("masked_load" | "masked_store", [mask, pointers, values]) => {
                let aligned = constants.first() != Some(&UNALIGNED);
                let loads = matches!(name, "gather" | "masked_load");
                let values = self.masked_access([values, pointers, mask], loads, aligned)?;
                return Ok(Emitted::Done(if loads {
                    values
                } else {
                    Operand::undefined(result.clone())
                }));
            }
            _ => return self.lane_arithmetic(name, args, result),
        };
        Ok(Emitted::Done(self.vector(result, &lanes)))
    }

    fn shuffle(&mut self, [a, b]: [&Operand; 2], indices: &Operand) -> Result<Vec<Value>> {
        let all = [self.lanes(a)?, self.lanes(b)?].concat();
        let (ty, stride) = (all[0].ty.clone(), ir::bytes(&all[0].ty));
        let table = self.ir.temporary(all.len() as u64 * stride, stride);
        for (index, lane) in (0..).zip(&all) {
            let pointer = self.ir.advance(&table, index * stride);
            self.ir.store(Access::Plain, lane, &pointer, stride);
        }
        let lanes = self.lanes(indices)?.into_iter().map(|index| {
            let index = self.ir.resize(&index, WORD, false);
            let pointer = self.ir.offset(Flag::InBoundsForward, &table, stride, &index);
            self.ir.load(Access::Plain, ty.clone(), &pointer, stride)
        });
        Ok(lanes.collect())
    }

    /// An integer or an array of bytes with one bit for each lane.
    fn bitmask(&mut self, mask: &Operand, result: &Layout) -> Result<Operand> {
        let ty = Type::Int(result.size as u32 * 8);
        let mut packed = Value::constant(ty.clone(), 0);
        for (index, bit) in (0..).zip(self.mask(mask)?) {
            let bit = self.ir.resize(&bit, ty.clone(), false);
            let bit = self.ir.with_constant(Opcode::Shl, &bit, index);
            packed = self.scalar_binary(BinOp::BitOr, false, &packed, &bit)?;
        }
        let place = self.temporary(result.clone());
        self.store_part(&place, 0, &packed, Access::Plain);
        Ok(Operand::Memory(place))
    }

    /// The inverse of `bitmask`.
    fn bits(&mut self, packed: &Operand, count: usize) -> Result<Vec<Value>> {
        let place = self.spill(packed)?;
        let ty = Type::Int(place.layout.size as u32 * 8);
        let packed = self.ir.load(Access::Plain, ty, &place.pointer, place.align);
        let bits = (0..count as u128).map(|index| {
            let bit = self.ir.with_constant(Opcode::And, &packed, 1 << index);
            self.ir.compare_with(Predicate::Ne, &bit, 0)
        });
        Ok(bits.collect())
    }

    /// Loads or stores the lanes that `mask` has, through a vector of pointers or after one
    /// pointer. Gives the vector as it is afterwards.
    fn masked_access(
        &mut self,
        [values, pointers, mask]: [&Operand; 3],
        loads: bool,
        aligned: bool,
    ) -> Result<Operand> {
        let copy = Operand::Memory(self.private_copy(values)?);
        let (array, (lane, count)) = (self.array_of(&copy)?, self.lane_layout(values.layout())?);
        let pointers = match pointers {
            Operand::Parts(_, first) => {
                let offset = |index| self.ir.offset(Flag::None, &first[0], lane.size, &index);
                (0..count as u64).map(Value::word).map(offset).collect()
            }
            Operand::Memory(_) => self.lanes(pointers)?,
        };
        for ((index, pointer), enabled) in (0..).zip(pointers).zip(self.mask(mask)?) {
            let align = if aligned { lane.align } else { 1 };
            let outer = Place { align, ..Place::new(pointer, lane.clone(), Origin::Pointee) };
            let inner = self.element(&array, &Value::word(index))?;
            let (from, to) = if loads { (outer, inner) } else { (inner, outer) };
            self.when(&enabled, |this| {
                let value = this.load(Operand::Memory(from));
                this.store(&value, &to)
            })?;
        }
        Ok(copy)
    }
}
