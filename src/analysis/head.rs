//! One snapshot, understood. Every command is a reading of this.

use std::sync::Arc;

use anyhow::Result;

use crate::declared::{self, Archive, Workspace};
use crate::dialect::{self, AtmosConfiguration};
use crate::discover::{
    self, Layout, LoadedRoot, SettingsFile, Setup, StatedEnvironments, Survey, discover,
    pass_through_idle_stacks,
};
use crate::graph::{AmbiguousReads, DeploymentId, Graph, PerDeployment, Rules};
use crate::load::walk::Observer;
use crate::load::{self, Dialect, Loaded, Request, Store};
use crate::repo::RepoPath;
use crate::select::Graphs;

pub(crate) struct Analysis {
    pub(crate) store: Store,
    pub(crate) rules: Rules,
    /// The roots, each taken as a whole. Ids in the fields below are this graph's.
    pub(crate) graph: Arc<Graph>,
    /// Each environment of each root on its own, and each root that has none.
    pub(crate) environments: Arc<Graph>,
    /// The same with each unit of a Terragrunt stack on its own. These are what is selected.
    pub(crate) deployments: Arc<Graph>,
    pub(crate) layout: Layout,
    pub(crate) loaded: PerDeployment<LoadedRoot>,
    pub(super) setups: PerDeployment<Setup>,
    pub(super) stated: StatedEnvironments,
    /// The variable files that no root owns or reads and no `watch` names.
    pub(crate) loose_files: Vec<RepoPath>,
    pub(crate) atmos: Vec<AtmosConfiguration>,
    /// One for every directory that holds configuration, root or not.
    pub(super) surveys: Vec<Arc<Survey>>,
}

impl Analysis {
    /// Fails on a mistake in an `environments` block.
    pub(crate) fn new(store: Store, rules: Rules) -> Result<Self> {
        let layout = Layout::of(&store.snapshot);
        tracing::debug!("{} directories hold configuration", layout.dirs.len());

        let surveys = Survey::of_each(&store, &layout.dirs, &rules);
        tracing::debug!("{} of them surveyed", surveys.len());

        let roots = discover::roots(&surveys, &rules);
        let stated = StatedEnvironments::read(&store, &roots)?;
        let files = SettingsFile::of_each(&store, &layout.settings_files, &rules);
        let discovery = discover(&roots, &files, &stated, &rules);
        let setups = PerDeployment::from(discovery.setups);
        let loaded = setups.par_map(|_, setup| setup.load(&store, &rules));
        let loaded = pass_through_idle_stacks(&store, &layout.tool_files, loaded.into_values());
        let loaded = PerDeployment::from(loaded);
        tracing::debug!("{} roots", loaded.len());

        let graphs = graphs(loaded.values(), &rules);
        Ok(Self {
            atmos: dialect::atmos_configurations(&store, &layout.tool_files),
            store,
            rules,
            graph: graphs.roots,
            environments: graphs.environments,
            deployments: graphs.deployments,
            layout,
            loaded,
            setups,
            stated,
            loose_files: discovery.loose_files,
            surveys,
        })
    }

    pub(crate) fn graphs(&self) -> Graphs {
        Graphs {
            roots: self.graph.clone(),
            environments: self.environments.clone(),
            deployments: self.deployments.clone(),
        }
    }

    pub(crate) fn archives(&self, root: DeploymentId) -> Vec<Archive> {
        declared::archives(&self.loaded[root].whole, |observer| {
            self.observe(root, observer)
        })
    }

    pub(crate) fn workspaces(&self, root: DeploymentId) -> Vec<Workspace> {
        declared::workspaces(&self.loaded[root].whole, |observer| {
            self.observe(root, observer)
        })
    }

    fn observe(&self, root: DeploymentId, observer: &dyn Observer) {
        self.setups[root].observe(&self.store, &self.rules, observer);
    }

    /// A directory that is no root, evaluated as if it were one.
    pub(crate) fn load_directory(&self, dir: &RepoPath) -> Loaded {
        load::load(
            &self.store,
            self.dialect_of(dir),
            &Request::plain(dir, &self.rules),
        )
    }

    pub(super) fn dialect_of(&self, dir: &RepoPath) -> &'static dyn Dialect {
        let claims = dialect::claims(&self.store, &self.store.module(dir));
        claims.first().copied().unwrap_or(dialect::PLAIN)
    }
}

/// Without environments and units, all three are one graph.
pub(super) fn graphs(roots: &[LoadedRoot], rules: &Rules) -> Graphs {
    let as_loaded = |of_root: fn(&LoadedRoot) -> &[Arc<Loaded>]| {
        let all = roots.iter().flat_map(of_root);
        all.map(|loaded| loaded.deployment.clone())
    };
    let ambiguous = AmbiguousReads::among(
        &as_loaded(LoadedRoot::deployments)
            .collect::<Vec<_>>()
            .into(),
    );
    let nodes = |of_root| {
        as_loaded(of_root)
            .map(|deployment| ambiguous.widen(deployment))
            .collect()
    };
    let deployments = Arc::new(Graph::new(nodes(LoadedRoot::deployments), rules));
    let environments = if roots.iter().all(|root| root.units.is_none()) {
        deployments.clone()
    } else {
        Arc::new(deployments.gathered_into(nodes(LoadedRoot::environments_or_whole)))
    };
    let wholes = if roots.iter().all(|root| root.environments.is_empty()) {
        environments.clone()
    } else {
        Arc::new(environments.gathered_into(nodes(|root| std::slice::from_ref(&root.whole))))
    };
    Graphs {
        roots: wholes,
        environments,
        deployments,
    }
}
