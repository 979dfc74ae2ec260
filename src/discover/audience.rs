//! Which roots a loose file is taken to be for. Only a pipeline connects the two, so this is a guess.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::settings_file::SettingsFile;
use crate::eval::syntax::Name;
use crate::graph::{Aspect, FileSet, Input, ScopeId, Via};
use crate::load::Loaded;
use crate::names;
use crate::repo::{RepoPath, Site};

/// Names that say a file is for everyone.
pub(super) const SHARED_NAMES: [&str; 4] = ["common", "global", "shared", "default"];

/// A place in a root that a loose file may give a value to: a `variable` block or a backend.
#[derive(Clone)]
pub(crate) struct Declaration {
    /// The root's index among those that discovery found.
    pub(super) root: usize,
    pub(crate) dir: RepoPath,
    pub(super) site: Site,
}

/// The declarations that could use a file's value, ready for many files to choose from.
#[derive(Default)]
pub(crate) struct Candidates {
    /// In the order of the roots, which is that of their paths.
    all: Vec<Declaration>,
    /// The positions in `all`, sorted by the name of the root's folder.
    by_name: OnceCell<Vec<usize>>,
}

impl Declaration {
    /// The input that sees a new value for `variable` in `file`.
    pub(crate) fn variable_input(&self, file: &RepoPath, variable: &Arc<[Name]>) -> Input {
        self.input(file, Via::Variable, Aspect::Keys(variable.clone()))
    }

    pub(super) fn input(&self, file: &RepoPath, via: Via, aspect: Aspect) -> Input {
        Input {
            scope: ScopeId::ROOT,
            opens: None,
            via,
            site: Some(self.site.clone()),
            files: FileSet::File(file.clone()),
            aspect,
            is_guess: true,
            is_incidental: false,
        }
    }
}

impl FromIterator<Declaration> for Candidates {
    fn from_iter<I: IntoIterator<Item = Declaration>>(declarations: I) -> Self {
        Self {
            all: declarations.into_iter().collect(),
            ..Self::default()
        }
    }
}

impl Candidates {
    pub(crate) fn all(&self) -> &[Declaration] {
        &self.all
    }

    /// Those that `file` is taken to be for. The ones that are named like it or its folder win. Failing that, those
    /// beneath the nearest folder above it that has any.
    pub(crate) fn audience(&self, file: &RepoPath) -> Vec<&Declaration> {
        let folder = file.dir();
        let stem = names::without_json(file.name())
            .trim_end_matches(".tfvars")
            .trim_end_matches(".auto");
        let is_specific = |name: &str| !name.is_empty() && !SHARED_NAMES.contains(&name);
        let names = [stem, folder.name()]
            .into_iter()
            .filter(|name| is_specific(name));
        let mut named_alike: Vec<usize> =
            names.flat_map(|name| self.named(name)).copied().collect();
        if !named_alike.is_empty() {
            named_alike.sort_unstable();
            named_alike.dedup();
            return named_alike.into_iter().map(|at| &self.all[at]).collect();
        }
        for above in folder.ancestors().filter(|above| is_specific(above.name())) {
            let beneath = above.positions_within(&self.all, |candidate| &candidate.dir);
            let chosen: Vec<&Declaration> = beneath.map(|at| &self.all[at]).collect();
            if !chosen.is_empty() {
                return chosen;
            }
        }
        self.all.iter().collect()
    }

    fn named(&self, name: &str) -> &[usize] {
        let name_at = |at: &usize| self.all[*at].dir.name();
        let sorted = self.by_name.get_or_init(|| {
            let mut positions: Vec<usize> = (0..self.all.len()).collect();
            positions.sort_by_key(name_at);
            positions
        });
        let rest = &sorted[sorted.partition_point(|at| name_at(at) < name)..];
        &rest[..rest.partition_point(|at| name_at(at) == name)]
    }
}

/// The roots that declare each variable.
pub(crate) struct Declarations<'a> {
    by_name: FxHashMap<&'a str, Candidates>,
}

impl<'a> Declarations<'a> {
    pub(crate) fn new(roots: impl IntoIterator<Item = &'a Loaded>) -> Self {
        let mut by_name = FxHashMap::<_, Candidates>::default();
        for (root, loaded) in roots.into_iter().enumerate() {
            for (name, site) in loaded.variables() {
                let declarations = &mut by_name.entry(name).or_default().all;
                if declarations.last().is_none_or(|last| last.root != root) {
                    let dir = loaded.deployment.path.clone();
                    declarations.push(Declaration { root, dir, site });
                }
            }
        }
        Self { by_name }
    }

    /// The variables that `file` sets, sorted. If it cannot be read, all that any root declares.
    pub(crate) fn variables_in(&self, file: &SettingsFile) -> Vec<Name> {
        let mut names: Vec<Name> = match &file.code {
            _ if !file.holds_variables() => Vec::new(),
            Some(_) => file.keys().map(Name::from).collect(),
            None => self.by_name.keys().map(|name| Name::from(*name)).collect(),
        };
        names.sort_unstable();
        names.dedup();
        names
    }

    /// In the order of the roots.
    pub(super) fn of(&self, variable: &str) -> &[Declaration] {
        self.by_name.get(variable).map_or(&[], Candidates::all)
    }

    /// Those that the value of `variable` in the loose `file` may be for.
    pub(crate) fn candidates(&self, file: &SettingsFile, variable: &str) -> Option<&Candidates> {
        let declaring = self.by_name.get(variable)?;
        let is_for_top = file.is_in_folder_of_top()
            && declaring
                .all
                .first()
                .is_some_and(|first| first.dir.is_top());
        (!is_for_top).then_some(declaring)
    }
}
