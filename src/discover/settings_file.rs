//! The facts about one variable file or backend file that discovery needs.

use std::sync::Arc;

use rayon::prelude::*;

use crate::dialect;
use crate::eval::syntax::Name;
use crate::graph::Rules;
use crate::load::Store;
use crate::load::backends::keys_of_backend_file;
use crate::load::module::Code;
use crate::load::variables::VariableFile;
use crate::names::{self, Owner};
use crate::repo::RepoPath;

pub(crate) struct SettingsFile {
    pub(crate) path: RepoPath,
    pub(super) owner: Owner,
    /// `None` when it cannot be read, and so may set any variable.
    pub(super) code: Option<Arc<Code>>,
    /// What a root gets from it. `None` when it cannot be read for another cause than a filter.
    pub(super) values: Option<VariableFile>,
    /// What it sets, when it is a backend file. A `.tfvars` may be both kinds.
    pub(super) backend_keys: Option<Vec<Name>>,
}

impl SettingsFile {
    pub(crate) fn of_each(store: &Store, paths: &[RepoPath], rules: &Rules) -> Vec<Self> {
        let paths = paths.par_iter();
        paths
            .filter_map(|path| Self::of(store, path, rules))
            .collect()
    }

    /// `None` for a file that no pipeline passes to a root.
    pub(crate) fn of(store: &Store, path: &RepoPath, rules: &Rules) -> Option<Self> {
        if !names::may_be_settings_file(path) || names::is_under_tests(path) || rules.ignores(path)
        {
            return None;
        }
        let code = dialect::code_at(store, path);
        let values = match &code {
            Some(Ok(code)) => Some(VariableFile::new(path.clone(), code.clone())),
            Some(Err(cause)) => store.filtered_variables(path, cause),
            None => None,
        };
        let code = code.and_then(Result::ok);
        let backend_keys = match &code {
            Some(code) if names::may_be_backend_file(path) => {
                keys_of_backend_file(path, &code.document)
            }
            _ => None,
        };
        let file = Self {
            path: path.clone(),
            owner: Owner::of(&store.snapshot, path),
            code,
            values,
            backend_keys,
        };
        (file.holds_variables() || file.backend_keys.is_some()).then_some(file)
    }

    pub(super) fn holds_variables(&self) -> bool {
        names::is_variable_file(self.path.name())
    }

    /// The names that it gives a value.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        let items = self.code.iter().flat_map(|code| code.document.items());
        items.map(|item| item.kind())
    }

    /// Whether Terraform loads it unasked.
    pub(super) fn is_automatic(&self) -> bool {
        names::is_automatic_variable_file(self.path.name())
            && self.owner.module() == Some(&self.path.dir())
    }

    /// Whether it is there to be copied and filled in, as seen from the root in `dir`.
    pub(super) fn is_sample_for(&self, dir: &RepoPath) -> bool {
        let own_part = dir.strip_from(&self.path.dir()).and_then(RepoPath::parse);
        names::is_scaffold_file(self.path.name())
            || names::is_in_samples(&own_part.unwrap_or(self.path.dir()))
    }

    /// A root at the top owns the files of every plain folder, also those that are meant for other roots.
    pub(super) fn is_in_folder_of_top(&self) -> bool {
        self.owner.module().is_some_and(RepoPath::is_top) && !self.path.dir().is_top()
    }
}
