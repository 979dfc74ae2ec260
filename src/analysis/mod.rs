//! Joins the parts: loads the head into a graph, asks the base what only it can tell, and hands both to `select`.

mod comparison;
mod digest;
mod history;
mod loose;
mod moves;
mod stacks;
mod stale;

use std::sync::Arc;

pub(crate) use comparison::{Comparison, syntax_warning};
pub(crate) use digest::Digests;
pub(crate) use loose::Declarations;
use rayon::prelude::*;

use crate::graph::{Graph, Rules};
use crate::load::{Candidate, Store, roots_among};
use crate::repo::RepoPath;

/// One snapshot, understood. Every command is a reading of this.
pub(crate) struct Analysis {
    pub(crate) store: Store,
    pub(crate) rules: Rules,
    pub(crate) graph: Arc<Graph>,
    /// What the loader knows of each of the graph's roots, in the same order.
    pub(crate) roots: Vec<Arc<Candidate>>,
    /// Every directory that was evaluated, root or not.
    candidates: Vec<Arc<Candidate>>,
    /// The variable files that no root owns or reads and no `watch` names.
    pub(crate) loose_files: Vec<RepoPath>,
}

impl Analysis {
    pub(crate) fn new(store: Store, rules: Rules) -> Self {
        let dirs = &store.layout().dirs;
        tracing::debug!("{} directories hold configuration", dirs.len());
        let candidates: Vec<Arc<Candidate>> = dirs
            .par_iter()
            .filter_map(|dir| Candidate::find(&store, dir, &rules).map(Arc::new))
            .collect();
        tracing::debug!("{} of them evaluated", candidates.len());
        let mut roots = roots_among(&store, &rules, &candidates, |_| true);
        roots.sort_by(|a, b| a.root.path.cmp(&b.root.path));
        let loose_files = loose::find(&store, &rules, &roots);
        loose::add_values(&store, &rules, &loose_files, &mut roots);
        let graph = Graph::new(
            roots
                .iter()
                .map(|candidate| candidate.root.clone())
                .collect(),
            &rules.depends,
        );
        tracing::debug!("{} roots", roots.len());
        Self {
            store,
            rules,
            graph: Arc::new(graph),
            roots,
            candidates,
            loose_files,
        }
    }
}
