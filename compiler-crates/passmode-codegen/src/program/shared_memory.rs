//! The limit on a kernel's static shared memory.

use std::cmp::Reverse;

use super::diagnostics::Site;
use super::functions::{Functions, Role};
use super::graph::{Graph, Item};
use super::variables::Variables;
use crate::error::Failure;
use crate::target::SharedMemory;

/// LLVM may raise a variable's alignment as far as that of the widest vector access.
const WIDEST_ACCESS: u64 = 32;

/// Gives the kernels that exceed it. Where padding could make the difference, the variables are
/// pinned, so that they lie in the order in which the module has them: the most aligned first.
pub fn fit(
    target: &SharedMemory,
    functions: &Functions,
    variables: &mut Variables,
    graph: &Graph,
) -> Vec<(Failure, Site)> {
    let mut failures = Vec::new();
    let mut statics = variables.shared.clone();
    let (Some(limit), [_, ..]) = (target.limit, &statics[..]) else { return failures };
    statics.sort_by_key(|(id, _)| Reverse(variables.get(*id).align));
    for (id, kernel) in functions.iter().filter(|(_, function)| function.role == Role::Kernel) {
        let reached = graph.reachable_from(Item::Function(id));
        let own = statics.iter().filter(|(id, _)| reached.contains(&Item::Variable(*id)));
        let (mut in_order, mut at_worst) = (0_u64, 0);
        for &(id, size) in own.clone() {
            let align = variables.get(id).align;
            // One of no bytes takes one.
            let size = size.max(1);
            in_order = in_order.next_multiple_of(align) + size;
            at_worst += align.max(WIDEST_ACCESS) - 1 + size;
        }
        if in_order > limit {
            failures.push((Failure::SharedMemory(in_order, limit), Site::root(kernel.def.span())));
        } else if at_worst > limit {
            for &(id, _) in own {
                (target.pin)(variables.get_mut(id));
            }
        }
    }
    failures
}
