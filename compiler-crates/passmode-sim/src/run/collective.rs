//! Shuffles, votes, and the other instructions at which some of a warp's lanes meet.

use super::{Executor, Lanes, Outcome, first};
use crate::Kind;
use crate::launch::WARP_SIZE;
use crate::program::{Collective, Exchange, Operation, Reduce, Shuffle, Vote};
use crate::types::Type;
use crate::value::Value;

/// Each lane's first operand. That of a lane that takes no part is unwritten.
type Offers = [Value; WARP_SIZE];

impl<'a> Executor<'_, 'a> {
    pub(super) fn arrive_at_collective(&mut self, collective: &Collective, lanes: u32) -> Outcome {
        for lane in Lanes(lanes) {
            let members = self.decisive(lane, collective.members, "a mask of lanes")? as u32;
            if members >> lane & 1 == 0 {
                let detail = format!("lane {lane} is not among its own members, {members:#010x}");
                return Err(self.finding(Kind::DivergentBarrier, lane, detail).into());
            }
            self.thread(lane).members = members;
        }
        self.block.warps[self.warp].at_collective |= lanes;
        self.complete_collectives()
    }

    /// Lanes may meet from different instructions, if those are of one kind.
    fn collective_of(&mut self, lane: usize) -> &'a Collective {
        let program = self.grid.job.program;
        match &program.code[self.thread(lane).pc as usize].operation {
            Operation::Collective(collective) => collective,
            _ => unreachable!("a thread waits at its instruction"),
        }
    }

    /// Executes each collective whose members have all come or have exited.
    pub(super) fn complete_collectives(&mut self) -> Outcome {
        let warp = self.block.warps[self.warp];
        let mut open = warp.at_collective;
        while open != 0 {
            let leader = first(open);
            let members = self.thread(leader).members & warp.alive;
            let (collective, pc) = (self.collective_of(leader), self.thread(leader).pc);
            let mut alike = 0;
            for lane in Lanes(members & open) {
                let has_members = self.thread(lane).members & warp.alive == members;
                let is_alike = match collective.exchange {
                    Exchange::Matrix => self.thread(lane).pc == pc,
                    exchange => self.collective_of(lane).exchange == exchange,
                };
                alike |= u32::from(has_members && is_alike) << lane;
            }
            if alike == members {
                if let Some(matrix) = &collective.matrix {
                    self.pc = pc;
                    self.matrix(matrix, members)?;
                }
                self.exchange(collective.exchange, members);
            }
            open &= !alike;
        }
        Ok(())
    }

    fn exchange(&mut self, exchange: Exchange, members: u32) {
        let mut offers = [Value::UNWRITTEN; WARP_SIZE];
        for lane in Lanes(members) {
            let [source, ..] = self.collective_of(lane).sources;
            offers[lane] = self.thread(lane).read(source);
        }
        if exchange == Exchange::Synchronize && self.grid.checks() {
            let clock = self.knowledge_of(members);
            for lane in Lanes(members) {
                self.thread(lane).view.horizon.clock = clock.clone();
            }
        }
        let common = common_result(exchange, &offers, members);
        for lane in Lanes(members) {
            let (collective, thread) = (self.collective_of(lane), self.thread(lane));
            let (result, holds) = match exchange {
                Exchange::Shuffle(mode) => {
                    let [_, offset, bounds] = collective.sources.map(|source| thread.read(source));
                    shuffle(mode, &offers, lane, offset, bounds)
                }
                Exchange::MatchAny => {
                    (Value { bits: matching(&offers, members, lane).into(), ..common }, common)
                }
                Exchange::MatchAll => (common, Value { bits: (common.bits != 0).into(), ..common }),
                Exchange::Elect => (common, Value::of((lane == first(members)).into())),
                _ => (common, common),
            };
            thread.write(collective.destination, result);
            thread.write(collective.predicate, holds);
            thread.pc += 1;
        }
        self.block.warps[self.warp].at_collective &= !members;
    }
}

fn lanes_where(offers: &Offers, members: u32, holds: impl Fn(Value) -> bool) -> u32 {
    Lanes(members).fold(0, |lanes, lane| lanes | u32::from(holds(offers[lane])) << lane)
}

fn matching(offers: &Offers, members: u32, lane: usize) -> u32 {
    lanes_where(offers, members, |offer| offer.bits == offers[lane].bits)
}

/// The result where all members get the same. Otherwise, only its poison means anything.
fn common_result(exchange: Exchange, offers: &Offers, members: u32) -> Value {
    let poisoned = lanes_where(offers, members, |offer| offer.poison != 0);
    let ballot = lanes_where(offers, members, |offer| offer.bits != 0);
    let (bits, is_settled) = match exchange {
        Exchange::Vote(Vote::Ballot) => (ballot, false),
        Exchange::Vote(Vote::All) => ((ballot == members).into(), ballot | poisoned != members),
        Exchange::Vote(Vote::Any) => ((ballot != 0).into(), ballot & !poisoned != 0),
        Exchange::Vote(Vote::Uniform) => ((ballot == 0 || ballot == members).into(), false),
        Exchange::MatchAll if matching(offers, members, first(members)) == members => {
            (members, false)
        }
        Exchange::Reduce(operation, ty) => (reduce(operation, ty, offers, members), false),
        Exchange::Elect => (first(members) as u32, true),
        _ => (0, false),
    };
    let poison = match exchange {
        Exchange::Vote(Vote::Ballot) => poisoned,
        _ if poisoned == 0 || is_settled => 0,
        _ => u32::MAX,
    };
    Value::derived(bits.into(), poison.into(), Lanes(poisoned).map(|lane| offers[lane]))
}

fn reduce(operation: Reduce, ty: Type, offers: &Offers, members: u32) -> u32 {
    let numbers = Lanes(members).map(|lane| ty.number(offers[lane].bits));
    let result = numbers.reduce(|a, b| match operation {
        Reduce::Add => a + b,
        Reduce::Min => a.min(b),
        Reduce::Max => a.max(b),
        Reduce::And => a & b,
        Reduce::Or => a | b,
        Reduce::Xor => a ^ b,
    });
    result.unwrap_or(0) as u32
}

/// The value, and whether the lane that it asks for is in range.
fn shuffle(
    mode: Shuffle,
    offers: &Offers,
    lane: usize,
    offset: Value,
    bounds: Value,
) -> (Value, Value) {
    let field = |bits: u64| (bits % WARP_SIZE as u64) as isize;
    let (own, by, segment) = (lane as isize, field(offset.bits), field(bounds.bits >> 8));
    let bound = (own & segment) | (field(bounds.bits) & !segment);
    let source = match mode {
        Shuffle::Up => own - by,
        Shuffle::Down => own + by,
        Shuffle::Butterfly => own ^ by,
        Shuffle::Index => (own & segment) | (by & !segment),
    };
    let is_in_range = if mode == Shuffle::Up { source >= bound } else { source <= bound };
    let value = offers[if is_in_range { source } else { own } as usize];
    if (offset.poison & 0x1f) | (bounds.poison & 0x1f1f) == 0 {
        return (value, Value::of(is_in_range.into()));
    }
    let poisoned = |bits| Value::derived(bits, u64::MAX, [offset, bounds]);
    (poisoned(value.bits), poisoned(is_in_range.into()))
}
