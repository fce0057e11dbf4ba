//! The tensor cores' instructions, and asynchronous copies, which feed them.

use super::D;
use super::memory::{address, elements};
use crate::Result;
use crate::float::{Format, Rounding};
use crate::program::{
    Access, AsyncCopy, Collective, Exchange, Matrix, MatrixProduct, Operation, Register, Source,
    Strength,
};
use crate::types::{Space, Type};

const SHARED: [(&str, Space); 2] = [("shared", Space::Shared), ("shared::cta", Space::Shared)];

/// The rows, the inner length, and the factors' types of each shape. There are always 8 columns.
const SHAPES: [(&str, (usize, usize, &str)); 6] = [
    ("m8n8k4", (8, 4, "f64")),
    ("m8n8k16", (8, 16, "u8 s8")),
    ("m16n8k4", (16, 4, "tf32 f64")),
    ("m16n8k8", (16, 8, "f16 bf16 tf32 f64")),
    ("m16n8k16", (16, 16, "f16 bf16 f64 u8 s8")),
    ("m16n8k32", (16, 32, "u8 s8")),
];

fn of_whole_warp(d: D, matrix: Matrix) -> Result<Operation> {
    d.require("sync")?;
    d.require("aligned")?;
    Ok(Operation::Collective(Box::new(Collective {
        exchange: Exchange::Matrix,
        members: Source::constant(u32::MAX.into()),
        sources: [Source::constant(0); 3],
        destination: Register::SINK,
        predicate: Register::SINK,
        matrix: Some(matrix),
    })))
}

/// The type of the registers that hold a lane's share of `count` elements, and their number.
fn fragment(ty: Type, count: usize) -> (Type, u64) {
    let register = Type::bits(ty.width.max(32));
    (register, count as u64 / 32 * u64::from(ty.width) / u64::from(register.width))
}

fn destinations(d: D, (ty, count): (Type, u64)) -> Result<Vec<Register>> {
    let mut registers = Vec::new();
    for element in elements(d, count)? {
        registers.push(d.destination_named(d.name_of(element)?, ty, false)?);
    }
    Ok(registers)
}

fn sources(d: D, (ty, count): (Type, u64)) -> Result<Vec<Source>> {
    elements(d, count)?.iter().map(|element| d.source_of(element, ty)).collect()
}

pub fn mma(d: D) -> Result<Operation> {
    let (rows, depth, factors) = d.one_of(&SHAPES)?;
    d.require("row")?;
    d.require("col")?;
    let sums = "f16 f32 f64 s32";
    let (result, left, right, addend) = (d.ty(sums)?, d.ty(factors)?, d.ty(factors)?, d.ty(sums)?);
    let fits = match (left.format(), result.format()) {
        (None, sum) => sum.is_none(),
        (Some(Format::F64), sum) => sum == Some(Format::F64),
        (factor, Some(Format::F16)) => factor == Some(Format::F16),
        (_, sum) => sum == Some(Format::F32),
    };
    if !fits || left.format() != right.format() || result != addend {
        return d.error("these types do not go together");
    }
    let rounding = match result.format() {
        Some(Format::F64) => d.choice(&Rounding::NAMES).unwrap_or(Rounding::NearestEven),
        // The ISA leaves it open, and the hardware cuts.
        _ => Rounding::Zero,
    };
    let product = MatrixProduct {
        rows,
        depth,
        types: [left, right, result],
        rounding,
        saturates: result.is_signed() && d.flag("satfinite"),
        destinations: destinations(d, fragment(result, rows * 8))?,
        sources: [
            sources(d, fragment(left, rows * depth))?,
            sources(d, fragment(right, depth * 8))?,
            sources(d, fragment(result, rows * 8))?,
        ],
    };
    of_whole_warp(d, Matrix::Product(product))
}

pub fn ldmatrix(d: D) -> Result<Operation> {
    d.require("m8n8")?;
    d.ty("b16")?;
    let (count, transposes) = (d.one_of(&[("x1", 1), ("x2", 2), ("x4", 4)])?, d.flag("trans"));
    let destinations = destinations(d, (Type::B32, count))?;
    let space = d.choice(&SHARED).unwrap_or(Space::Generic);
    let row = words(d, space, 16)?;
    of_whole_warp(d, Matrix::Load { row, transposes, destinations })
}

fn words(d: D, space: Space, bytes: u64) -> Result<Access> {
    Ok(Access {
        address: address(d, space, bytes)?,
        ty: Type::B32,
        bytes,
        strength: Strength::Weak,
    })
}

pub fn cp(d: D) -> Result<Operation> {
    d.require("async")?;
    if d.flag("commit_group") {
        return Ok(Operation::CommitCopies);
    }
    if d.flag("wait_all") {
        return Ok(Operation::AwaitCopies { pending_groups: None });
    }
    if d.flag("wait_group") {
        return match d.source(Type::B32)?.as_constant() {
            None => d.error("the number of groups must be a constant"),
            pending_groups => Ok(Operation::AwaitCopies { pending_groups }),
        };
    }
    let sizes: &[u64] = d.one_of(&[("ca", &[4, 8, 16][..]), ("cg", &[16])])?;
    d.one_of(&SHARED)?;
    d.require("global")?;
    d.hints(&["L2::64B", "L2::128B", "L2::256B"]);
    let (to, from) = (words(d, Space::Shared, 0)?, words(d, Space::Global, 0)?);
    let size = d.source(Type::B32)?;
    let Some(bytes) = size.as_constant().filter(|bytes| sizes.contains(bytes)) else {
        return d.error(format!("the size must be one of {sizes:?}"));
    };
    let (mut read_bytes, mut ignores_source) = (size, Source::constant(0));
    if let Some(operand) = d.rest().first() {
        d.operand()?;
        match d.source_of(operand, Type::B32) {
            Ok(source) => read_bytes = source,
            Err(_) => ignores_source = d.source_of(operand, Type::PREDICATE)?,
        }
    }
    let (to, from) = (Access { bytes, ..to }, Access { bytes, ..from });
    Ok(Operation::AsyncCopy(Box::new(AsyncCopy { to, from, read_bytes, ignores_source })))
}
