//! From each kind of input to the globs that cover it, whether or not a file is there yet.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Glob, fewest};
use crate::analysis::Analysis;
use crate::graph::{
    Aspect, Deployment, EnvironmentSource, FileGlob, FileSet, Graph, Input, PartOfModule, Search,
    Via, Watched,
};
use crate::repo::{Node, RepoPath, Snapshot};

/// What a module at the top of the repository can own, by [`crate::names::Owner::beneath`]. A backend file with a rarer
/// name is covered once it exists, as an input of its own.
const OWNED_AT_THE_TOP: [&str; 4] = [
    "*.{tf,tofu,hcl}",
    "*.{tf*,tofu,hcl}.json",
    "**/*.{tfvars,tfvars.json,tfbackend}",
    "**/*backend*.{hcl,conf,config}",
];

pub(crate) struct Coverage<'a> {
    snapshot: &'a Snapshot,
    deployments: &'a Graph,
}

/// What a filter must match.
#[derive(Default)]
pub(super) struct Needed {
    /// Directories whose own files count, which leaves out those of roots within them.
    modules: FxHashSet<RepoPath>,
    /// For those of `modules` that count only in part, each such part.
    parts: Vec<Arc<PartOfModule>>,
    /// Those of `modules` that count in full.
    whole_modules: FxHashSet<RepoPath>,
    globs: Vec<Glob>,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Self {
        Self {
            snapshot: &analysis.store.snapshot,
            deployments: &analysis.environments,
        }
    }

    /// The fewest globs that cover the deployment's own inputs.
    pub(crate) fn of_deployment(&self, deployment: &Deployment) -> Vec<Glob> {
        let mut needed = Needed::default();
        self.add_deployment(deployment, &mut needed);
        needed.into_globs()
    }

    pub(crate) fn of_files(&self, files: &FileSet) -> Vec<Glob> {
        let mut needed = Needed::default();
        self.add_files(files, &mut needed);
        needed.into_globs()
    }

    /// A change inside a submodule shows only as one to its pointer.
    pub(crate) fn submodule_around(&self, path: &RepoPath) -> Option<RepoPath> {
        let is_submodule = |node: Option<&Node>| matches!(node, Some(Node::Submodule(_)));
        if !is_submodule(self.snapshot.resolve(path).node) {
            return None;
        }
        path.ancestors()
            .find(|above| is_submodule(self.snapshot.node(above)))
    }

    /// The files in the modules' directories that are only for other environments.
    pub(super) fn unneeded_files(&self, needed: &Needed) -> BTreeSet<RepoPath> {
        let mut unneeded = BTreeSet::new();
        for file in needed.parts.iter().flat_map(|part| part.left_out()) {
            if self.snapshot.dir(file).is_none() && !needed.may_hold(file) {
                unneeded.insert(file.clone());
            }
        }
        unneeded
    }

    /// The files that say what a deployment's `environments` blocks give it.
    pub(super) fn add_declarations(&self, deployment: &Deployment, needed: &mut Needed) {
        let mut sets = FxHashSet::default();
        for id in self.deployments.of_root(&deployment.path) {
            if let Some(environment) = &self.deployments[id].environment
                && environment.source == EnvironmentSource::Declared
                && deployment
                    .environment_name()
                    .is_none_or(|name| *name == *environment.name)
            {
                sets.extend(environment.defined_by.iter());
            }
        }
        for files in sets {
            self.add_files(files, needed);
        }
    }

    pub(super) fn add_deployment(&self, deployment: &Deployment, needed: &mut Needed) {
        let covered = deployment.inputs.iter().filter(|input| is_covered(input));
        let sets: FxHashSet<&FileSet> = covered.map(|input| &input.files).collect();
        for files in &sets {
            self.add_files(files, needed);
            let FileSet::Search(search) = files else {
                continue;
            };
            // A directory goes with its last file. That shows anyway if the root has an input in it.
            for dir in self.directories_found_by(search) {
                if !sets.iter().any(|other| self.is_present_in(other, &dir)) {
                    needed.globs.push(Glob::beneath(dir));
                }
            }
        }
    }

    fn directories_found_by(&self, search: &Search) -> Vec<RepoPath> {
        let last_tried = search
            .names
            .iter()
            .filter_map(|name| search.farthest.join(name));
        last_tried
            .filter(|path| self.snapshot.dir(path).is_some())
            .collect()
    }

    fn is_present_in(&self, files: &FileSet, dir: &RepoPath) -> bool {
        match files {
            FileSet::Module(path) | FileSet::File(path) => {
                dir.contains(path) && self.snapshot.node(path).is_some()
            }
            _ => false,
        }
    }

    fn add_files(&self, files: &FileSet, needed: &mut Needed) {
        if let Some(submodule) = self.submodule_holding(files) {
            needed.globs.push(Glob::exact(submodule));
            return;
        }
        match files {
            FileSet::Module(dir) => {
                needed.modules.insert(dir.clone());
                needed.whole_modules.insert(dir.clone());
            }
            FileSet::PartOfModule(part) => {
                needed.modules.insert(part.dir.clone());
                needed.parts.push(part.clone());
            }
            FileSet::RestOfTop => needed.globs.push(Glob::beneath(RepoPath::top())),
            FileSet::File(path) => needed.globs.push(Glob::exact(path.clone())),
            FileSet::Glob(glob) => needed.globs.extend(self.of_glob(glob)),
            FileSet::Search(search) => needed.globs.extend(self.of_search(search)),
            FileSet::Watched(watched) => needed.globs.extend(self.of_watched(watched)),
        }
    }

    fn submodule_holding(&self, files: &FileSet) -> Option<RepoPath> {
        match files {
            FileSet::Module(path) | FileSet::File(path) => self.submodule_around(path),
            FileSet::Glob(glob) => self.submodule_around(&glob.base),
            FileSet::PartOfModule(_)
            | FileSet::RestOfTop
            | FileSet::Search(_)
            | FileSet::Watched(_) => None,
        }
    }

    fn of_glob(&self, glob: &FileGlob) -> Vec<Glob> {
        let is_file = self
            .snapshot
            .node(&glob.base)
            .is_some_and(|node| !node.is_dir());
        // Behind a link the pattern speaks of the link's name, not of this place.
        let is_behind_link = !glob.prefix.is_empty();
        match &glob.include {
            Some(include) if !is_file && !is_behind_link => {
                Glob::covering(&glob.base, include.text())
            }
            _ => self.of_file_or_directory(glob.base.clone()),
        }
    }

    /// What could appear on the way is taken to be of the kind that the search has found.
    fn of_search(&self, search: &Search) -> Vec<Glob> {
        let mut globs = Vec::new();
        for name in search.names.iter() {
            let last_tried = search.farthest.join(name);
            let found = last_tried.and_then(|path| self.snapshot.node(&path));
            let may_be_dir = found.map_or(!name.contains('.'), Node::is_dir);
            let may_be_file = found.is_none_or(|node| !node.is_dir());
            let for_this_name = Search {
                names: [name.clone()].into(),
                nearest: search.nearest.clone(),
                farthest: search.farthest.clone(),
            };
            for tried in for_this_name.tried() {
                if self.snapshot.dir(&tried).is_some() {
                    continue;
                }
                if may_be_dir {
                    globs.push(Glob::beneath(tried.clone()));
                }
                if may_be_file {
                    globs.push(Glob::exact(tried));
                }
            }
        }
        globs
    }

    fn of_watched(&self, Watched(watched): &Watched) -> Vec<Glob> {
        let mut globs = Vec::new();
        for text in watched.texts() {
            for glob in Glob::covering(&RepoPath::top(), text) {
                if glob.is_exact() {
                    globs.extend(self.of_file_or_directory(glob.base));
                } else {
                    globs.push(glob);
                }
            }
        }
        globs
    }

    fn of_file_or_directory(&self, path: RepoPath) -> Vec<Glob> {
        match self.snapshot.node(&path) {
            Some(Node::Dir(_)) => vec![Glob::beneath(path)],
            Some(_) => vec![Glob::exact(path)],
            None => vec![Glob::exact(path.clone()), Glob::beneath(path)],
        }
    }
}

/// Filters leave out the places where a version file or a link merely could appear, which would be most of their lines.
fn is_covered(input: &Input) -> bool {
    !input.is_incidental || !(input.via == Via::Version || input.aspect == Aspect::Route)
}

impl Needed {
    pub(super) fn into_globs(self) -> Vec<Glob> {
        let mut globs = self.globs;
        for dir in self.modules {
            if dir.is_top() {
                globs.extend(
                    OWNED_AT_THE_TOP
                        .iter()
                        .flat_map(|text| Glob::covering(&dir, text)),
                );
            } else {
                globs.push(Glob::beneath(dir));
            }
        }
        fewest(globs)
    }

    /// The outermost roots within the modules' directories that hold nothing which is needed.
    pub(super) fn unneeded_roots(&self, graph: &Graph) -> Vec<RepoPath> {
        let mut unneeded = BTreeSet::new();
        for dir in &self.modules {
            unneeded.extend(roots_beneath(graph, dir).filter(|root| !self.may_lie_in(root)));
        }
        let mut outermost = Vec::new();
        for &root in &unneeded {
            if !root
                .ancestors()
                .skip(1)
                .any(|above| unneeded.contains(&above))
            {
                outermost.push(root.clone());
            }
        }
        outermost
    }

    fn may_hold(&self, file: &RepoPath) -> bool {
        let has_it = |part: &Arc<PartOfModule>| part.dir.contains(file) && !part.leaves_out(file);
        self.whole_modules.iter().any(|dir| dir.contains(file))
            || self.parts.iter().any(has_it)
            || self.globs.iter().any(|glob| glob.matches(file))
    }

    fn may_lie_in(&self, dir: &RepoPath) -> bool {
        self.modules.iter().any(|module| dir.contains(module))
            || self.globs.iter().any(|glob| glob.may_enter(dir))
    }
}

/// Deployments are sorted by path, so those beneath a directory stand together.
fn roots_beneath<'g>(
    graph: &'g Graph,
    dir: &RepoPath,
) -> impl Iterator<Item = &'g RepoPath> + use<'g> {
    let prefix = if dir.is_top() {
        String::new()
    } else {
        format!("{dir}/")
    };
    let deployments = graph.deployments.values();
    let first =
        deployments.partition_point(|deployment| deployment.path.as_str() < prefix.as_str());
    deployments[first..]
        .iter()
        .map(|deployment| &deployment.path)
        .take_while(move |path| path.as_str().starts_with(&prefix))
}
