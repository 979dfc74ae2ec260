//! Makes the map, one root at a time.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::credentials::without_credentials;
use super::impact::RootId;
use super::linked_inputs::{self, LinkedInput};
use super::map::Dependency;
use super::written_calls::{self, WrittenCall};
use super::{Call, EdgeKind, Extent, Impact, Map, Read, environments};
use crate::graph::{Chains, Deployment, DeploymentName, FileSet, Input, ScopeId, Via};
use crate::load::Loaded;
use crate::repo::{RepoPath, Site};
use crate::select::group_dir;

impl Map {
    pub(crate) fn new(impact: &Impact<'_>, extent: &Extent<'_>) -> Self {
        let mapper = Mapper { impact, extent };
        let roots: Vec<RootId> = impact.roots().filter(|id| mapper.shows_root(*id)).collect();
        let mut parts: Vec<Self> = roots.into_par_iter().map(|id| mapper.of_root(id)).collect();
        if !extent.is_only_affected && mapper.shows(EdgeKind::Calls) {
            let unused = mapper.unused_dirs().into_par_iter();
            parts.par_extend(unused.filter_map(|dir| mapper.of_unused_module(dir)));
        }
        Self::united(parts)
    }
}

struct Mapper<'a> {
    impact: &'a Impact<'a>,
    extent: &'a Extent<'a>,
}

impl<'a> Mapper<'a> {
    fn shows(&self, kind: EdgeKind) -> bool {
        self.extent.edges.contains(&kind)
    }

    fn is_within_paths(&self, dir: &RepoPath) -> bool {
        self.extent.paths.iter().any(|path| path.contains(dir))
    }

    fn shows_root(&self, id: RootId) -> bool {
        if self.extent.is_only_affected && self.impact.standing(id).is_unchanged() {
            return false;
        }
        self.is_within_paths(&self.impact.deployment(id).path) && !self.impact.is_excluded(id)
    }

    /// The directories with configuration that are no root, and that no root calls.
    fn unused_dirs(&self) -> Vec<&'a RepoPath> {
        let head = self.impact.head;
        let mut used = FxHashSet::default();
        for deployment in head.graph.deployments.values() {
            used.extend(
                deployment
                    .inputs
                    .iter()
                    .filter_map(|input| input.files.module()),
            );
        }
        let excluded = head.graph.matcher(&head.rules.exclude);
        let dirs = head.layout.dirs.iter();
        dirs.filter(|dir| {
            self.is_within_paths(dir) && !used.contains(dir) && !excluded.matches(dir)
        })
        .collect()
    }

    fn of_root(&self, id: RootId) -> Map {
        let impact = self.impact;
        let deployment = impact.deployment(id);
        let parts = impact.parts(id).into_iter();
        let inputs: Vec<LinkedInput<'_>> = parts.flat_map(|part| self.shown_inputs(part)).collect();

        let mut map = Map::default();
        let node = map.node(&deployment.path);
        node.root = Some((deployment.kind, impact.standing(id)));
        node.environments = environments::of_root(impact, &deployment.path);
        node.group_dir = group_dir(&deployment.path, &impact.head.rules);
        for linked in &inputs {
            if linked.input.via == Via::Own && linked.input.opens.is_none() {
                node.changes.extend(impact.all_changed(&linked.changes));
            }
        }

        // What a removed root used is no part of the head's graph.
        let RootId::Present(present) = id else {
            return map;
        };
        if self.shows(EdgeKind::Dependencies) {
            node.dependencies = self.dependencies(id);
        }
        if self.shows(EdgeKind::Calls) {
            self.add_calls(&mut map, &impact.head.loaded[present].whole, &inputs);
        }
        if self.shows(EdgeKind::Reads) {
            self.add_reads(&mut map, deployment, &inputs);
        }
        map
    }

    /// It has calls but no reads, since without a caller the paths that it reads cannot be worked out.
    fn of_unused_module(&self, dir: &RepoPath) -> Option<Map> {
        let head = self.impact.head;
        if head.store.module(dir).files.is_empty() {
            return None;
        }
        let loaded = head.load_directory(dir);
        let mut map = Map::default();
        self.add_calls(&mut map, &loaded, &self.shown_inputs(&loaded.deployment));
        Some(map)
    }

    fn shown_inputs<'d>(&self, deployment: &'d Deployment) -> Vec<LinkedInput<'d>>
    where
        'a: 'd,
    {
        let mut inputs = linked_inputs::of(deployment, self.impact.evidence);
        let leading = scopes_leading_to_changes(&inputs);
        inputs.retain(|linked| {
            let leads_to_change = !linked.changes.is_empty()
                || linked
                    .input
                    .opens
                    .is_some_and(|scope| leading.contains(&scope));
            leads_to_change || (linked.is_listed() && !self.extent.is_only_affected)
        });
        inputs
    }

    fn dependencies(&self, id: RootId) -> Vec<Dependency> {
        let mut shown = Vec::new();
        for (link, other) in self.impact.dependencies(id) {
            if !self.extent.is_only_affected || self.impact.affects_dependents(other) {
                let on = self.impact.deployment(other).path.clone();
                shown.push(Dependency {
                    link,
                    standing: self.impact.standing_of(&DeploymentName::of_root(&on)),
                    on,
                });
            }
        }
        shown
    }

    /// Adds a node for each module among `inputs`, and each call that `loaded` has to the node of its caller.
    fn add_calls(&self, map: &mut Map, loaded: &Loaded, inputs: &[LinkedInput<'_>]) {
        let mut targets_at = FxHashMap::<&Site, Vec<RepoPath>>::default();
        for linked in inputs {
            let Some(dir) = linked.input.files.module() else {
                continue;
            };
            map.node(dir)
                .changes
                .extend(self.impact.all_changed(&linked.changes));
            if let Some(site) = &linked.input.site {
                targets_at.entry(site).or_default().push(dir.clone());
            }
        }

        let calls = written_calls::of(loaded, &self.impact.head.store);
        let shared_sites = sites_of_several_calls(&calls);
        for call in &calls {
            let mut targets = targets_at.get(&call.site).cloned().unwrap_or_default();
            if shared_sites.contains(&call.site) {
                targets.retain(|dir| call.may_lead_to(dir));
            }
            if self.extent.is_only_affected && targets.is_empty() {
                continue;
            }
            map.node(&call.caller).calls.push(Call {
                site: call.site.clone(),
                via: call.via,
                name: call.name.clone(),
                source: call.source.as_deref().and_then(without_credentials),
                version: call.version.clone(),
                targets,
            });
        }
    }

    fn add_reads(&self, map: &mut Map, deployment: &Deployment, inputs: &[LinkedInput<'_>]) {
        let chains = deployment.inputs.chains();
        for linked in inputs {
            let input = linked.input;
            if input.via == Via::Own || input.files.module().is_some() {
                continue;
            }
            // Without calls, what a module reads is shown as read by the root.
            let reader = if self.shows(EdgeKind::Calls) {
                reader_of(input, deployment, &chains)
            } else {
                &deployment.path
            };
            map.node(reader).reads.push(Read {
                link: linked.link.clone(),
                is_probe: self.is_probe(input),
                changes: self.impact.all_changed(&linked.changes),
            });
        }
    }

    fn is_probe(&self, input: &Input) -> bool {
        let snapshot = &self.impact.head.store.snapshot;
        match &input.files {
            FileSet::File(path) | FileSet::Module(path) => snapshot.node(path).is_none(),
            FileSet::Glob(glob) => snapshot.node(&glob.base).is_none(),
            FileSet::Search(_) => true,
            FileSet::PartOfModule(_) | FileSet::RestOfTop | FileSet::Watched(_) => false,
        }
    }
}

/// The scopes with an input that sees a change, and those from which one of these is opened.
fn scopes_leading_to_changes(inputs: &[LinkedInput<'_>]) -> FxHashSet<ScopeId> {
    let mut opened_from = FxHashMap::<ScopeId, Vec<ScopeId>>::default();
    let mut waiting = Vec::new();
    for LinkedInput { input, changes, .. } in inputs {
        if let Some(opened) = input.opens {
            opened_from.entry(opened).or_default().push(input.scope);
        }
        if !changes.is_empty() {
            waiting.push(input.scope);
        }
    }
    let mut leading = FxHashSet::default();
    while let Some(scope) = waiting.pop() {
        if leading.insert(scope) {
            waiting.extend(opened_from.get(&scope).into_iter().flatten());
        }
    }
    leading
}

/// All the calls in a `generate` block, or on one line of JSON, have the same position.
fn sites_of_several_calls(calls: &[WrittenCall]) -> FxHashSet<&Site> {
    let mut first_at = FxHashMap::<&Site, &WrittenCall>::default();
    let mut shared = FxHashSet::default();
    for call in calls {
        let first = first_at.entry(&call.site).or_insert(call);
        if first.name != call.name || first.source != call.source {
            shared.insert(&call.site);
        }
    }
    shared
}

/// The innermost module on the way to `input`, or else the root.
fn reader_of<'d>(
    input: &'d Input,
    deployment: &'d Deployment,
    chains: &Chains<'d>,
) -> &'d RepoPath {
    // Terragrunt copies a unit's own files into its `source`, but what those read is still the unit's.
    let is_in_own_file = input
        .site
        .as_ref()
        .is_some_and(|site| site.file.dir() == deployment.path);
    chains
        .back_from(input)
        .filter(|step| step.via != Via::Own)
        .filter(|step| !(step.via == Via::Source && is_in_own_file))
        .find_map(|step| step.files.module())
        .unwrap_or(&deployment.path)
}
