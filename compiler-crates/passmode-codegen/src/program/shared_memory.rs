//! The limit on a kernel's static shared memory.

use super::diagnostics::Site;
use super::functions::{Functions, Role};
use super::graph::{Graph, Item};
use super::variables::Variables;
use crate::error::Failure;
use crate::target::SharedMemory;

/// Gives the kernels that exceed it.
pub fn fit(
    target: &SharedMemory,
    functions: &Functions,
    variables: &mut Variables,
    graph: &Graph,
) -> Vec<(Failure, Site)> {
    let mut failures = Vec::new();
    let Some(limit) = target.limit.filter(|_| !variables.shared.is_empty()) else {
        return failures;
    };
    for (id, kernel) in functions.iter().filter(|(_, function)| function.role == Role::Kernel) {
        let reached = graph.reachable_from(Item::Function(id));
        let own = variables.shared.iter().filter(|(id, _)| reached.contains(&Item::Variable(*id)));
        let total = own.map(|(_, size)| size).sum();
        if total > limit {
            failures.push((Failure::SharedMemory(total, limit), Site::root(kernel.def.span())));
        }
    }
    failures
}
