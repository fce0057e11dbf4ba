//! The race check against the ISA's causality order, on programs that are made by rule.

use std::fmt::Write;

use fastrand::Rng;

use crate::program::{Program, assert_all, options};
use crate::seeded_count;

/// How far a pattern's order reaches.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    Nothing,
    Block,
    Grid,
}

/// Ways to set the flag at `%out+4`.
const RELEASES: [(&str, Reach); 14] = [
    ("st.release.gpu.global.u32 FLAG, 1;", Reach::Grid),
    ("st.release.cta.global.u32 FLAG, 1;", Reach::Block),
    ("red.release.sys.global.add.u32 FLAG, 1;", Reach::Grid),
    ("atom.acq_rel.gpu.global.cas.b32 %r1, FLAG, 0, 1;", Reach::Grid),
    ("fence.acq_rel.gpu; st.relaxed.gpu.global.u32 FLAG, 1;", Reach::Grid),
    ("fence.release.gpu; atom.global.exch.b32 %r1, FLAG, 1;", Reach::Grid),
    ("membar.gl; st.volatile.global.u32 FLAG, 1;", Reach::Grid),
    ("membar.cta; st.volatile.global.u32 FLAG, 1;", Reach::Block),
    ("st.release.gpu.global.u32 FLAG, 0; st.relaxed.gpu.global.u32 FLAG, 1;", Reach::Grid),
    ("fence.acq_rel.gpu; fence.acq_rel.cta; st.relaxed.gpu.global.u32 FLAG, 1;", Reach::Grid),
    ("st.relaxed.gpu.global.u32 FLAG, 1;", Reach::Nothing),
    ("st.volatile.global.u32 FLAG, 1; fence.acq_rel.gpu;", Reach::Nothing),
    ("fence.acquire.gpu; st.relaxed.gpu.global.u32 FLAG, 1;", Reach::Nothing),
    ("atom.acquire.gpu.global.exch.b32 %r1, FLAG, 1;", Reach::Nothing),
];

/// Ways to poll it, and what follows once it is set.
const ACQUIRES: [(&str, &str, Reach); 11] = [
    ("ld.acquire.sys.global.u32 %r1, FLAG;", "", Reach::Grid),
    ("ld.acquire.cta.global.u32 %r1, FLAG;", "", Reach::Block),
    ("atom.acquire.gpu.global.cas.b32 %r1, FLAG, 5, 5;", "", Reach::Grid),
    ("ld.relaxed.gpu.global.u32 %r1, FLAG;", "fence.acquire.gpu;", Reach::Grid),
    ("ld.relaxed.gpu.global.u32 %r1, FLAG;", "ld.acquire.gpu.global.u32 %r1, FLAG;", Reach::Grid),
    ("ld.volatile.global.u32 %r1, FLAG;", "fence.acq_rel.cta; fence.acq_rel.gpu;", Reach::Grid),
    ("atom.global.or.b32 %r1, FLAG, 0;", "fence.acq_rel.cta;", Reach::Block),
    ("ld.volatile.global.u32 %r1, FLAG;", "", Reach::Nothing),
    ("ld.relaxed.gpu.global.u32 %r1, FLAG;", "fence.release.gpu;", Reach::Nothing),
    (
        "ld.relaxed.gpu.global.u32 %r1, FLAG;",
        "ld.acquire.gpu.global.u32 %r1, [%in];",
        Reach::Nothing,
    ),
    ("atom.release.gpu.global.add.u32 %r1, FLAG, 0;", "", Reach::Nothing),
];

#[test]
fn a_message_needs_a_release_and_an_acquire_that_both_reach() {
    let mut programs = Vec::new();
    for (launch, needed) in [("threads 2", Reach::Block), ("blocks 2", Reach::Grid)] {
        for (release, released) in RELEASES {
            for (poll, then, acquired) in ACQUIRES {
                let body = format!(
                    "setp.eq.u32 %p1, %i, 1;\n@%p1 bra WAIT;\nst.global.u32 [%out], 7;\n{release}\nret;
                    WAIT: {poll}\nsetp.eq.u32 %p1, %r1, 0;\n@%p1 bra WAIT;\n{then}
                    ld.global.u32 %r1, [%out];\nst.global.u32 [%out+8], %r1;"
                );
                let ordered = released >= needed && acquired >= needed;
                let outcome = if ordered { "out 7 1 7" } else { "finds Race" };
                let title = format!("{launch}: `{release}` and `{poll} {then}`");
                let body = body.replace("FLAG", "[%out+4]");
                programs.push(Program::new(&title, &format!("{launch}; {outcome}"), &body));
            }
        }
    }
    assert_all(&programs);
}

/// The threads that act, in two blocks of 64.
const ACTORS: [u32; 7] = [0, 1, 2, 32, 33, 64, 96];

/// For each actor, how many of its accesses are known to have happened.
type Clock = [usize; ACTORS.len()];

#[derive(Clone, Copy)]
struct Access {
    actor: usize,
    time: usize,
    at: u32,
    size: u32,
    writes: bool,
    atomic: bool,
}

/// A program under construction, in which each step is ordered the same way in every run.
#[derive(Default)]
struct Model {
    clocks: [Clock; ACTORS.len()],
    accesses: Vec<Access>,
    flags: u32,
    body: String,
}

impl Model {
    /// Adds `ptx`, which runs in the threads that are `chosen` among the actors.
    fn emit(&mut self, chosen: &[usize], ptx: &str) {
        self.body += "mov.pred %p0, 0;\n";
        for &actor in chosen {
            writeln!(self.body, "setp.eq.or.u32 %p0, %i, {}, %p0;", ACTORS[actor]).unwrap();
        }
        writeln!(self.body, "{ptx}").unwrap();
    }

    fn learn(&mut self, to: usize, from: usize) {
        self.clocks[to] = std::array::from_fn(|i| self.clocks[to][i].max(self.clocks[from][i]));
    }

    fn meet(&mut self, members: &[usize]) {
        for &member in members {
            self.learn(members[0], member);
        }
        for &member in members {
            self.learn(member, members[0]);
        }
    }

    fn synchronize(&mut self, rng: &mut Rng) {
        match rng.u8(..6) {
            0 => {
                self.body += "bar.sync 0;\n";
                self.meet(&[0, 1, 2, 3, 4]);
                self.meet(&[5, 6]);
            }
            1 | 2 => {
                let groups: [&[usize]; 5] = [&[0, 1], &[1, 2], &[0, 2], &[0, 1, 2], &[3, 4]];
                let members = rng.choice(groups).unwrap();
                let mask: u32 = members.iter().map(|&actor| 1 << (ACTORS[actor] % 32)).sum();
                self.emit(members, &format!("@%p0 bar.warp.sync {mask};"));
                self.meet(members);
            }
            _ => self.signal(rng),
        }
    }

    /// One actor sets a new flag, for which another waits.
    fn signal(&mut self, rng: &mut Rng) {
        let (from, to) = (rng.usize(..ACTORS.len()), rng.usize(..ACTORS.len()));
        let near = ACTORS[from] / 64 == ACTORS[to] / 64;
        let scope = if near && rng.bool() { "cta" } else { "gpu" };
        self.flags += 1;
        let (flag, wait) = (format!("[%out+{}]", 512 + 4 * self.flags), self.flags);
        let fence = format!("@%p0 fence.acq_rel.{scope};");
        let (before, store) = if rng.bool() { (&*fence, "relaxed") } else { ("", "release") };
        let (after, load) = if rng.bool() { (&*fence, "relaxed") } else { ("", "acquire") };
        self.emit(&[from], &format!("{before} @%p0 st.{store}.{scope}.global.u32 {flag}, 1;"));
        let poll =
            format!("WAIT{wait}: mov.u32 %r1, 1; @%p0 ld.{load}.{scope}.global.u32 %r1, {flag};");
        self.emit(&[to], &format!("{poll} setp.eq.u32 %p1, %r1, 0; @%p1 bra WAIT{wait}; {after}"));
        self.learn(to, from);
    }

    fn draw(&self, rng: &mut Rng) -> Access {
        let (actor, atomic) = (rng.usize(..ACTORS.len()), rng.u8(..5) == 0);
        let size = if atomic { 4 } else { rng.choice([1, 2, 4, 4, 4, 8]).unwrap() };
        let (at, writes) = (rng.u32(..8 / size) * size, atomic || rng.u8(..3) == 0);
        Access { actor, time: self.clocks[actor][actor] + 1, at, size, writes, atomic }
    }

    fn races(&self, new: Access) -> usize {
        let races = |old: &&Access| {
            let overlap = old.at < new.at + new.size && new.at < old.at + old.size;
            let conflict = (old.writes || new.writes) && !(old.atomic && new.atomic);
            overlap && conflict && old.time > self.clocks[new.actor][old.actor]
        };
        self.accesses.iter().filter(races).count()
    }

    fn perform(&mut self, access: Access) {
        let (bits, at) = (8 * access.size, access.at);
        let ptx = match access {
            Access { atomic: true, .. } => format!("@%p0 red.global.add.u32 [%in+{at}], 1;"),
            Access { writes: true, .. } => format!("@%p0 st.global.u{bits} [%in+{at}], 1;"),
            _ => format!(
                "@%p0 ld.global.u{bits} %d1, [%in+{at}]; @%p0 st.global.u64 [%fresh+{}], %d1;",
                8 * access.actor
            ),
        };
        self.emit(&[access.actor], &ptx);
        self.clocks[access.actor][access.actor] = access.time;
        self.accesses.push(access);
    }

    /// What is wrong with the simulator's verdict, if anything.
    fn failure(&self, seed: u64, racy: bool) -> Option<String> {
        let outcome =
            if racy { "finds Race".to_owned() } else { format!("out 0*129 1*{}", self.flags) };
        let program = Program::new("", &format!("blocks 2; threads 64; {outcome}"), &self.body);
        let why = program.mismatch(&program.run(options(seed)))?;
        Some(format!("seed {seed}: {why}\n{}", self.body))
    }
}

/// Each program is free of races, until one more access races with exactly one before it.
#[test]
fn random_programs_race_exactly_where_the_model_does() {
    let (mut failures, mut racy) = (Vec::new(), 0);
    let count = seeded_count(400);
    for seed in 0..count {
        let (mut rng, mut model) = (Rng::with_seed(seed), Model::default());
        for _ in 0..rng.usize(5..60) {
            let access = model.draw(&mut rng);
            if rng.u8(..3) == 0 {
                model.synchronize(&mut rng);
            } else if model.races(access) == 0 {
                model.perform(access);
            }
        }
        failures.extend(model.failure(seed, false));
        let last = (0..50).map(|_| model.draw(&mut rng)).find(|&access| model.races(access) == 1);
        if let Some(access) = last {
            model.perform(access);
            failures.extend(model.failure(seed, true));
            racy += 1;
        }
    }
    failures.sort_by_key(String::len);
    assert!(racy > count / 2, "only {racy} of {count} programs have a race");
    assert!(failures.is_empty(), "{} failed; the shortest is {}", failures.len(), failures[0]);
}
