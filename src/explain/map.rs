//! Roots and modules, each once, with what they call, read and depend on.

use std::collections::BTreeMap;

use super::{Changed, EnvironmentStanding, Link, Standing};
use crate::graph::{RootKind, Via};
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
    pub(crate) environments: Vec<EnvironmentStanding>,
    /// The ancestor that `--group-by` matches.
    pub(crate) group_dir: Option<RepoPath>,
    /// Among its own files, sorted.
    pub(crate) changes: Vec<Changed>,
    pub(crate) calls: Vec<Call>,
    pub(crate) reads: Vec<Read>,
    pub(crate) dependencies: Vec<Dependency>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    pub(crate) site: Site,
    pub(crate) via: Via,
    pub(crate) name: Option<String>,
    /// As written, less any credentials. `None` when it could not be shown without a value.
    pub(crate) source: Option<String>,
    pub(crate) version: Option<String>,
    /// The directories that it may lead to. Empty for a remote module.
    pub(crate) targets: Vec<RepoPath>,
}

pub(crate) struct Read {
    pub(crate) link: Link,
    /// It only asks whether something is there, or names a file that is not.
    pub(crate) is_probe: bool,
    pub(crate) changes: Vec<Changed>,
}

pub(crate) struct Dependency {
    pub(crate) link: Link,
    pub(crate) on: RepoPath,
    pub(crate) standing: Standing,
}

impl Map {
    /// One map from those of single roots, which may say the same of a module many times.
    pub(super) fn united(parts: Vec<Self>) -> Self {
        let mut map = Self::default();
        for (path, node) in parts.into_iter().flat_map(|part| part.nodes) {
            map.node(&path).absorb(node);
        }
        for node in map.nodes.values_mut() {
            sort_changes(&mut node.changes);
            node.join_calls();
            node.join_reads();
        }
        map
    }

    pub(super) fn node(&mut self, path: &RepoPath) -> &mut Node {
        self.nodes.entry(path.clone()).or_default()
    }
}

impl Node {
    /// Whether `read` is only the search for a file that another of its reads then opens.
    pub(crate) fn is_told_by_another(&self, read: &Read) -> bool {
        let others = self.reads.iter().map(|other| &other.link);
        read.link.is_search_for_any(others)
    }

    fn absorb(&mut self, other: Self) {
        self.root = self.root.take().or(other.root);
        self.group_dir = self.group_dir.take().or(other.group_dir);
        self.environments.extend(other.environments);
        self.changes.extend(other.changes);
        self.calls.extend(other.calls);
        self.reads.extend(other.reads);
        self.dependencies.extend(other.dependencies);
    }

    /// Leaves one call for each that is written, with the targets of all its instances.
    fn join_calls(&mut self) {
        self.calls.sort_unstable();
        for call in std::mem::take(&mut self.calls) {
            match self.calls.last_mut() {
                Some(last) if last.is_written_as(&call) => last.targets.extend(call.targets),
                _ => self.calls.push(call),
            }
        }
        for call in &mut self.calls {
            call.targets.sort_unstable();
            call.targets.dedup();
        }
    }

    /// Leaves one read for each link, with the changes that any instance sees.
    fn join_reads(&mut self) {
        self.reads.sort_by(|a, b| a.link.cmp(&b.link));
        for read in std::mem::take(&mut self.reads) {
            match self.reads.last_mut() {
                Some(last) if last.link == read.link => {
                    last.changes.extend(read.changes);
                    last.is_probe &= read.is_probe;
                }
                _ => self.reads.push(read),
            }
        }
        for read in &mut self.reads {
            sort_changes(&mut read.changes);
        }
    }
}

impl Call {
    fn is_written_as(&self, other: &Self) -> bool {
        self.site == other.site && self.name == other.name && self.source == other.source
    }
}

fn sort_changes(changes: &mut Vec<Changed>) {
    changes.sort_by(|a, b| a.file.cmp(&b.file));
    changes.dedup();
}
