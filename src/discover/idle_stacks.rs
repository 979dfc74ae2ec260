//! A Terramate stack that is no root is never listed. What it says goes to the roots on either side of it.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::setup::LoadedRoot;
use crate::dialect;
use crate::eval::syntax::Document;
use crate::graph::{
    Aspect, Dependency, Deployment, DeploymentId, Effect, FileGlob, FileSet, Graph, Input, Inputs,
    Reference, Referent, Relation, Rules, ScopeId, Via, Widening,
};
use crate::load::{Loaded, Store};
use crate::repo::RepoPath;

/// Gives each of `roots`, which are sorted by path, what it gets through such stacks.
pub(crate) fn pass_through_idle_stacks(
    store: &Store,
    tool_files: &[RepoPath],
    mut roots: Vec<LoadedRoot>,
) -> Vec<LoadedRoot> {
    let is_root = |dir: &RepoPath| {
        let found = roots.binary_search_by(|root| root.whole.deployment.path.cmp(dir));
        found.is_ok()
    };
    let idle = dialect::idle_stacks(store, tool_files, is_root);
    if idle.is_empty() {
        return roots;
    }

    let wholes = roots.iter().map(|root| &root.whole.deployment);
    let all = wholes.chain(idle.iter().map(|stack| &stack.deployment));
    let graph = Graph::new(all.cloned().collect(), &Rules::default());
    let with_id = |stack: Loaded| Some((graph.find(&stack.deployment.path)?, stack));
    let stacks = Stacks {
        idle: idle.into_iter().filter_map(with_id).collect(),
        graph,
    };
    for root in &mut roots {
        let Some(passed) = stacks.passed_to(&root.whole.deployment.path) else {
            continue;
        };
        let parts = root.units.iter_mut().flatten();
        for loaded in parts.chain(&mut root.environments).chain([&mut root.whole]) {
            *loaded = Arc::new(passed.added_to(loaded));
        }
    }
    roots
}

struct Stacks {
    /// The roots and the idle stacks.
    graph: Graph,
    idle: FxHashMap<DeploymentId, Loaded>,
}

/// What one root gets.
#[derive(Default)]
struct Passed {
    /// Those of the idle stacks that want it.
    inputs: Inputs,
    widenings: Vec<Widening>,
    /// Their Terramate files, so that a syntax error there is reported for the root.
    documents: Vec<(RepoPath, Arc<Document>)>,
    /// To the roots that lie behind idle stacks.
    references: Vec<Reference>,
}

/// One edge on a way from a root through idle stacks.
struct Hop<'a> {
    from: DeploymentId,
    to: DeploymentId,
    dependency: &'a Dependency,
}

impl Stacks {
    /// `None` when that is nothing.
    fn passed_to(&self, dir: &RepoPath) -> Option<Passed> {
        let root = self.graph.find(dir)?;
        let mut passed = Passed::default();
        for hop in self.hops_from(root, Effect::orders) {
            if !self.idle.contains_key(&hop.to) {
                passed.references.push(self.refer(&hop, Relation::After));
            }
        }

        let mut scopes = FxHashMap::default();
        for hop in self.hops_from(root, Effect::selects) {
            if let Some(stack) = self.idle.get(&hop.to) {
                let scope = scopes.get(&hop.from).copied().unwrap_or(ScopeId::ROOT);
                scopes.insert(hop.to, passed.take_in(stack, hop.dependency, scope));
            } else {
                passed.references.push(self.refer(&hop, Relation::WantedBy));
            }
        }
        let is_empty = passed.references.is_empty() && passed.inputs.iter().next().is_none();
        (!is_empty).then_some(passed)
    }

    /// The shortest way, along edges with an effect that `counts`, to each idle stack and each root right behind one.
    fn hops_from(&self, root: DeploymentId, counts: fn(Effect) -> bool) -> Vec<Hop<'_>> {
        let mut hops = Vec::new();
        let mut seen = FxHashSet::from_iter([root]);
        let mut waiting = VecDeque::from([root]);
        while let Some(from) = waiting.pop_front() {
            for (to, dependency) in self.graph.edges_from(from) {
                let is_idle = self.idle.contains_key(&to);
                // An idle stack has no state, whatever a key suggests.
                let is_followed = counts(dependency.effect) && dependency.via != Via::RemoteState;
                if is_followed && (is_idle || from != root) && seen.insert(to) {
                    hops.push(Hop {
                        from,
                        to,
                        dependency,
                    });
                    if is_idle {
                        waiting.push_back(to);
                    }
                }
            }
        }
        hops
    }

    fn refer(&self, hop: &Hop<'_>, relation: Relation) -> Reference {
        Reference {
            to: Referent::Directory(self.graph[hop.to].path.clone()),
            relation,
            site: hop.dependency.site.clone(),
            is_optional: true,
        }
    }
}

impl Passed {
    /// Adds the inputs of `stack` behind a step in `scope`, and gives the scope that they are in.
    fn take_in(&mut self, stack: &Loaded, step: &Dependency, scope: ScopeId) -> ScopeId {
        self.documents.extend_from_slice(&stack.usage.documents);
        let stack = &stack.deployment;
        let opened = self.inputs.new_scope();
        self.inputs.push(Input {
            scope,
            opens: Some(opened),
            via: step.via,
            site: Some(step.site.clone()),
            files: FileSet::Glob(Arc::new(FileGlob::all_of(stack.path.clone()))),
            aspect: Aspect::Route,
            is_guess: false,
            is_incidental: false,
        });
        self.inputs.absorb(&stack.inputs, opened);
        self.widenings.extend_from_slice(&stack.widenings);
        opened
    }

    fn added_to(&self, loaded: &Loaded) -> Loaded {
        let mut deployment = Deployment::clone(&loaded.deployment);
        deployment.inputs.absorb(&self.inputs, ScopeId::ROOT);
        deployment.widenings.extend_from_slice(&self.widenings);
        deployment.references.extend_from_slice(&self.references);
        let mut usage = loaded.usage.clone();
        usage.documents.extend_from_slice(&self.documents);
        Loaded {
            deployment: Arc::new(deployment),
            usage,
        }
    }
}
