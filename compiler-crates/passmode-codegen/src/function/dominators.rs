//! Which blocks lie on every path to another, by the method of Cooper, Harvey and Kennedy.

use rustc_public::mir::{BasicBlockIdx, Body, TerminatorKind, UnwindAction};

const UNREACHED: usize = usize::MAX;

/// Where control can go next. Nothing unwinds.
pub fn successors(terminator: &TerminatorKind) -> Vec<BasicBlockIdx> {
    let mut all = terminator.successors();
    if let Some(UnwindAction::Cleanup(_)) = terminator.unwind() {
        all.pop();
    }
    all
}

pub struct Dominators {
    /// The reachable blocks in reverse postorder, where a block follows its dominators.
    pub order: Vec<BasicBlockIdx>,
    /// Each block's position in `order`.
    rank: Vec<usize>,
    /// By rank, the rank of the nearest dominator.
    parent: Vec<usize>,
}

impl Dominators {
    pub fn new(body: &Body) -> Dominators {
        let edges: Vec<_> = body.blocks.iter().map(|it| successors(&it.terminator.kind)).collect();
        let order = reverse_postorder(&edges);
        let mut rank = vec![UNREACHED; edges.len()];
        for (position, &block) in order.iter().enumerate() {
            rank[block] = position;
        }
        let mut parent = vec![UNREACHED; order.len()];
        parent[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (from, &block) in order.iter().enumerate() {
                for to in edges[block].iter().map(|&next| rank[next]) {
                    let common = match parent[to] {
                        UNREACHED => from,
                        known => common_ancestor(&parent, known, from),
                    };
                    changed |= std::mem::replace(&mut parent[to], common) != common;
                }
            }
        }
        Dominators { order, rank, parent }
    }

    /// Both blocks must be reachable. A block dominates itself.
    pub fn dominates(&self, above: BasicBlockIdx, below: BasicBlockIdx) -> bool {
        let above = self.rank[above];
        above == 0 || common_ancestor(&self.parent, above, self.rank[below]) == above
    }
}

fn common_ancestor(parent: &[usize], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if a > b { a = parent[a] } else { b = parent[b] }
    }
    a
}

fn reverse_postorder(edges: &[Vec<BasicBlockIdx>]) -> Vec<BasicBlockIdx> {
    let (mut order, mut seen) = (Vec::new(), vec![false; edges.len()]);
    let mut path = vec![(0, edges[0].iter())];
    seen[0] = true;
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&&next| !seen[next]) {
            Some(&next) => {
                seen[next] = true;
                path.push((next, edges[next].iter()));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
