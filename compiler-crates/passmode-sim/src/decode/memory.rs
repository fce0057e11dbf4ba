//! Loads, stores, atomics, fences, and the stack.

use super::D;
use super::float::Mode;
use super::scope::Binding;
use crate::float::{Format, Rounding};
use crate::flow::Flow;
use crate::program::{
    Access, Address, Atomic, Computation, Operation, Register, Source, Strength, Update,
};
use crate::race::{Ordering, Scope};
use crate::syntax::{Constant, Operand};
use crate::types::{Space, Type};
use crate::{Class, Result};

const STORED: &str = "b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64";
/// Without clusters, each block is a cluster of its own.
const SCOPES: [(&str, Scope); 4] = [
    ("cta", Scope::Block),
    ("cluster", Scope::Block),
    ("gpu", Scope::Device),
    ("sys", Scope::Device),
];
const RELAXED: (&str, Ordering) = ("relaxed", Ordering::Relaxed);
const ACQUIRE: (&str, Ordering) = ("acquire", Ordering::Acquire);
const RELEASE: (&str, Ordering) = ("release", Ordering::Release);
const ACQUIRE_RELEASE: (&str, Ordering) = ("acq_rel", Ordering::AcquireRelease);
const CACHE_HINTS: [&str; 18] = [
    "ca",
    "cg",
    "cs",
    "lu",
    "cv",
    "wb",
    "wt",
    "L1::evict_normal",
    "L1::evict_unchanged",
    "L1::evict_first",
    "L1::evict_last",
    "L1::no_allocate",
    "L2::evict_normal",
    "L2::evict_first",
    "L2::evict_last",
    "L2::64B",
    "L2::128B",
    "L2::256B",
];

fn space(d: D) -> Space {
    let space = d.choice(&Space::NAMES).unwrap_or(Space::Generic);
    if space == Space::Parameter {
        d.class = Class::Parameter;
    }
    space
}

pub fn address(d: D, space: Space, bytes: u64) -> Result<Address> {
    let &Operand::Address(constant) = d.operand()? else {
        return d.error("this operand must be an address in brackets");
    };
    if let Constant::Name { name, offset, .. } = constant
        && let Binding::Frame(variable) = d.scope.lookup(name, d.line())?
        && (space, variable.space) == (Space::Parameter, Space::Parameter)
    {
        if offset.saturating_add(bytes) > variable.size {
            return d.error(format!("this is not within the {} bytes of `{name}`", variable.size));
        }
        return Ok(Address::Frame(variable.offset + offset as usize));
    }
    let pointer = d.pointer(constant)?;
    let window = match pointer.space {
        Some(of_variable) if space == Space::Generic => of_variable.window(),
        Some(of_variable) if space != of_variable => {
            return d.error(format!("this variable is in {} memory", of_variable.adjective()));
        }
        _ => 0,
    };
    Ok(Address::Pointer { space, base: pointer.base, offset: pointer.offset.wrapping_add(window) })
}

fn strength(d: D, orderings: &[(&str, Ordering)]) -> Result<Strength> {
    if d.flag("volatile") {
        Ok(Strength::Strong(Ordering::Relaxed, Scope::Device))
    } else if let Some(ordering) = d.choice(orderings) {
        d.flag("mmio");
        Ok(Strength::Strong(ordering, d.one_of(&SCOPES)?))
    } else {
        d.flag("weak");
        Ok(Strength::Weak)
    }
}

/// The type of the elements, and their number.
fn vector(d: D) -> Result<(Type, u64)> {
    d.hints(&CACHE_HINTS);
    let (count, ty) = (d.choice(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1), d.ty(STORED)?);
    if count * ty.bytes() > 32 { d.error("a vector has at most 32 bytes") } else { Ok((ty, count)) }
}

pub fn elements<'a, 's>(d: D<'_, 'a, '_, 's>, count: u64) -> Result<&'s [Operand<'a>]> {
    let elements = match d.operand()? {
        Operand::Vector(elements) => elements,
        scalar => std::slice::from_ref(scalar),
    };
    if elements.len() as u64 == count {
        Ok(elements)
    } else {
        d.error(format!("it takes {count} elements"))
    }
}

pub fn ld(d: D) -> Result<Operation> {
    let (space, strength) = (space(d), strength(d, &[RELAXED, ACQUIRE])?);
    let read_only = space == Space::Global && strength == Strength::Weak && d.flag("nc");
    load(d, space, if read_only { Strength::ReadOnly } else { strength })
}

pub fn ldu(d: D) -> Result<Operation> {
    let space = if d.flag("global") { Space::Global } else { Space::Generic };
    load(d, space, Strength::ReadOnly)
}

fn load(d: D, space: Space, strength: Strength) -> Result<Operation> {
    let ((ty, count), mut destinations) = (vector(d)?, Vec::new());
    for element in elements(d, count)? {
        destinations.push(d.destination_named(d.name_of(element)?, ty, true)?);
    }
    let bytes = count * ty.bytes();
    let access = Access { address: address(d, space, bytes)?, ty, bytes, strength };
    Ok(Operation::Load(Box::new(access), destinations))
}

pub fn st(d: D) -> Result<Operation> {
    let (space, strength, (ty, count)) = (space(d), strength(d, &[RELAXED, RELEASE])?, vector(d)?);
    if space == Space::Constant {
        return d.error("constant memory cannot be written");
    }
    let (bytes, mut sources) = (count * ty.bytes(), Vec::new());
    let access = Access { address: address(d, space, bytes)?, ty, bytes, strength };
    if let Address::Pointer { space: Space::Parameter, base, .. } = access.address
        && base.as_constant().is_some()
    {
        return d.error("a kernel's parameters cannot be written");
    }
    for element in elements(d, count)? {
        sources.push(d.source_in(element, ty, true)?);
    }
    Ok(Operation::Store(Box::new(access), sources))
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    And,
    Or,
    Xor,
    Add,
    Increment,
    Decrement,
    Min,
    Max,
    Exchange,
    CompareAndSwap,
}

/// Each with its types. `red` has all but the last two.
const CHANGES: [(&str, (Change, &str)); 10] = [
    ("and", (Change::And, "b32 b64")),
    ("or", (Change::Or, "b32 b64")),
    ("xor", (Change::Xor, "b32 b64")),
    ("add", (Change::Add, "u32 s32 u64 f32 f64 f16 f16x2 bf16 bf16x2")),
    ("inc", (Change::Increment, "u32")),
    ("dec", (Change::Decrement, "u32")),
    ("min", (Change::Min, "u32 s32 u64 s64")),
    ("max", (Change::Max, "u32 s32 u64 s64")),
    ("exch", (Change::Exchange, "b32 b64")),
    ("cas", (Change::CompareAndSwap, "b16 b32 b64")),
];

pub fn atom(d: D) -> Result<Operation> {
    let (change, types) = d.one_of(&CHANGES)?;
    let ordering = d.choice(&[RELAXED, ACQUIRE, RELEASE, ACQUIRE_RELEASE]);
    let ty = d.ty(types)?;
    let destination = d.destination(ty)?;
    atomic(d, change, ordering, ty, Some(destination))
}

pub fn red(d: D) -> Result<Operation> {
    let (change, types) = d.one_of(&CHANGES[..CHANGES.len() - 2])?;
    let (ordering, ty) = (d.choice(&[RELAXED, RELEASE]), d.ty(types)?);
    atomic(d, change, ordering, ty, None)
}

fn atomic(
    d: D,
    change: Change,
    ordering: Option<Ordering>,
    ty: Type,
    destination: Option<Register>,
) -> Result<Operation> {
    if ty.format().is_some() && ty.width == 16 {
        d.require("noftz")?;
    }
    let spaces =
        [("global", Space::Global), ("shared", Space::Shared), ("shared::cta", Space::Shared)];
    let (space, scope) = (d.choice(&spaces).unwrap_or(Space::Generic), d.choice(&SCOPES));
    let strength =
        Strength::Strong(ordering.unwrap_or(Ordering::Relaxed), scope.unwrap_or(Scope::Device));
    let access =
        Access { address: address(d, space, ty.bytes())?, ty, bytes: ty.bytes(), strength };
    let update = match change {
        Change::Exchange => Update::Exchange,
        Change::CompareAndSwap => Update::CompareAndSwap(d.source(ty)?),
        _ => Update::Compute(combination(change, ty)),
    };
    let atomic = Atomic { destination, operand: d.source(ty)?, update };
    Ok(Operation::Atomic(Box::new(access), Box::new(atomic)))
}

/// From the old value, the operand, and whether the memory is global.
fn combination(change: Change, ty: Type) -> Computation {
    let flow = match change {
        Change::And | Change::Or | Change::Xor => Flow::Bitwise { data: 2 },
        Change::Add if ty.format().is_none() => Flow::Add,
        _ => Flow::Whole,
    };
    let sum = move |format: Format, operands: [u64; 2], is_global: bool| {
        // Global memory's unit for single precision flushes subnormals. Shared memory's does not.
        let mode = Mode { flushes: is_global && format == Format::F32, ..Mode::plain(format) };
        ty.each_element(operands, |[a, b]| {
            mode.output(format.add(mode.input(a), mode.input(b), Rounding::NearestEven))
        })
    };
    let combine = move |[old, b, is_global]: [u64; 3]| match (change, ty.format()) {
        (Change::And, _) => old & b,
        (Change::Or, _) => old | b,
        (Change::Xor, _) => old ^ b,
        (Change::Add, None) => old.wrapping_add(b),
        (Change::Add, Some(format)) => sum(format, [old, b], is_global != 0),
        (Change::Increment, _) if old >= b => 0,
        (Change::Increment, _) => old + 1,
        (Change::Decrement, _) if (1..=b).contains(&old) => old - 1,
        (Change::Min, _) if ty.number(old) < ty.number(b) => old,
        (Change::Max, _) if ty.number(old) > ty.number(b) => old,
        _ => b,
    };
    Computation::new((Register::SINK, ty.mask()), [Source::constant(0); 3], flow, combine)
}

pub fn fence(d: D) -> Result<Operation> {
    // The order of all `fence.sc` differs from run to run, so a correct kernel cannot rest on it.
    let orderings = [ACQUIRE, RELEASE, ACQUIRE_RELEASE, ("sc", Ordering::AcquireRelease)];
    let ordering = d.choice(&orderings).unwrap_or(Ordering::AcquireRelease);
    Ok(Operation::Fence(ordering, d.one_of(&SCOPES)?))
}

pub fn membar(d: D) -> Result<Operation> {
    let scope =
        d.one_of(&[("cta", Scope::Block), ("gl", Scope::Device), ("sys", Scope::Device)])?;
    Ok(Operation::Fence(Ordering::AcquireRelease, scope))
}

pub fn prefetch(d: D) -> Result<Operation> {
    d.one_of(&["L1", "L2", "L2::evict_last", "L2::evict_normal"].map(|level| (level, ())))?;
    let space = space(d);
    address(d, space, 1).map(|_| Operation::Nothing)
}

pub fn alloca(d: D) -> Result<Operation> {
    let ty = d.ty("u32 u64")?;
    let (destination, size) = (d.destination(ty)?, d.source(ty)?);
    let align = if d.rest().is_empty() { Some(8) } else { d.source(Type::B32)?.as_constant() };
    match align {
        Some(align) if align.is_power_of_two() => {
            Ok(Operation::Alloca { destination, size, align })
        }
        _ => d.error("its alignment must be a constant power of two"),
    }
}

pub fn stacksave(d: D) -> Result<Operation> {
    let ty = d.ty("u32 u64")?;
    Ok(Operation::StackSave(d.destination(ty)?))
}

pub fn stackrestore(d: D) -> Result<Operation> {
    let ty = d.ty("u32 u64")?;
    Ok(Operation::StackRestore(d.source(ty)?))
}
