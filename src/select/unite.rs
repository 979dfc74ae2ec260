//! One answer from those for several commits, as when a push has several refs.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::report::{ListedRoot, MOST_REASONS, Report};
use crate::graph::{Graph, Order};

impl Report {
    /// Every root that either lists, in an order that suits the dependencies of both.
    ///
    /// A root that one removes and the other changes is in both `removed` and `roots`.
    pub(crate) fn unite(mut self, other: Self) -> Self {
        let graph = Graph::united(&[&self.graph, &other.graph]);
        let mut by_path = BTreeMap::new();
        for root in self.roots.drain(..).chain(other.roots) {
            let path = root.path().clone();
            let united = match by_path.remove(&path) {
                Some(earlier) => unite_root(earlier, root),
                None => root,
            };
            by_path.insert(path, united);
        }
        let waves = Order::new(&graph).waves(|id| by_path.contains_key(&graph[id].path));
        for mut root in by_path.into_values() {
            if let Some(id) = graph.find(root.path()) {
                root.wave = waves[id];
            }
            self.roots.push(root);
        }
        self.roots.sort_by_key(|root| root.wave);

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
        self.graph = Arc::new(graph);
        self
    }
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
}
