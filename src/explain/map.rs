//! Roots and modules, each once, with what they call, read and depend on.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::findings::RootId;
use super::survey::{Survey, module_of};
use super::{Changed, Findings, Link, Standing};
use crate::graph::{RootKind, Via};
use crate::load::Candidate;
use crate::repo::{RepoPath, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub(crate) enum EdgeKind {
    /// Module calls, and the sources of Terragrunt and of stacks
    Calls,
    /// Files that are read, included or watched
    Reads,
    /// Dependencies between roots
    Dependencies,
}

/// How much of the graph is wanted.
pub(crate) struct Extent<'a> {
    pub(crate) paths: &'a [RepoPath],
    pub(crate) edges: &'a [EdgeKind],
    /// Only what lies on a chain from a root to a change.
    pub(crate) is_only_affected: bool,
}

#[derive(Default)]
pub(crate) struct Map {
    pub(crate) nodes: BTreeMap<RepoPath, Node>,
}

/// A root or a module. A module's edges are those of all its instances together.
#[derive(Default)]
pub(crate) struct Node {
    /// `None` for a module.
    pub(crate) root: Option<(RootKind, Standing)>,
    /// The ancestor that `--group-by` matches.
    pub(crate) group_dir: Option<RepoPath>,
    /// Among its own files, sorted.
    pub(crate) changes: Vec<Changed>,
    pub(crate) calls: Vec<Call>,
    pub(crate) reads: Vec<Read>,
    pub(crate) dependencies: Vec<Dependence>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    pub(crate) site: Site,
    pub(crate) via: Via,
    pub(crate) name: Option<String>,
    /// As written, less any credentials. `None` when it could not be shown without a value.
    pub(crate) source: Option<String>,
    pub(crate) version: Option<String>,
    /// The directories that it may lead to. None for a remote module.
    pub(crate) targets: Vec<RepoPath>,
}

pub(crate) struct Read {
    pub(crate) link: Link,
    /// It only asks whether something is there, or names a file that is not.
    pub(crate) is_probe: bool,
    pub(crate) changes: Vec<Changed>,
}

pub(crate) struct Dependence {
    pub(crate) link: Link,
    pub(crate) on: RepoPath,
    pub(crate) standing: Standing,
}

impl Map {
    pub(crate) fn new(findings: &Findings<'_>, extent: &Extent<'_>) -> Self {
        let is_within = |dir: &RepoPath| extent.paths.iter().any(|path| path.contains(dir));
        let is_shown = |id: &RootId| {
            is_within(&findings.root(*id).path)
                && !findings.is_excluded(*id)
                && !(extent.is_only_affected && findings.standing(*id) == Standing::UNCHANGED)
        };
        let shown: Vec<RootId> = findings.all().filter(is_shown).collect();
        let survey = Survey { findings, extent };
        let mut parts: Vec<Self> = shown.into_par_iter().map(|id| survey.of_root(id)).collect();
        if !extent.is_only_affected && extent.edges.contains(&EdgeKind::Calls) {
            let head = findings.head;
            let looks = head.graph.roots.iter().flat_map(|root| &root.inputs.looks);
            let used: FxHashSet<&RepoPath> = looks.filter_map(module_of).collect();
            let is_unused = |dir: &&RepoPath| {
                is_within(dir)
                    && !used.contains(dir)
                    && !head.rules.exclude.names_dir(dir)
                    && !head.rules.exclude.covers(dir)
            };
            let dirs = head.store.layout().dirs.par_iter().filter(is_unused);
            parts.par_extend(dirs.filter_map(|dir| {
                Some(survey.of_unused(&Candidate::of_unused_module(&head.store, dir)?))
            }));
        }
        let mut map = Self::default();
        for (path, node) in parts.into_iter().flat_map(|part| part.nodes) {
            map.node(&path).absorb(node);
        }
        map.nodes.values_mut().for_each(Node::tidy);
        map
    }

    pub(super) fn node(&mut self, path: &RepoPath) -> &mut Node {
        self.nodes.entry(path.clone()).or_default()
    }
}

impl Node {
    /// Whether `read` is only the search for a file that another of its reads then opens.
    pub(crate) fn is_told_by_another(&self, read: &Read) -> bool {
        let opens_it =
            |other: &Read| other.link.via != Via::Search && other.link.target == read.link.target;
        read.link.via == Via::Search && self.reads.iter().any(opens_it)
    }

    fn absorb(&mut self, other: Self) {
        self.root = self.root.take().or(other.root);
        self.group_dir = self.group_dir.take().or(other.group_dir);
        self.changes.extend(other.changes);
        self.calls.extend(other.calls);
        self.reads.extend(other.reads);
        self.dependencies.extend(other.dependencies);
    }

    /// Sorts, and joins what several roots have said of one module.
    fn tidy(&mut self) {
        self.calls.sort_unstable();
        self.calls.dedup_by(|later, kept| {
            let is_same =
                (&later.site, &later.name, &later.source) == (&kept.site, &kept.name, &kept.source);
            kept.targets
                .extend(later.targets.iter().filter(|_| is_same).cloned());
            is_same
        });
        for call in &mut self.calls {
            call.targets.sort_unstable();
            call.targets.dedup();
        }
        self.reads.sort_by(|a, b| a.link.cmp(&b.link));
        self.reads.dedup_by(|later, kept| {
            if later.link == kept.link {
                kept.changes.append(&mut later.changes);
                kept.is_probe &= later.is_probe;
            }
            later.link == kept.link
        });
        for changes in self
            .reads
            .iter_mut()
            .map(|read| &mut read.changes)
            .chain([&mut self.changes])
        {
            changes.sort_by(|a, b| a.file.cmp(&b.file));
            changes.dedup();
        }
    }
}
