//! Variable files that only a pipeline's `-var-file` connects to a root. Which root is a guess.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::Rules;
use crate::load::{Candidate, Store, VariableFile, names};
use crate::repo::{Change, ChangeKind, Differs, Globs, RepoPath, Site};
use crate::select::{ChangeSet, Touched};

/// Names that say a file is for everyone.
const SHARED: [&str; 4] = ["common", "global", "shared", "default"];

/// Whether `file` is guessed at when no root owns or reads it.
pub(super) fn may_be_loose(file: &RepoPath, rules: &Rules) -> bool {
    names::is_variable_file(file.name())
        && !names::is_under_tests(file)
        && !rules.ignore.covers(file)
        && !rules.watches.iter().any(|watch| watch.files.covers(file))
}

pub(super) fn find(store: &Store, rules: &Rules, roots: &[Arc<Candidate>]) -> Vec<RepoPath> {
    let is_root = |dir: &RepoPath| {
        roots
            .binary_search_by(|candidate| candidate.root.path.cmp(dir))
            .is_ok()
    };
    let files = store
        .layout()
        .variable_files
        .iter()
        .filter(|file| may_be_loose(file, rules));
    let unowned = files
        .map(|file| (file, names::owner(&store.snapshot, file)))
        .filter(|(_, owner)| !owner.as_ref().is_some_and(is_root));
    // A file is read when an edit to it would reach a root.
    let edits = unowned.map(|(path, owner)| {
        let differs = Differs {
            existence: false,
            content: true,
            mode: false,
        };
        let change = Change {
            path: path.clone(),
            kind: ChangeKind::Modified,
            differs,
            redirects: false,
        };
        Touched {
            change,
            owner,
            is_cosmetic: false,
            new_or_gone_dir: None,
        }
    });
    let edits = ChangeSet::new(edits.collect());
    let read: FxHashSet<usize> = roots
        .par_iter()
        .flat_map_iter(|candidate| edits.hits(&candidate.root.inputs))
        .map(|(_, edit)| edit)
        .collect();
    edits
        .files
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !read.contains(index))
        .map(|(_, edit)| edit.change.path)
        .collect()
}

/// The roots that declare each variable, with where they do.
pub(crate) struct Declarations<'a> {
    roots: &'a [Arc<Candidate>],
    by_name: FxHashMap<&'a str, Vec<(usize, Site)>>,
}

/// The roots that a file is taken to be for, and those that declare its variables but are passed over.
#[derive(Default)]
pub(crate) struct Guess {
    pub(crate) chosen: Vec<(usize, Site)>,
    pub(crate) left_out: Vec<usize>,
}

impl<'a> Declarations<'a> {
    pub(crate) fn new(roots: &'a [Arc<Candidate>]) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (index, candidate) in roots.iter().enumerate() {
            candidate
                .variables()
                .for_each(|(name, site)| by_name.entry(name).or_default().push((index, site)));
        }
        Self { roots, by_name }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.by_name.keys().copied()
    }

    /// The guess for a change to `variables` in `file`.
    pub(crate) fn guess<'n>(
        &self,
        file: &RepoPath,
        variables: impl IntoIterator<Item = &'n str>,
    ) -> Guess {
        let mut declaring: Vec<&(usize, Site)> = variables
            .into_iter()
            .filter_map(|name| self.by_name.get(name))
            .flatten()
            .collect();
        declaring.sort_unstable();
        declaring.dedup_by_key(|(root, _)| *root);

        let folder = file.dir();
        let stem = [".json", ".tfvars", ".auto"]
            .iter()
            .fold(file.name(), |name, ending| {
                name.strip_suffix(ending).unwrap_or(name)
            });
        let is_telling = |name: &str| !name.is_empty() && !SHARED.contains(&name);
        let is_named_alike = |root: &RepoPath| {
            [stem, folder.name()]
                .iter()
                .any(|name| is_telling(name) && root.name() == *name)
        };
        let is_beneath = |root: &RepoPath| is_telling(folder.name()) && folder.contains(root);
        let path = |root: usize| &self.roots[root].root.path;
        let tests: [&dyn Fn(&RepoPath) -> bool; 2] = [&is_named_alike, &is_beneath];
        let test = tests
            .into_iter()
            .find(|test| declaring.iter().any(|(root, _)| test(path(*root))));
        let (chosen, left_out): (Vec<_>, Vec<_>) = declaring
            .into_iter()
            .partition(|(root, _)| test.is_none_or(|test| test(path(*root))));
        Guess {
            chosen: chosen.into_iter().cloned().collect(),
            left_out: left_out.into_iter().map(|(root, _)| *root).collect(),
        }
    }
}

/// Evaluates again each root for which a loose or watched file may set a variable that goes into a path, or that is one.
pub(super) fn add_values(
    store: &Store,
    rules: &Rules,
    loose: &[RepoPath],
    roots: &mut [Arc<Candidate>],
) {
    let watches = |file| {
        rules
            .watches
            .iter()
            .filter(move |watch| watch.files.covers(file))
    };
    let is_unowned =
        |file: &RepoPath| names::owner(&store.snapshot, file).is_none_or(|owner| owner.is_top());
    let watched = store
        .layout()
        .variable_files
        .iter()
        .filter(|file| watches(file).next().is_some() && is_unowned(file));
    let paths: Vec<&RepoPath> = loose.iter().chain(watched).collect();
    if paths.is_empty() {
        return;
    }
    let declarations = Declarations::new(roots);
    let mut given: Vec<(bool, Vec<VariableFile>)> = vec![Default::default(); roots.len()];
    let files: Vec<VariableFile> = paths
        .par_iter()
        .filter_map(|path| VariableFile::read(store, path))
        .collect();
    for file in &files {
        let is_watched = watches(&file.path).next().is_some();
        let is_watched_for = |root: &RepoPath| {
            let names = |globs: &Globs| {
                globs.names_dir(root) || globs.plain_paths().any(|folder| folder.contains(root))
            };
            watches(&file.path).any(|watch| watch.roots.as_ref().is_none_or(names))
        };
        for item in file.document.items() {
            let is_path = item.hints().makes_path || item.text().contains('/');
            let guess = declarations.guess(&file.path, [item.kind()]);
            let declaring = guess
                .chosen
                .into_iter()
                .map(|(root, _)| root)
                .chain(guess.left_out.into_iter().filter(|_| is_watched));
            for root in
                declaring.filter(|root| !is_watched || is_watched_for(&roots[*root].root.path))
            {
                let (matters, files) = &mut given[root];
                *matters |= is_path || roots[root].has_used(item.kind());
                files.extend(
                    files
                        .last()
                        .is_none_or(|last| last.path != file.path)
                        .then(|| file.clone()),
                );
            }
        }
    }
    let to_redo = roots
        .par_iter_mut()
        .zip(given)
        .filter(|(_, (matters, _))| *matters);
    to_redo.for_each(|(candidate, (_, files))| {
        *candidate = Arc::new(candidate.with_loose_files(store, &files))
    });
}
