//! One snapshot, understood. Every command is a reading of this.

use std::sync::Arc;

use crate::dialect;
use crate::discover::{Layout, Setup, Survey, VariableFileFacts, discover};
use crate::graph::{Graph, PerDeployment, Rules};
use crate::load::{self, Loaded, Request, Store};
use crate::repo::RepoPath;

pub(crate) struct Analysis {
    pub(crate) store: Store,
    pub(crate) rules: Rules,
    pub(crate) graph: Arc<Graph>,
    pub(crate) layout: Layout,
    pub(crate) setups: PerDeployment<Setup>,
    pub(crate) loaded: PerDeployment<Arc<Loaded>>,
    /// The variable files that no root owns or reads and no `watch` names.
    pub(crate) loose_files: Vec<RepoPath>,
    /// One for every directory that holds configuration, root or not.
    pub(super) surveys: Vec<Arc<Survey>>,
}

impl Analysis {
    pub(crate) fn new(store: Store, rules: Rules) -> Self {
        let layout = Layout::of(&store.snapshot);
        tracing::debug!("{} directories hold configuration", layout.dirs.len());

        let surveys = Survey::of_each(&store, &layout.dirs, &rules);
        tracing::debug!("{} of them surveyed", surveys.len());

        let variable_files = VariableFileFacts::of_each(&store, &layout.variable_files, &rules);
        let discovery = discover(&surveys, &variable_files, &rules);
        let setups = PerDeployment::from(discovery.setups);
        let loaded = setups.par_map(|_, setup| setup.load(&store, &rules));
        tracing::debug!("{} roots", loaded.len());

        let deployments = loaded.values().iter().map(|one| one.deployment.clone());
        let graph = Graph::new(deployments.collect(), &rules.depends);
        Self {
            store,
            rules,
            graph: Arc::new(graph),
            layout,
            setups,
            loaded,
            loose_files: discovery.loose_files,
            surveys,
        }
    }

    /// A directory that is no root, evaluated as if it were one.
    pub(crate) fn load_directory(&self, dir: &RepoPath) -> Loaded {
        load_directory(&self.store, dir, &self.rules)
    }
}

pub(super) fn load_directory(store: &Store, dir: &RepoPath, rules: &Rules) -> Loaded {
    let own = store.module(dir);
    let claim = dialect::ALL
        .into_iter()
        .find(|dialect| dialect.claims(&own));
    load::load(
        store,
        claim.unwrap_or(dialect::PLAIN),
        &Request::plain(dir, rules),
    )
}
