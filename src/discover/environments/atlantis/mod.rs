//! The projects of `atlantis.yaml` that share a directory or name a workspace.

mod workflow;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::discover::roots::{Root, find};
use crate::eval::{Value, call_function};
use crate::graph::{Doubt, Environment, EnvironmentSource, FileSet, Settings};
use crate::load::Store;
use crate::names::{DEFAULT_WORKSPACE, atlantis_prefix};
use crate::repo::{RepoPath, Site};
use workflow::Workflow;

const FILE: &str = "atlantis.yaml";

/// The projects of each root.
#[derive(Clone)]
pub(super) struct Projects(BTreeMap<RepoPath, Vec<Project>>);

#[derive(Clone)]
struct Project {
    name: Option<String>,
    workspace: String,
    settings: Settings,
    doubt: Option<Doubt>,
}

impl Projects {
    /// `None` when the file is there but cannot be read as YAML.
    pub(super) fn read(store: &Store, roots: &[Root]) -> Option<Self> {
        let mut by_root = BTreeMap::<RepoPath, Vec<Project>>::new();
        let Some(text) = store.text_at(&RepoPath::top().child(FILE)) else {
            return Some(Self(by_root));
        };
        let document = call_function("yamldecode", &[text.ok()?]);
        if !matches!(document, Value::Map(_) | Value::Null) {
            return None;
        }
        for project in elements(&document.get("projects")) {
            if let Some(dir) = text_of(&project.get("dir")).and_then(|dir| RepoPath::parse(&dir))
                && find(roots, &dir).is_some()
            {
                let project = Project::new(store, &document, &project, &dir);
                by_root.entry(dir).or_default().push(project);
            }
        }
        Some(Self(by_root))
    }

    pub(super) fn environments(&self) -> BTreeMap<RepoPath, Vec<Environment>> {
        let mut by_root = BTreeMap::new();
        for (dir, projects) in &self.0 {
            if projects.len() > 1 || projects.iter().any(Project::names_workspace) {
                by_root.insert(dir.clone(), environments(projects));
            }
        }
        by_root
    }

    /// Whether a project of `root` may get values that are not among its settings, or that win over them.
    pub(super) fn are_in_doubt(&self, root: &RepoPath) -> bool {
        let mut projects = self.0.get(root).into_iter().flatten();
        projects.any(|project| project.doubt.is_some())
    }

    /// Whether the project that `former` was found from is still there, though it may now be alone in `root`.
    pub(super) fn include(&self, root: &RepoPath, former: &Environment) -> bool {
        let mut projects = self.0.get(root).into_iter().flatten();
        projects.any(|project| {
            let name = project.name.as_deref().unwrap_or(&project.workspace);
            name == &*former.name && project.settings.workspace == former.settings.workspace
        })
    }
}

fn environments(projects: &[Project]) -> Vec<Environment> {
    let path = RepoPath::top().child(FILE);
    let mut found: Vec<Environment> = Vec::new();
    for project in projects {
        let name = project.environment_name(projects);
        if !Environment::is_valid_name(name) || found.iter().any(|earlier| *earlier.name == *name) {
            continue;
        }
        let site = Site {
            file: path.clone(),
            line: 1,
        };
        found.push(Environment {
            settings: project.settings.clone(),
            doubt: project.doubt.clone(),
            defined_by: Arc::new([FileSet::File(path.clone())]),
            ..Environment::new(name, EnvironmentSource::Atlantis, site)
        });
    }
    found
}

impl Project {
    fn new(store: &Store, document: &Value, project: &Value, dir: &RepoPath) -> Self {
        let workspace = text_of(&project.get("workspace")).unwrap_or(DEFAULT_WORKSPACE.to_owned());
        let mut workflow = Workflow::new(dir, &workspace);
        if let Some(name) = text_of(&project.get("workflow")) {
            workflow.follow(&name, &document.get("workflows"));
        }
        let (settings, doubt) = workflow.finish(store);
        let prefix = atlantis_prefix(dir);
        let without_dir = |name: String| name.strip_prefix(&prefix).unwrap_or(&name).to_owned();
        Self {
            name: text_of(&project.get("name")).map(without_dir),
            workspace,
            settings,
            doubt,
        }
    }

    fn names_workspace(&self) -> bool {
        self.workspace != DEFAULT_WORKSPACE
    }

    /// The workspace, if that tells it from the other projects in its directory.
    fn environment_name(&self, all: &[Self]) -> &str {
        let is_unique = all
            .iter()
            .filter(|other| other.workspace == self.workspace)
            .count()
            == 1;
        match &self.name {
            Some(name) if !self.names_workspace() || !is_unique => name,
            _ => &self.workspace,
        }
    }
}

fn elements(list: &Value) -> Vec<Value> {
    match list {
        Value::List(items) => items.to_vec(),
        _ => Vec::new(),
    }
}

fn text_of(value: &Value) -> Option<String> {
    let text = value.to_text()?;
    value.is_known().then(|| text.to_string())
}
