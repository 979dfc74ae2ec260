//! An environment as JSON, wherever one is shown.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::json::shown;
use crate::graph::{self, BackendSetting};
use crate::repo::RepoPath;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Environment {
    name: String,
    /// `declared`, `atlantis`, `hcp`, `layout` or `guess`.
    source: &'static str,
    /// Null when it is not known.
    workspace: Option<String>,
    /// A later file wins.
    var_files: Vec<String>,
    /// Files, and settings written as `key=value`.
    backend_config: Vec<String>,
    /// Each value as the text of a `TF_VAR_` variable.
    vars: BTreeMap<String, String>,
    env: BTreeMap<String, String>,
    meta: serde_json::Map<String, serde_json::Value>,
}

impl Environment {
    /// With paths relative to `start`.
    pub(crate) fn new(environment: &graph::Environment, start: &RepoPath) -> Self {
        let settings = &environment.settings;
        let backend_setting = |setting: &BackendSetting| match setting {
            BackendSetting::File(file) => shown(file, start),
            BackendSetting::Pair { key, value } => format!("{key}={value}"),
        };
        Self {
            name: environment.name.to_string(),
            source: environment.source.name(),
            workspace: settings.workspace.clone(),
            var_files: settings
                .var_files
                .iter()
                .map(|file| shown(file, start))
                .collect(),
            backend_config: settings
                .backend_config
                .iter()
                .map(backend_setting)
                .collect(),
            vars: settings.vars.clone(),
            env: settings.env.clone(),
            meta: environment.meta.clone(),
        }
    }
}
