//! Runs one block at a time, with its threads as fibers that take turns where they meet.
//!
//! A block never leaves its OS thread, because its static shared memory is thread-local.

use std::array;
use std::ops::Range;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use passmode_protocol::DYNAMIC_SHARED_ALIGN;
use passmode_protocol::cpu::{Collective, Thread, WARP_SIZE};

use super::grid::{Launch, coordinates};
use crate::backend::Byte;
use crate::{Error, Result};

const LANES: usize = WARP_SIZE as usize;
/// Twice the local memory that CUDA allows a thread. Only the pages in use take up memory.
const STACK_BYTES: usize = 1 << 20;

type Fiber = Coroutine<u32, Request, (), DefaultStack>;

#[derive(Clone, Copy)]
struct Request {
    collective: Collective,
    value: u32,
    lane: u32,
}

impl Request {
    /// The lanes of a ballot that names them.
    fn members(self) -> Option<u32> {
        (self.collective == Collective::Ballot && self.lane != 0).then_some(self.lane)
    }
}

/// What each lane of a warp waits for, unless it has returned.
type Requests = [Option<Request>; LANES];

fn lanes_where(lanes: &Requests, test: impl Fn(Request) -> bool) -> u32 {
    (0..LANES).map(|lane| u32::from(lanes[lane].is_some_and(&test)) << lane).sum()
}

/// The lanes of a ballot that names its members, if all of those have arrived or returned.
fn complete_ballot(lanes: &Requests) -> Option<u32> {
    lanes.iter().filter_map(|request| (*request)?.members()).find_map(|members| {
        let arrived = lanes_where(lanes, |request| request.members() == Some(members));
        (arrived == members & lanes_where(lanes, |_| true)).then_some(arrived)
    })
}

/// The kernel knows only the first field, from whose address `meet` finds the second.
#[repr(C)]
struct Context {
    thread: Thread,
    yielder: *const Yielder<u32, Request>,
}

unsafe extern "C" fn meet(
    thread: *const Thread,
    collective: Collective,
    value: u32,
    lane: u32,
) -> u32 {
    // SAFETY: a kernel passes the pointer that its entry got, to a `Context` on this fiber's stack.
    let yielder = unsafe { &*(*thread.cast::<Context>()).yielder };
    yielder.suspend(Request { collective, value, lane })
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct SharedChunk([Byte; DYNAMIC_SHARED_ALIGN]);

const _: () = assert!(align_of::<SharedChunk>() == DYNAMIC_SHARED_ALIGN);

pub struct Worker<'a> {
    launch: &'a Launch<'a>,
    shared: Vec<SharedChunk>,
    /// By thread number; `None` once a thread has returned.
    waiting: Vec<Option<(Fiber, Request)>>,
    /// Threads that never meet all run on one stack, one after the other.
    spare_stacks: Vec<DefaultStack>,
}

impl<'a> Worker<'a> {
    pub fn new(launch: &'a Launch<'a>) -> Worker<'a> {
        let chunks = (launch.grid.shared_bytes as usize).div_ceil(size_of::<SharedChunk>());
        let threads: u32 = launch.grid.threads.iter().product();
        Worker {
            launch,
            shared: vec![SharedChunk([Byte::uninit(); _]); chunks],
            waiting: (0..threads).map(|_| None).collect(),
            spare_stacks: Vec::new(),
        }
    }

    pub fn run(&mut self, block: [u32; 3]) -> Result<()> {
        let count = self.waiting.len();
        let warps = (0..count).step_by(LANES).map(|first| first..count.min(first + LANES));
        for warp in warps.clone() {
            warp.clone().try_for_each(|number| self.start(block, number))?;
            self.reach_barrier(block, warp)?;
        }
        while self.waiting.iter().any(Option::is_some) {
            for warp in warps.clone() {
                warp.clone().for_each(|number| self.wake(number, |_| 0));
                self.reach_barrier(block, warp)?;
            }
        }
        Ok(())
    }

    fn start(&mut self, block_index: [u32; 3], number: usize) -> Result<()> {
        let Launch { entry, arguments, grid, .. } = *self.launch;
        let thread = Thread {
            thread_index: coordinates(number as u64, grid.threads),
            block_index,
            block_size: grid.threads,
            grid_size: grid.blocks,
            dynamic_shared: self.shared.as_mut_ptr().cast(),
            meet,
        };
        let stack = self.spare_stacks.pop().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
        let stack = stack.map_err(|_| Error::OutOfMemory(STACK_BYTES))?;
        let fiber = Fiber::with_stack(stack, move |yielder, _| {
            let context = Context { thread, yielder };
            // SAFETY: whoever made the `Launch` answers for this call; `context` outlives it.
            unsafe { entry(arguments, (&raw const context).cast()) }
        });
        self.resume(number, fiber, 0);
        Ok(())
    }

    fn resume(&mut self, number: usize, mut fiber: Fiber, reply: u32) {
        match fiber.resume(reply) {
            CoroutineResult::Yield(request) => self.waiting[number] = Some((fiber, request)),
            CoroutineResult::Return(()) => self.spare_stacks.push(fiber.into_stack()),
        }
    }

    fn wake(&mut self, number: usize, reply: impl Fn(Request) -> u32) {
        if let Some((fiber, request)) = self.waiting[number].take() {
            self.resume(number, fiber, reply(request));
        }
    }

    /// Serves a warp's own collectives until each of its threads is at the barrier or has returned.
    fn reach_barrier(&mut self, block: [u32; 3], warp: Range<usize>) -> Result<()> {
        loop {
            let waiting = &self.waiting[warp.clone()];
            let lanes: Requests = array::from_fn(|lane| Some(waiting.get(lane)?.as_ref()?.1));
            let votes = || lanes_where(&lanes, |request| request.value != 0);
            if let Some(members) = complete_ballot(&lanes) {
                let votes = votes() & members;
                for number in warp.clone().filter(|number| members >> (number % LANES) & 1 == 1) {
                    self.wake(number, |_| votes);
                }
                continue;
            }
            let mut present = warp.clone().zip(lanes).filter_map(|(n, it)| Some((n, it?)));
            let Some(first @ (_, request)) = present.next() else { return Ok(()) };
            let meeting = |request: Request| (request.collective, request.members());
            if let Some(second) = present.find(|(_, other)| meeting(*other) != meeting(request)) {
                let [first, second] = [first, second].map(|(number, it)| (number, noun(it)));
                let kernel = self.launch.kernel.into();
                return Err(Error::Deadlock { kernel, block, first, second });
            }
            let votes = match request.collective {
                Collective::Barrier => return Ok(()),
                Collective::Shuffle => None,
                Collective::Ballot => Some(votes()),
            };
            let shuffled = |own: Request| lanes[own.lane as usize % LANES].unwrap_or(own).value;
            warp.clone().for_each(|number| self.wake(number, |own| votes.unwrap_or(shuffled(own))));
        }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        for (fiber, _) in self.waiting.iter_mut().flatten() {
            // SAFETY: the stack holds only a kernel's frames, which own nothing outside the launch.
            unsafe { fiber.force_reset() }
        }
    }
}

fn noun(request: Request) -> &'static str {
    match request.collective {
        Collective::Barrier => "barrier",
        Collective::Shuffle => "shuffle",
        Collective::Ballot if request.members().is_some() => "meeting of some lanes",
        Collective::Ballot => "vote",
    }
}
