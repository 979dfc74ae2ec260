//! What came of evaluating a block, kept for every other root, instance and environment that has the same block.
//!
//! A block that reads no file is a function of the names that it looks up, and all that it yields is text that may be
//! a path. So wherever those names have the same values again, that text stands in for the evaluation.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::eval::Value;
use crate::eval::syntax::Name;
use crate::load::candidates::Candidate;
use crate::load::facts::Symbol;

/// How many are kept for one block. Each is compared at every visit.
const MOST_OUTCOMES: usize = 8;

#[derive(Default)]
pub(crate) struct Outcome {
    /// Whether the block is in a root module, whose outputs leave Terraform.
    pub(crate) is_in_root: bool,
    /// Those of the block's references that were taken to hold a path. They decide which arguments are evaluated.
    pub(crate) path_holders: Vec<Symbol>,
    /// In the order in which they were first made.
    pub(crate) lookups: Vec<Lookup>,
    /// Each with the line of its argument, from the start of the block.
    pub(crate) candidates: Vec<(u32, Candidate)>,
    /// What it took from the budget, apart from the lookups and from recording the candidates.
    pub(crate) steps: usize,
}

/// `root.names[0].names[1]…` had `value`.
pub(crate) struct Lookup {
    pub(crate) root: Name,
    pub(crate) names: Vec<Name>,
    pub(crate) value: Value,
}

/// The outcomes of one block. Threads share them, and they only ever grow.
#[derive(Default)]
pub(crate) struct Outcomes {
    has_been_visited: AtomicBool,
    first: OnceLock<Box<Link>>,
}

struct Link {
    outcome: Outcome,
    next: OnceLock<Box<Link>>,
}

impl Outcomes {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Outcome> {
        let links = std::iter::successors(self.first.get(), |link| link.next.get());
        links.map(|link| &link.outcome)
    }

    /// Whether the outcome of the visit that now starts is worth keeping. Most blocks are visited only once.
    pub(crate) fn wants_another(&self) -> bool {
        self.has_been_visited.swap(true, Ordering::Relaxed) && self.iter().count() < MOST_OUTCOMES
    }

    pub(crate) fn add(&self, outcome: Outcome) {
        let mut end = &self.first;
        while let Some(link) = end.get() {
            end = &link.next;
        }
        // If another thread has just added one, this one is only worked out again.
        end.set(Box::new(Link {
            outcome,
            next: OnceLock::new(),
        }))
        .ok();
    }
}
