//! What refers to what, and what follows from that.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::functions::FunctionId;
use super::variables::VariableId;
use crate::ir::{Effects, ReferenceId};

/// What an address belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Function(FunctionId),
    Variable(VariableId),
    /// One that concerns only the calling thread, as a substitute does.
    SystemFunction,
    /// Another module's function, or nothing at all.
    Unknown,
}

#[derive(Default)]
pub struct Graph {
    /// The addresses in a function's code, or in a variable's initial value.
    uses: HashMap<Item, Vec<Item>>,
    callers: HashMap<FunctionId, Vec<FunctionId>>,
    /// The functions that let threads communicate whatever their callees in the module do.
    communicating: Vec<FunctionId>,
}

impl Graph {
    pub fn add_uses(&mut self, user: Item, uses: Vec<Item>) {
        self.uses.insert(user, uses);
    }

    /// `references` has an item for each of the function's.
    pub fn add_function(&mut self, id: FunctionId, effects: &Effects, references: Vec<Item>) {
        if effects.communicates {
            self.mark_communication(id);
        }
        for &ReferenceId(index) in &effects.callees {
            match references[index] {
                Item::Function(callee) => self.callers.entry(callee).or_default().push(id),
                Item::SystemFunction => {}
                Item::Variable(_) | Item::Unknown => self.mark_communication(id),
            }
        }
        self.add_uses(Item::Function(id), references);
    }

    pub fn mark_communication(&mut self, id: FunctionId) {
        self.communicating.push(id);
    }

    /// The functions that can order their memory accesses with those of other threads.
    pub fn communicating(&self) -> HashSet<FunctionId> {
        closure(self.communicating.clone(), &self.callers)
    }

    pub fn reachable_from(&self, start: Item) -> HashSet<Item> {
        closure(vec![start], &self.uses)
    }
}

fn closure<T: Copy + Eq + Hash>(mut pending: Vec<T>, edges: &HashMap<T, Vec<T>>) -> HashSet<T> {
    let mut found = HashSet::new();
    while let Some(node) = pending.pop() {
        if found.insert(node)
            && let Some(next) = edges.get(&node)
        {
            pending.extend(next);
        }
    }
    found
}
