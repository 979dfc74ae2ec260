//! Gives each root the files from elsewhere in the repository that its pipeline may pass to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::audience::{Candidates, Declaration, Declarations};
use super::settings_file::SettingsFile;
use crate::eval::syntax::Name;
use crate::graph::{
    Aspect, ChangeSet, ChangedFile, FileSet, Input, RootKind, RootMatcher, Rules, ScopeId, Via,
    Watch, Watched,
};
use crate::load::Loaded;
use crate::load::backends::{Backend, decides_address};
use crate::load::variables::VariableFile;
use crate::names::Owner;
use crate::repo::RepoPath;

/// What no code of a root asks for, and it may get nevertheless.
#[derive(Clone, Default)]
pub(super) struct Given {
    pub(super) variable_files: Vec<VariableFile>,
    /// Watched files, loose backend files, and the values in loose variable files.
    pub(super) inputs: Vec<Input>,
}

/// The files that are for one root.
#[derive(Default)]
pub(super) struct FilesOfRoot<'f> {
    pub(super) own: Vec<&'f SettingsFile>,
    /// The loose files that are as a whole for this root, and so may be its environments'.
    pub(super) loose: Vec<&'f SettingsFile>,
    pub(super) given: Given,
}

pub(super) struct Distribution<'f> {
    /// In the order of the roots.
    pub(super) of_roots: Vec<FilesOfRoot<'f>>,
    /// The files that no root owns or reads, and that no `watch` or environment names.
    pub(super) loose_files: Vec<RepoPath>,
}

/// `roots` are sorted by path. `named` are the files that a declared environment passes, which are no guess.
pub(super) fn distribute<'f>(
    files: &'f [SettingsFile],
    roots: &[&Loaded],
    named: &FxHashSet<&RepoPath>,
    rules: &Rules,
) -> Distribution<'f> {
    let mut distributor = Distributor {
        roots,
        of_roots: roots.iter().map(|_| FilesOfRoot::default()).collect(),
    };
    let mut by_path: Vec<&SettingsFile> = files.iter().collect();
    by_path.sort_unstable_by_key(|file| &file.path);
    let mut watched = FxHashSet::default();
    for watch in &rules.watches {
        let candidates = watch.files.candidates(&by_path, |file| &file.path);
        let mut covered: Vec<&SettingsFile> =
            candidates.into_iter().map(|at| by_path[at]).collect();
        covered.retain(|file| watch.files.covers(&file.path));
        distributor.give_watched(watch, &covered);
        watched.extend(covered.into_iter().map(|file| &file.path));
    }

    let mut borrowable = Vec::new();
    let mut unclaimed = Vec::new();
    for file in files {
        let owner = file.owner.module().and_then(|dir| distributor.find(dir));
        if let Some(owner) = owner {
            distributor.of_roots[owner].own.push(file);
        }
        if watched.contains(&file.path) || named.contains(&file.path) {
            continue;
        }
        if owner.is_none() || file.is_in_folder_of_top() {
            unclaimed.push(file);
        } else if file.holds_variables() && !file.is_automatic() {
            borrowable.push(file);
        }
    }
    let loose = unread(unclaimed, roots);
    if !loose.is_empty() || !borrowable.is_empty() {
        let declarations = Declarations::new(roots.iter().copied());
        let mut open_backends = FxHashMap::default();
        for file in &loose {
            distributor.give_variables(file, &declarations, |variable| {
                declarations.candidates(file, variable)
            });
            if let Some(keys) = &file.backend_keys {
                // A root at the top may own the file.
                let owner = file.owner.module();
                let candidates = open_backends
                    .entry((keys, owner))
                    .or_insert_with(|| distributor.leaving_open(keys, owner));
                distributor.give_backend_file(file, keys, candidates);
            }
        }
        distributor.lend(&borrowable, &declarations);
    }
    Distribution {
        of_roots: distributor.of_roots,
        loose_files: loose.into_iter().map(|file| file.path.clone()).collect(),
    }
}

/// Those of `files` that no root reads. A file is read when an edit to it would reach a root.
fn unread<'f>(mut files: Vec<&'f SettingsFile>, roots: &[&Loaded]) -> Vec<&'f SettingsFile> {
    let edits = files
        .iter()
        .map(|file| ChangedFile::edit(file.path.clone(), file.owner.clone()));
    let edits = ChangeSet::new(edits.collect());
    let read_by = |root: &&Loaded| {
        let is_top = root.deployment.path.is_top();
        let inputs = root.deployment.inputs.iter();
        let certain = inputs.filter(|input| !(input.is_guess || (is_top && input.via == Via::Own)));
        edits
            .hits(certain)
            .into_iter()
            .map(|hit| edits[hit.change].path())
            .collect::<Vec<_>>()
    };
    let read: FxHashSet<&RepoPath> = roots.par_iter().flat_map_iter(read_by).collect();
    files.retain(|file| !read.contains(&file.path));
    files
}

struct Distributor<'a, 'f> {
    roots: &'a [&'a Loaded],
    of_roots: Vec<FilesOfRoot<'f>>,
}

impl<'f> Distributor<'_, 'f> {
    fn find(&self, dir: &RepoPath) -> Option<usize> {
        self.roots
            .binary_search_by(|root| root.deployment.path.cmp(dir))
            .ok()
    }

    /// `covered` are the files that `watch` names.
    fn give_watched(&mut self, watch: &Watch, covered: &[&SettingsFile]) {
        let watchers = match &watch.roots {
            Some(globs) => RootMatcher::new(globs, |dir| self.find(dir).is_some())
                .among(self.roots, |root| &root.deployment),
            None => (0..self.roots.len()).collect(),
        };
        let input = watch_input(watch);
        let values: Vec<VariableFile> = covered
            .iter()
            .filter_map(|file| watched_values(file))
            .collect();
        for root in watchers {
            let given = &mut self.of_roots[root].given;
            given.inputs.push(input.clone());
            given.variable_files.extend_from_slice(&values);
        }
    }

    /// `candidates` gives the roots that the value of a variable may be for.
    fn give_variables<'d>(
        &mut self,
        file: &'f SettingsFile,
        declarations: &Declarations<'_>,
        candidates: impl Fn(&str) -> Option<&'d Candidates>,
    ) {
        let mut given = BTreeMap::<usize, (&Declaration, Vec<Name>)>::new();
        for variable in declarations.variables_in(file) {
            let Some(candidates) = candidates(&variable) else {
                continue;
            };
            let key = Arc::from([variable.clone()]);
            for declaration in candidates.audience(&file.path) {
                let inputs = &mut self.of_roots[declaration.root].given.inputs;
                inputs.push(declaration.variable_input(&file.path, &key));
                let (_, variables) = given
                    .entry(declaration.root)
                    .or_insert((declaration, Vec::new()));
                variables.push(variable.clone());
            }
        }
        let Some(values) = &file.values else { return };
        // One stray variable may reach a root far away. That does not make the file one of its environments.
        if file.code.is_some() {
            let reached: Candidates = given
                .values()
                .map(|(declaration, _)| (*declaration).clone())
                .collect();
            for declaration in reached.audience(&file.path) {
                self.of_roots[declaration.root].loose.push(file);
            }
        }
        for (root, (_, variables)) in given {
            self.of_roots[root].given.variable_files.push(VariableFile {
                only: Some(variables.into()),
                ..values.clone()
            });
        }
    }

    /// The roots whose backend block leaves one of `keys` open, apart from `owner`.
    fn leaving_open(&self, keys: &[Name], owner: Option<&RepoPath>) -> Candidates {
        let mut candidates = Vec::new();
        for (root, loaded) in self.roots.iter().enumerate() {
            let dir = &loaded.deployment.path;
            let mut backends = loaded.usage.backends.iter();
            let open = backends.find(|backend| keys.iter().any(|key| backend.leaves_open(key)));
            if let Some(site) = open.and_then(|backend| backend.site.clone())
                && loaded.deployment.kind == RootKind::Terraform
                && owner != Some(dir)
            {
                let dir = dir.clone();
                candidates.push(Declaration { root, dir, site });
            }
        }
        candidates.into_iter().collect()
    }

    /// `keys` are those that `file` sets.
    fn give_backend_file(
        &mut self,
        file: &'f SettingsFile,
        keys: &[Name],
        candidates: &Candidates,
    ) {
        for declaration in candidates.audience(&file.path) {
            let files = &mut self.of_roots[declaration.root];
            files
                .given
                .inputs
                .push(declaration.input(&file.path, Via::Backend, Aspect::Syntax));
            let moves_state = |backend: &Backend| {
                keys.iter()
                    .any(|key| decides_address(key) && backend.leaves_open(key))
            };
            let is_known = files
                .loose
                .last()
                .is_some_and(|last| last.path == file.path);
            if !is_known
                && self.roots[declaration.root]
                    .usage
                    .backends
                    .iter()
                    .any(moves_state)
            {
                files.loose.push(file);
            }
        }
    }

    /// A file that one root owns is also loose for a root that requires one of its variables and has no other value.
    fn lend(&mut self, files: &[&'f SettingsFile], declarations: &Declarations<'_>) {
        let supplied: Vec<FxHashSet<String>> =
            self.of_roots.iter().map(supplied_variables).collect();
        let mut in_need = FxHashMap::<&str, Candidates>::default();
        for variable in files.iter().flat_map(|file| file.keys()) {
            in_need.entry(variable).or_insert_with(|| {
                let lacks_it = |declaration: &&Declaration| {
                    !supplied[declaration.root].contains(variable)
                        && self.roots[declaration.root].requires(variable)
                };
                declarations
                    .of(variable)
                    .iter()
                    .filter(lacks_it)
                    .cloned()
                    .collect()
            });
        }
        for file in files
            .iter()
            .filter(|file| !file.is_sample_for(&RepoPath::top()))
        {
            self.give_variables(file, declarations, |variable| in_need.get(variable));
        }
    }
}

fn supplied_variables(files: &FilesOfRoot<'_>) -> FxHashSet<String> {
    let own = files.own.iter().filter(|file| file.holds_variables());
    let given = files.given.variable_files.iter();
    own.flat_map(|file| file.keys())
        .chain(given.flat_map(VariableFile::variables))
        .map(str::to_owned)
        .collect()
}

fn watch_input(watch: &Watch) -> Input {
    Input {
        scope: ScopeId::ROOT,
        opens: None,
        via: Via::Watch,
        site: watch.site.clone(),
        files: FileSet::Watched(Watched(Arc::new(watch.files.clone()))),
        aspect: Aspect::ContentAndMode,
        is_guess: false,
        is_incidental: false,
    }
}

/// A watched variable file is most likely passed to the roots that watch it, unless it is another module's own.
fn watched_values(file: &SettingsFile) -> Option<VariableFile> {
    let is_unowned = !matches!(&file.owner, Owner::Module(dir) if !dir.is_top());
    if !is_unowned || !file.holds_variables() {
        return None;
    }
    file.values.clone()
}

impl Given {
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let is_same_file = |(one, other): (&VariableFile, &VariableFile)| {
            one.path == other.path && Arc::ptr_eq(&one.code, &other.code) && one.only == other.only
        };
        self.inputs == other.inputs
            && self.variable_files.len() == other.variable_files.len()
            && self
                .variable_files
                .iter()
                .zip(&other.variable_files)
                .all(is_same_file)
    }

    /// All but what comes from `files`.
    pub(super) fn without(&self, files: &FxHashSet<&RepoPath>) -> Self {
        let mut rest = self.clone();
        rest.variable_files
            .retain(|file| !files.contains(&file.path));
        rest.inputs
            .retain(|input| !matches!(&input.files, FileSet::File(path) if files.contains(path)));
        rest
    }
}
