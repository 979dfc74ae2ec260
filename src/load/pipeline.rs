//! What the pipeline is known to give Terraform in one environment.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::claimed::ClaimedFiles;
use super::record::Usage;
use super::variables::VariableFile;
use crate::repo::RepoPath;

#[derive(Clone, Default)]
pub(crate) struct Pipeline {
    /// Environment variables, among them `TF_WORKSPACE` and those that start with `TF_VAR_`.
    pub(crate) variables: Arc<BTreeMap<String, String>>,
    /// The files that it passes as `-var-file`. A later one wins.
    pub(crate) var_files: Vec<VariableFile>,
    /// Files from elsewhere in the repository that it may pass.
    pub(crate) loose_files: Vec<VariableFile>,
    pub(crate) claimed_files: Arc<ClaimedFiles>,
    /// It may also pass values that win over every file, so that no file settles a variable.
    pub(crate) may_outrank_files: bool,
}

pub(crate) const WORKSPACE_VARIABLE: &str = "TF_WORKSPACE";
pub(crate) const VARIABLE_PREFIX: &str = "TF_VAR_";

impl Pipeline {
    /// One of which nothing is known.
    pub(crate) fn unknown() -> &'static Self {
        static UNKNOWN: LazyLock<Pipeline> = LazyLock::new(Pipeline::default);
        &UNKNOWN
    }
    pub(crate) fn workspace(&self) -> Option<&str> {
        self.variables.get(WORKSPACE_VARIABLE).map(String::as_str)
    }

    /// The text that it gives the Terraform variable `name` through the environment.
    pub(crate) fn text_for(&self, name: &str) -> Option<&String> {
        if self.variables.is_empty() {
            return None;
        }
        self.variables.get(&format!("{VARIABLE_PREFIX}{name}"))
    }

    /// The variables to which it may give a path.
    pub(crate) fn path_holders(&self) -> impl Iterator<Item = &str> {
        let files = self.var_files.iter().chain(&self.loose_files);
        let names = self.variables.keys();
        files
            .flat_map(VariableFile::path_holders)
            .chain(names.filter_map(|name| name.strip_prefix(VARIABLE_PREFIX)))
    }

    /// Whether an evaluation under `other`, which used `usage`, would go the same way under this one.
    pub(crate) fn agrees_with(&self, other: &Self, usage: &Usage) -> bool {
        let used = usage.variables_used.iter().map(|name| &**name);
        let mut variables = used.chain(self.path_holders()).chain(other.path_holders());
        let mut environment_variables = usage.environment_variables.iter();
        self.may_outrank_files == other.may_outrank_files
            && self.filtered_files().eq(other.filtered_files())
            && variables.all(|name| self.written_values(name) == other.written_values(name))
            && environment_variables
                .all(|name| self.variables.get(&**name) == other.variables.get(&**name))
    }

    fn filtered_files(&self) -> impl Iterator<Item = &RepoPath> {
        let files = self.var_files.iter().chain(&self.loose_files);
        files
            .filter(|file| file.filtered.is_some())
            .map(|file| &file.path)
    }

    /// The text of all that it gives the variable `name`, by each way of giving.
    fn written_values(&self, name: &str) -> (Option<&String>, Vec<&str>, Vec<&str>) {
        fn written<'f>(files: &'f [VariableFile], name: &str) -> Vec<&'f str> {
            let items = files.iter().filter_map(|file| file.assignment(name));
            items.map(|item| item.text().trim_end()).collect()
        }
        (
            self.text_for(name),
            written(&self.var_files, name),
            written(&self.loose_files, name),
        )
    }
}
