//! What a job needs to know to run one environment of one root.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::graph::{Deployment, Settings};
use crate::select::ListedRoot;
use crate::shell;

#[derive(Serialize)]
pub(super) struct Instructions {
    /// Null for a root that has no environments.
    source: Option<&'static str>,
    workspace: Option<String>,
    /// Shell-quoted, with paths relative to the root.
    init_args: String,
    plan_args: String,
    env: BTreeMap<String, String>,
    meta: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<String>,
}

impl Instructions {
    pub(super) fn new(listed: &ListedRoot) -> Self {
        let Deployment {
            path, environment, ..
        } = &*listed.root;
        let none = Settings::default();
        let settings = environment.as_ref().map_or(&none, |one| &one.settings);
        let tool = listed.tool.as_ref();
        Self {
            source: environment.as_ref().map(|one| one.source.name()),
            workspace: settings.workspace.clone(),
            init_args: shell::join(&settings.init_arguments(path)),
            plan_args: shell::join(&settings.plan_arguments(path)),
            env: settings.process_variables(),
            meta: environment
                .as_ref()
                .map(|one| one.meta.clone())
                .unwrap_or_default(),
            tool: tool.map(|tool| tool.program.name()),
            version: tool.and_then(|tool| tool.version.clone()),
        }
    }
}
