//! Instructions at which threads wait for each other: barriers, and a warp's collectives.

use super::D;
use crate::Result;
use crate::program::{
    Barrier, Collective, Exchange, Operation, Reduce, Reduction, Register, Shuffle, Source, Vote,
};
use crate::types::Type;

const SINKS: (Register, Register) = (Register::SINK, Register::SINK);

pub fn bar(d: D) -> Result<Operation> {
    if d.flag("warp") {
        return collective(d, Exchange::Synchronize, SINKS, &[]);
    }
    block_barrier(d, true)
}

pub fn barrier(d: D) -> Result<Operation> {
    let aligned = d.flag("aligned");
    block_barrier(d, aligned)
}

fn block_barrier(d: D, aligned: bool) -> Result<Operation> {
    d.flag("cta");
    let (waits, reduces) =
        d.one_of(&[("sync", (true, false)), ("arrive", (false, false)), ("red", (true, true))])?;
    let mut result = None;
    if reduces {
        let (reduction, types) = d.one_of(&[
            ("popc", (Reduction::Count, "u32")),
            ("and", (Reduction::All, "pred")),
            ("or", (Reduction::Any, "pred")),
        ])?;
        let ty = d.ty(types)?;
        result = Some((reduction, d.destination(ty)?));
    }
    let mut barrier =
        Barrier { id: d.source(Type::B32)?, count: None, aligned, waits, reduction: None };
    if !waits || d.rest().len() > usize::from(reduces) {
        barrier.count = Some(d.source(Type::B32)?);
    }
    let count = barrier.count.and_then(Source::as_constant);
    if !Barrier::can_have(barrier.id.as_constant().unwrap_or(0), count) {
        return d.error(Barrier::RULE);
    }
    if let Some((reduction, destination)) = result {
        barrier.reduction = Some((reduction, destination, d.source(Type::PREDICATE)?));
    }
    Ok(Operation::Barrier(Box::new(barrier)))
}

/// Takes `.sync`, sources of these types, and the mask of members.
fn collective(
    d: D,
    exchange: Exchange,
    (destination, predicate): (Register, Register),
    types: &[Type],
) -> Result<Operation> {
    d.require("sync")?;
    let mut sources = [Source::constant(0); 3];
    for (source, &ty) in sources.iter_mut().zip(types) {
        *source = d.source(ty)?;
    }
    let members = d.source(Type::B32)?;
    Ok(Operation::Collective(Box::new(Collective {
        exchange,
        members,
        sources,
        destination,
        predicate,
        matrix: None,
    })))
}

pub fn shfl(d: D) -> Result<Operation> {
    let shuffle = d.one_of(&[
        ("up", Shuffle::Up),
        ("down", Shuffle::Down),
        ("bfly", Shuffle::Butterfly),
        ("idx", Shuffle::Index),
    ])?;
    let ty = d.ty("b32")?;
    let destinations = d.destination_and_predicate(ty)?;
    collective(d, Exchange::Shuffle(shuffle), destinations, &[ty; 3])
}

pub fn vote(d: D) -> Result<Operation> {
    let (vote, types) = d.one_of(&[
        ("all", (Vote::All, "pred")),
        ("any", (Vote::Any, "pred")),
        ("uni", (Vote::Uniform, "pred")),
        ("ballot", (Vote::Ballot, "b32")),
    ])?;
    let ty = d.ty(types)?;
    let destinations = (d.destination(ty)?, Register::SINK);
    collective(d, Exchange::Vote(vote), destinations, &[Type::PREDICATE])
}

pub fn match_(d: D) -> Result<Operation> {
    let exchange = d.one_of(&[("any", Exchange::MatchAny), ("all", Exchange::MatchAll)])?;
    let ty = d.ty("b32 b64")?;
    let destinations = match exchange {
        Exchange::MatchAll => d.destination_and_predicate(Type::B32)?,
        _ => (d.destination(Type::B32)?, Register::SINK),
    };
    collective(d, exchange, destinations, &[ty])
}

pub fn redux(d: D) -> Result<Operation> {
    let (reduce, types) = d.one_of(&[
        ("add", (Reduce::Add, "u32 s32")),
        ("min", (Reduce::Min, "u32 s32")),
        ("max", (Reduce::Max, "u32 s32")),
        ("and", (Reduce::And, "b32")),
        ("or", (Reduce::Or, "b32")),
        ("xor", (Reduce::Xor, "b32")),
    ])?;
    let ty = d.ty(types)?;
    let destinations = (d.destination(ty)?, Register::SINK);
    collective(d, Exchange::Reduce(reduce, ty), destinations, &[ty])
}

pub fn elect(d: D) -> Result<Operation> {
    let destinations = d.destination_and_predicate(Type::B32)?;
    collective(d, Exchange::Elect, destinations, &[])
}

pub fn activemask(d: D) -> Result<Operation> {
    let ty = d.ty("b32")?;
    Ok(Operation::ActiveMask(d.destination(ty)?))
}
