//! One answer from those for several commits, as when a push has several refs.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::report::{ListedRoot, MOST_REASONS, Report};
use crate::graph::Graph;

impl Report {
    /// Every root that either lists, in an order that suits the dependencies of both.
    ///
    /// A root that one removes and the other changes is in both `removed` and `roots`.
    pub(crate) fn unite(mut self, other: Self) -> Self {
        self.graph = Arc::new(Graph::united(&[&self.graph, &other.graph]));
        self.environments = Arc::new(Graph::united(&[&self.environments, &other.environments]));
        self.deployments = Arc::new(Graph::united(&[&self.deployments, &other.deployments]));
        self.roots = unite_namesakes(self.roots.into_iter().chain(other.roots));
        self.put_in_order();
        if let Some(skipped) = other.skipped {
            self.skipped.get_or_insert_default().extend(skipped);
        }
        self.tidy_skipped();

        for removed in other.removed_environments {
            if !self.removed_environments.contains(&removed) {
                self.removed_environments.push(removed);
            }
        }
        let mut seen = FxHashSet::default();
        self.removed.extend(other.removed);
        self.removed.retain(|root| seen.insert(root.path.clone()));
        self.unmatched.extend(other.unmatched);
        self.unmatched.sort_unstable();
        self.unmatched.dedup();
        self.add_warnings(other.warnings);
        // There is no one base or head unless the two agree on it.
        if self.base != other.base {
            self.base = None;
        }
        if self.head != other.head {
            self.head = None;
        }
        self
    }
}

/// Sorted by name.
pub(super) fn unite_namesakes(all: impl Iterator<Item = ListedRoot>) -> Vec<ListedRoot> {
    let mut by_name = BTreeMap::new();
    for listed in all {
        let name = listed.root.name();
        let united = match by_name.remove(&name) {
            Some(earlier) => unite_root(earlier, listed),
            None => listed,
        };
        by_name.insert(name, united);
    }
    by_name.into_values().collect()
}

fn unite_root(one: ListedRoot, other: ListedRoot) -> ListedRoot {
    let (mut stronger, weaker) = if other.status < one.status {
        (other, one)
    } else {
        (one, other)
    };
    for reason in weaker.reasons {
        if !stronger.reasons.contains(&reason) {
            stronger.reasons.push(reason);
        }
    }
    let beyond = stronger.reasons.len().saturating_sub(MOST_REASONS);
    stronger.reasons.truncate(MOST_REASONS);
    stronger.more_reasons = stronger.more_reasons.max(weaker.more_reasons) + beyond;
    if let (Some(own), Some(other)) = (&mut stronger.stack, weaker.stack) {
        own.absorb(other);
    }
    stronger.depends_on.extend(weaker.depends_on);
    stronger.depends_on.sort_unstable();
    stronger.depends_on.dedup();
    stronger
        .guessed_dependencies
        .extend(weaker.guessed_dependencies);
    stronger.guessed_dependencies.sort_unstable();
    stronger.guessed_dependencies.dedup();
    stronger.environments =
        unite_namesakes(stronger.environments.into_iter().chain(weaker.environments));
    stronger.units = match (stronger.units, weaker.units) {
        (Some(own), Some(other)) => Some(unite_namesakes(own.into_iter().chain(other))),
        _ => None,
    };
    stronger
}
