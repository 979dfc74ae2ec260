//! From each kind of input to the globs that cover it, whether or not a file is there yet.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Glob, fewest};
use crate::analysis::{Analysis, Declarations};
use crate::graph::{Files, Graph, Root, Target, Watch};
use crate::load::VariableFile;
use crate::repo::{Node, RepoPath, Snapshot};

/// All that a module at the top of the repository can own.
const OWNED_AT_THE_TOP: [&str; 3] = [
    "*.{tf,tofu,hcl}",
    "*.{tf*,tofu,hcl}.json",
    "**/*.{tfvars,tfvars.json,tfbackend}",
];

pub(crate) struct Coverage<'a> {
    snapshot: &'a Snapshot,
    watched_by_all: Vec<Glob>,
    /// For each root, what `watch` blocks name and the loose variable files that would select it.
    given: FxHashMap<&'a RepoPath, Vec<Glob>>,
}

#[derive(Default)]
pub(super) struct Needed {
    /// Directories whose own files count, which leaves out those of roots within them.
    modules: FxHashSet<RepoPath>,
    others: Vec<Glob>,
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(analysis: &'a Analysis) -> Self {
        let graph = &analysis.graph;
        let mut coverage = Self {
            snapshot: &analysis.store.snapshot,
            watched_by_all: Vec::new(),
            given: FxHashMap::default(),
        };
        for watch in &analysis.rules.watches {
            let globs = coverage.of_watch(watch);
            match &watch.roots {
                None => coverage.watched_by_all.extend(globs),
                Some(roots) => graph.named_by(roots).into_iter().for_each(|root| {
                    coverage
                        .given
                        .entry(&graph.roots[root].path)
                        .or_default()
                        .extend_from_slice(&globs);
                }),
            }
        }
        let declarations =
            (!analysis.loose_files.is_empty()).then(|| Declarations::new(&analysis.roots));
        for file in analysis
            .loose_files
            .iter()
            .filter_map(|path| VariableFile::read(&analysis.store, path))
        {
            // A change to one variable is narrowed the least.
            let guesses = file
                .document
                .items()
                .filter_map(|item| Some(declarations.as_ref()?.guess(&file.path, [item.kind()])));
            let roots: FxHashSet<usize> = guesses
                .flat_map(|guess| guess.chosen)
                .map(|(root, _)| root)
                .collect();
            for root in roots {
                coverage
                    .given
                    .entry(&graph.roots[root].path)
                    .or_default()
                    .push(Glob::exact(file.path.clone()));
            }
        }
        coverage
    }

    /// The fewest globs that cover the root's own inputs.
    pub(crate) fn of_root(&self, root: &Root) -> Vec<Glob> {
        let mut needed = Needed::default();
        self.add(root, &mut needed);
        needed.into_globs()
    }

    pub(crate) fn of_target(&self, target: &Target) -> Vec<Glob> {
        let mut needed = Needed::default();
        self.add_target(target, &mut needed);
        needed.into_globs()
    }

    pub(crate) fn of_watch(&self, watch: &Watch) -> Vec<Glob> {
        let globs = watch
            .files
            .texts()
            .iter()
            .flat_map(|text| Glob::covering(&RepoPath::top(), text));
        globs
            .flat_map(|glob| {
                if glob.is_exact() {
                    self.file_or_dir(glob.base)
                } else {
                    vec![glob]
                }
            })
            .collect()
    }

    pub(super) fn add(&self, root: &Root, needed: &mut Needed) {
        let targets: FxHashSet<&Target> =
            root.inputs.looks.iter().map(|look| &look.target).collect();
        for target in &targets {
            self.add_target(target, needed);
            // A directory that a search found goes with its last file. That shows anyway if the root loads one in it.
            if let Target::Upward { name, farthest, .. } = target
                && let Some(found) = farthest
                    .join(name)
                    .filter(|found| self.snapshot.dir(found).is_some())
                && !targets
                    .iter()
                    .any(|other| self.is_present_in(other, &found))
            {
                needed.others.push(Glob::beneath(found));
            }
        }
        needed.others.extend(
            self.given
                .get(&root.path)
                .into_iter()
                .flatten()
                .chain(&self.watched_by_all)
                .cloned(),
        );
        needed.others.extend(
            root.cut_short
                .as_ref()
                .map(|_| Glob::beneath(RepoPath::top())),
        );
    }

    fn is_present_in(&self, target: &Target, dir: &RepoPath) -> bool {
        matches!(target, Target::Module(path) | Target::File(path) if dir.contains(path) && self.snapshot.node(path).is_some())
    }

    fn add_target(&self, target: &Target, needed: &mut Needed) {
        match target {
            Target::Module(path) | Target::File(path)
                if let Some(submodule) = self.submodule_around(path) =>
            {
                needed.others.push(Glob::exact(submodule));
            }
            Target::Module(dir) => drop(needed.modules.insert(dir.clone())),
            Target::File(path) => needed.others.push(Glob::exact(path.clone())),
            Target::Files(files) => needed.others.extend(self.of_files(files)),
            Target::Upward {
                name,
                nearest,
                farthest,
            } => {
                let found = farthest
                    .join(name)
                    .and_then(|path| self.snapshot.node(&path));
                let may_be_dir = found.map_or(!name.contains('.'), Node::is_dir);
                for tried in Target::tried(name, nearest, farthest)
                    .filter(|tried| self.snapshot.dir(tried).is_none())
                {
                    needed
                        .others
                        .extend(may_be_dir.then(|| Glob::beneath(tried.clone())));
                    needed.others.extend(
                        found
                            .is_none_or(|node| !node.is_dir())
                            .then(|| Glob::exact(tried)),
                    );
                }
            }
        }
    }

    fn of_files(&self, files: &Files) -> Vec<Glob> {
        if let Some(submodule) = self.submodule_around(&files.base) {
            return vec![Glob::exact(submodule)];
        }
        let is_file = self
            .snapshot
            .node(&files.base)
            .is_some_and(|node| !node.is_dir());
        // Behind a link the pattern speaks of the link's name, not of this place.
        match files
            .include
            .as_ref()
            .filter(|_| files.prefix.is_empty() && !is_file)
        {
            Some(include) => Glob::covering(&files.base, include.text()),
            None => self.file_or_dir(files.base.clone()),
        }
    }

    fn file_or_dir(&self, path: RepoPath) -> Vec<Glob> {
        match self.snapshot.node(&path) {
            Some(Node::Dir(_)) => vec![Glob::beneath(path)],
            Some(_) => vec![Glob::exact(path)],
            None => vec![Glob::exact(path.clone()), Glob::beneath(path)],
        }
    }

    /// A change inside a submodule shows only as one to its pointer.
    pub(crate) fn submodule_around(&self, path: &RepoPath) -> Option<RepoPath> {
        let is_submodule = |node: Option<&Node>| matches!(node, Some(Node::Submodule(_)));
        is_submodule(self.snapshot.resolve(path).node).then(|| {
            path.ancestors()
                .find(|above| is_submodule(self.snapshot.node(above)))
        })?
    }
}

impl Needed {
    pub(super) fn into_globs(mut self) -> Vec<Glob> {
        for dir in self.modules {
            match dir.is_top() {
                true => self.others.extend(
                    OWNED_AT_THE_TOP
                        .iter()
                        .flat_map(|text| Glob::covering(&dir, text)),
                ),
                false => self.others.push(Glob::beneath(dir)),
            }
        }
        fewest(self.others)
    }

    /// The outermost roots within the modules' directories that hold nothing which is needed.
    pub(super) fn unneeded_roots(&self, graph: &Graph) -> Vec<RepoPath> {
        let mut unneeded = FxHashSet::default();
        for dir in &self.modules {
            let prefix = if dir.is_top() {
                String::new()
            } else {
                format!("{dir}/")
            };
            let first = graph
                .roots
                .partition_point(|root| root.path.as_str() < prefix.as_str());
            let within = graph.roots.iter().skip(first).map(|root| &root.path);
            unneeded.extend(
                within
                    .take_while(|path| path.as_str().starts_with(&prefix))
                    .filter(|path| {
                        !self.modules.iter().any(|module| path.contains(module))
                            && !self.others.iter().any(|glob| glob.may_enter(path))
                    }),
            );
        }
        let is_outermost = |path: &&RepoPath| {
            !path
                .ancestors()
                .skip(1)
                .any(|above| unneeded.contains(&above))
        };
        let mut outermost: Vec<RepoPath> = unneeded
            .iter()
            .copied()
            .filter(is_outermost)
            .cloned()
            .collect();
        outermost.sort_unstable();
        outermost
    }
}
