//! Vector clocks that share their parts.
//!
//! A million threads can each know of all the others before them. So a clock is a persistent tree
//! with a node for each warp: a copy is a pointer, and a join visits only what differs.

use std::array;
use std::rc::Rc;

use super::Actor;
use crate::launch::{MAX_BLOCK_THREADS, WARP_SIZE};

const FANOUT: u64 = 8;
const WARPS: u64 = MAX_BLOCK_THREADS as u64 / WARP_SIZE as u64;

/// For each thread and each block, the time up to which its accesses are known to have happened.
#[derive(Clone, Default)]
pub struct Clock(Option<Rc<Node>>);

#[derive(Clone, Default)]
struct Node {
    times: [u32; WARP_SIZE],
    children: [Clock; FANOUT as usize],
}

/// The node of a block's warp. The one after the last warp stands for the whole block.
fn key(block: u32, warp: u64) -> u64 {
    u64::from(block) * (WARPS + 1) + warp
}

/// Takes the next step off a key that is not yet at its node.
fn descend(key: &mut u64) -> usize {
    let child = (*key - 1) % FANOUT;
    *key = (*key - 1) / FANOUT;
    child as usize
}

impl Clock {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn is(&self, other: &Clock) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    fn get(&self, mut key: u64, lane: usize) -> u32 {
        let mut clock = self;
        while let Some(node) = &clock.0 {
            if key == 0 {
                return node.times[lane];
            }
            clock = &node.children[descend(&mut key)];
        }
        0
    }

    fn raise(&mut self, mut key: u64, lanes: u32, time: u32) {
        let mut node = Rc::make_mut(self.0.get_or_insert_default());
        while key != 0 {
            node = Rc::make_mut(node.children[descend(&mut key)].0.get_or_insert_default());
        }
        for (lane, known) in node.times.iter_mut().enumerate() {
            if lanes >> lane & 1 == 1 {
                *known = time.max(*known);
            }
        }
    }

    pub fn of_thread(&self, Actor { block, thread }: Actor) -> u32 {
        let thread = usize::from(thread);
        self.get(key(block, (thread / WARP_SIZE) as u64), thread % WARP_SIZE)
    }

    pub fn of_block(&self, block: u32) -> u32 {
        self.get(key(block, WARPS), 0)
    }

    pub fn raise_lanes(&mut self, block: u32, warp: usize, lanes: u32, time: u32) {
        self.raise(key(block, warp as u64), lanes, time);
    }

    pub fn raise_block(&mut self, block: u32, time: u32) {
        if self.of_block(block) < time {
            self.raise(key(block, WARPS), 1, time);
        }
    }

    pub fn join(&mut self, other: &Clock) {
        if !other.is_empty() && !self.is(other) {
            *self = self.joined(other);
        }
    }

    fn joined(&self, other: &Clock) -> Clock {
        let (ours, theirs) = match (&self.0, &other.0) {
            (Some(ours), Some(theirs)) if !Rc::ptr_eq(ours, theirs) => (ours, theirs),
            (Some(_), _) => return self.clone(),
            (None, _) => return other.clone(),
        };
        let node = Node {
            times: array::from_fn(|lane| ours.times[lane].max(theirs.times[lane])),
            children: array::from_fn(|child| ours.children[child].joined(&theirs.children[child])),
        };
        // Equal nodes must become one, whichever clock asks, or later joins would visit them again.
        let mut candidates = [ours, theirs];
        candidates.sort_by_key(|node| Rc::as_ptr(node));
        let equal = candidates.into_iter().find(|old| {
            old.times == node.times && old.children.iter().zip(&node.children).all(|(a, b)| a.is(b))
        });
        Clock(Some(equal.cloned().unwrap_or_else(|| Rc::new(node))))
    }
}
