//! Variable files that only a pipeline's `-var-file` connects to a root. Which root is a guess.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect;
use crate::eval::syntax::Name;
use crate::graph::{Aspect, ChangeSet, ChangedFile, FileSet, Input, Rules, ScopeId, Via};
use crate::load::module::Code;
use crate::load::{Loaded, Store};
use crate::names::{self, Owner};
use crate::repo::{RepoPath, Site};

/// Names that say a file is for everyone.
const SHARED_NAMES: [&str; 4] = ["common", "global", "shared", "default"];

/// The facts about one variable file that discovery needs.
pub(crate) struct VariableFileFacts {
    pub(crate) path: RepoPath,
    pub(super) owner: Owner,
    /// `None` when it cannot be read, and so may set any variable.
    pub(super) code: Option<Arc<Code>>,
}

impl VariableFileFacts {
    pub(crate) fn of_each(store: &Store, paths: &[RepoPath], rules: &Rules) -> Vec<Self> {
        let paths = paths.par_iter();
        paths
            .filter_map(|path| Self::of(store, path, rules))
            .collect()
    }
    /// `None` for a file that no pipeline passes to a root.
    pub(crate) fn of(store: &Store, path: &RepoPath, rules: &Rules) -> Option<Self> {
        if !names::is_variable_file(path.name())
            || names::is_under_tests(path)
            || rules.ignores(path)
        {
            return None;
        }
        Some(Self {
            path: path.clone(),
            owner: Owner::of(&store.snapshot, path),
            code: dialect::code_at(store, path).and_then(Result::ok),
        })
    }

    pub(crate) fn is_watched(&self, rules: &Rules) -> bool {
        rules
            .watches
            .iter()
            .any(|watch| watch.files.covers(&self.path))
    }

    /// A root at the top owns the variable files of every plain folder, also those that are meant for other roots.
    pub(super) fn is_in_folder_of_top(&self) -> bool {
        self.owner.module().is_some_and(RepoPath::is_top) && !self.path.dir().is_top()
    }
}

/// Those of `files` that no root owns or reads.
pub(super) fn unclaimed<'f>(
    mut files: Vec<&'f VariableFileFacts>,
    roots: &[&Loaded],
) -> Vec<&'f VariableFileFacts> {
    let is_root = |dir: &RepoPath| {
        roots
            .binary_search_by(|root| root.deployment.path.cmp(dir))
            .is_ok()
    };
    files.retain(|file| file.is_in_folder_of_top() || !file.owner.module().is_some_and(is_root));
    // A file is read when an edit to it would reach a root.
    let edits = files
        .iter()
        .map(|file| ChangedFile::edit(file.path.clone(), file.owner.clone()));
    let edits = ChangeSet::new(edits.collect());
    let mut read = FxHashSet::default();
    for root in roots {
        let is_top = root.deployment.path.is_top();
        let certain = root
            .deployment
            .inputs
            .iter()
            .filter(|input| !(input.is_guess || (is_top && input.via == Via::Own)));
        read.extend(
            edits
                .hits(certain)
                .into_iter()
                .map(|hit| edits[hit.change].path()),
        );
    }
    files.retain(|file| !read.contains(&file.path));
    files
}

/// A root's `variable` block.
pub(crate) struct Declaration {
    /// The root's index among those that [`Declarations`] was made from.
    pub(crate) root: usize,
    pub(crate) dir: RepoPath,
    site: Site,
}

impl Declaration {
    /// The input that sees a new value for `variable` in `file`.
    pub(crate) fn input(&self, file: &RepoPath, variable: &Arc<[Name]>) -> Input {
        Input {
            scope: ScopeId::ROOT,
            opens: None,
            via: Via::Variable,
            site: Some(self.site.clone()),
            files: FileSet::File(file.clone()),
            aspect: Aspect::Keys(variable.clone()),
            is_guess: true,
            is_incidental: false,
        }
    }
}

/// The roots that declare each variable.
pub(crate) struct Declarations<'a> {
    by_name: FxHashMap<&'a str, Vec<Declaration>>,
}

/// The roots that a variable in a file is taken to be for, and those that declare it but are passed over.
#[derive(Default)]
pub(crate) struct Guess<'a> {
    pub(crate) chosen: Vec<&'a Declaration>,
    pub(crate) left_out: Vec<&'a Declaration>,
}

impl<'a> Declarations<'a> {
    pub(crate) fn new(roots: impl IntoIterator<Item = &'a Loaded>) -> Self {
        let mut by_name = FxHashMap::<_, Vec<Declaration>>::default();
        for (root, loaded) in roots.into_iter().enumerate() {
            for (name, site) in loaded.variables() {
                let declarations = by_name.entry(name).or_default();
                if declarations.last().is_none_or(|last| last.root != root) {
                    let dir = loaded.deployment.path.clone();
                    declarations.push(Declaration { root, dir, site });
                }
            }
        }
        Self { by_name }
    }

    /// The variables that `file` sets, sorted. If it cannot be read, all that any root declares.
    pub(crate) fn variables_in(&self, file: &VariableFileFacts) -> Vec<Name> {
        let mut names: Vec<Name> = match &file.code {
            Some(code) => code
                .document
                .items()
                .map(|item| item.kind().into())
                .collect(),
            None => self.by_name.keys().map(|name| Name::from(*name)).collect(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }

    fn of(&self, variable: &str) -> &[Declaration] {
        self.by_name.get(variable).map_or(&[], Vec::as_slice)
    }

    /// The roots that are named like the file or its folder win. Failing that, those beneath its folder do.
    pub(crate) fn guess(&self, file: &VariableFileFacts, variable: &str) -> Guess<'_> {
        let declaring = self.of(variable);
        if file.is_in_folder_of_top()
            && declaring.iter().any(|declaration| declaration.dir.is_top())
        {
            return Guess::default();
        }
        let folder = file.path.dir();
        let stem = names::without_json(file.path.name())
            .trim_end_matches(".tfvars")
            .trim_end_matches(".auto");
        let is_specific = |name: &str| !name.is_empty() && !SHARED_NAMES.contains(&name);
        let is_named_alike = |root: &RepoPath| {
            [stem, folder.name()].contains(&root.name()) && is_specific(root.name())
        };
        let is_beneath = |root: &RepoPath| is_specific(folder.name()) && folder.contains(root);
        let tests: [&dyn Fn(&RepoPath) -> bool; 2] = [&is_named_alike, &is_beneath];
        let test = tests
            .into_iter()
            .find(|test| declaring.iter().any(|declaration| test(&declaration.dir)));
        let (chosen, left_out) = declaring
            .iter()
            .partition(|declaration| test.is_none_or(|test| test(&declaration.dir)));
        Guess { chosen, left_out }
    }
}
