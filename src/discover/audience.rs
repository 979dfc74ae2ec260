//! Which roots a loose file is taken to be for. Only a pipeline connects the two, so this is a guess.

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

/// The roots that a file is taken to be for, and those that could use it but are passed over.
#[derive(Default)]
pub(crate) struct Audience<'a> {
    pub(crate) chosen: Vec<&'a Declaration>,
    pub(crate) left_out: Vec<&'a Declaration>,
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

impl<'a> Audience<'a> {
    /// Of `candidates`, those that are named like `file` or its folder win. Failing that, those beneath the nearest
    /// folder above it that has any.
    pub(super) fn of(file: &RepoPath, candidates: Vec<&'a Declaration>) -> Self {
        let folder = file.dir();
        let stem = names::without_json(file.name())
            .trim_end_matches(".tfvars")
            .trim_end_matches(".auto");
        let is_specific = |name: &str| !name.is_empty() && !SHARED_NAMES.contains(&name);
        let is_named_alike = |candidate: &&Declaration| {
            let name = candidate.dir.name();
            [stem, folder.name()].contains(&name) && is_specific(name)
        };
        let (chosen, left_out) = if candidates.iter().any(is_named_alike) {
            candidates.into_iter().partition(is_named_alike)
        } else {
            let holds_any = |above: &RepoPath| {
                candidates
                    .iter()
                    .any(|candidate| above.contains(&candidate.dir))
            };
            let mut folders = folder.ancestors().filter(|above| is_specific(above.name()));
            let nearest = folders.find(holds_any).unwrap_or_else(RepoPath::top);
            candidates
                .into_iter()
                .partition(|candidate| nearest.contains(&candidate.dir))
        };
        Self { chosen, left_out }
    }
}

/// The roots that declare each variable.
pub(crate) struct Declarations<'a> {
    by_name: FxHashMap<&'a str, Vec<Declaration>>,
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
        self.by_name.get(variable).map_or(&[], Vec::as_slice)
    }

    /// Those that the value of `variable` in the loose `file` may be for.
    pub(super) fn candidates(&self, file: &SettingsFile, variable: &str) -> Vec<&Declaration> {
        let declaring = self.of(variable);
        if file.is_in_folder_of_top()
            && declaring.iter().any(|declaration| declaration.dir.is_top())
        {
            return Vec::new();
        }
        declaring.iter().collect()
    }

    pub(crate) fn audience(&self, file: &SettingsFile, variable: &str) -> Audience<'_> {
        Audience::of(&file.path, self.candidates(file, variable))
    }
}
