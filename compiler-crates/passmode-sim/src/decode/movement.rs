//! `mov`, and the conversions of addresses.

use super::D;
use super::decoder::Pointer;
use super::scope::Binding;
use crate::Result;
use crate::flow::Flow;
use crate::program::{Computation, MAX_SOURCES, Operation, Register, Source};
use crate::syntax::{Constant, Operand};
use crate::types::{Space, Type};

const CLOCKS: [&str; 4] = ["%clock", "%clock64", "%globaltimer", "%globaltimer_lo"];

pub fn mov(d: D) -> Result<Operation> {
    let ty = d.ty("pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64")?;
    match d.rest() {
        [Operand::Vector(parts), _] => unpack(d, ty, parts),
        [_, Operand::Vector(parts)] => pack(d, ty, parts),
        [_, source] if source.as_name().is_some_and(|name| CLOCKS.contains(&name)) => {
            let destination = d.destination(ty)?;
            d.operand()?;
            Ok(Operation::Clock(destination))
        }
        _ => {
            let (destination, Pointer { base, offset, .. }) = (d.destination(ty)?, value(d, ty)?);
            Ok(offset_by(destination, base, offset, ty.mask()))
        }
    }
}

/// An operand that may also be the address of a variable or a function.
fn value(d: D, ty: Type) -> Result<Pointer> {
    let operand = d.operand()?;
    if let Operand::Constant(constant @ Constant::Name { name, .. }) = *operand
        && let Ok(Binding::Frame(_) | Binding::Symbol(_)) = d.scope.lookup(name, d.line())
        && ty.width >= 32
    {
        return d.pointer(constant);
    }
    Ok(Pointer { base: d.source_of(operand, ty)?, offset: 0, space: None })
}

fn offset_by(destination: Register, base: Source, offset: u64, mask: u64) -> Operation {
    if offset == 0 {
        return Computation::new((destination, mask), [base], Flow::Copy, |[a]| a).into();
    }
    Computation::new((destination, mask), [base], Flow::Add, move |[a]| a.wrapping_add(offset))
        .into()
}

fn part_type(d: D, ty: Type, parts: &[Operand<'_>]) -> Result<Type> {
    match parts.len() as u32 {
        count @ (2 | 4) if ty.width / count >= 8 => Ok(Type::bits(ty.width / count)),
        _ => d.error("it packs or unpacks 2 or 4 parts"),
    }
}

fn pack<'a>(d: D<'_, 'a, '_, '_>, ty: Type, parts: &[Operand<'a>]) -> Result<Operation> {
    let (part, destination) = (part_type(d, ty, parts)?, (d.destination(ty)?, ty.mask()));
    d.operand()?;
    let mut sources = [Source::constant(0); MAX_SOURCES];
    for (source, operand) in sources.iter_mut().zip(parts) {
        *source = d.source_of(operand, part)?;
    }
    let packed = move |parts: [u64; MAX_SOURCES]| {
        parts.iter().rev().fold(0, |whole, bits| whole << part.width | bits)
    };
    Ok(Computation::new(destination, sources, Flow::Bitwise { data: MAX_SOURCES }, packed).into())
}

fn unpack<'a>(d: D<'_, 'a, '_, '_>, ty: Type, parts: &[Operand<'a>]) -> Result<Operation> {
    d.operand()?;
    let (part, source) = (part_type(d, ty, parts)?, d.source(ty)?);
    let mut computations = Vec::new();
    for (operand, shift) in parts.iter().zip((0..).step_by(part.width as usize)) {
        let destination = (d.destination_named(d.name_of(operand)?, part, false)?, part.mask());
        let flow = Flow::Bitwise { data: 1 };
        computations.push(Computation::new(destination, [source], flow, move |[a]| a >> shift));
    }
    Ok(Operation::ComputeAll(computations))
}

pub fn cvta(d: D) -> Result<Operation> {
    let (from_generic, space, ty) = (d.flag("to"), d.one_of(&Space::NAMES)?, d.ty("u64")?);
    let (destination, Pointer { base, offset, .. }) = (d.destination(ty)?, value(d, ty)?);
    Ok(match from_generic {
        true => {
            offset_by(destination, base, offset.wrapping_sub(space.window()), space.address_mask())
        }
        // From sm_90 on, the window takes the place of a shared address's high bits.
        false if space == Space::Shared => {
            let (window, mask) = (space.window(), space.address_mask());
            let generic = move |[a]: [u64; 1]| window | (a.wrapping_add(offset) & mask);
            Computation::new((destination, ty.mask()), [base], Flow::Add, generic).into()
        }
        false => offset_by(destination, base, offset.wrapping_add(space.window()), ty.mask()),
    })
}

pub fn isspacep(d: D) -> Result<Operation> {
    let (wanted, constants) = (d.one_of(&Space::NAMES)?, d.scope.symbols.constants.clone());
    d.compute(Type::PREDICATE, [Type::B64], Flow::Whole, move |[address]| {
        let is_constant = constants.iter().any(|constant| constant.contains(&address));
        let space = if is_constant { Space::Constant } else { Space::of_generic(address).0 };
        // The parameters' window is within that of global memory.
        (space == wanted || (space, wanted) == (Space::Parameter, Space::Global)).into()
    })
}
