//! The projects of `atlantis.yaml` that share a directory or name a workspace.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::discover::roots::{Root, find};
use crate::eval::{Value, call_function};
use crate::graph::{BackendSetting, Environment, EnvironmentSource, FileSet, Settings};
use crate::load::Store;
use crate::load::paths::options;
use crate::names::{DEFAULT_WORKSPACE, atlantis_prefix};
use crate::repo::{RepoPath, Site};

const FILE: &str = "atlantis.yaml";

struct Project {
    name: Option<String>,
    workspace: String,
    settings: Settings,
}

/// A file that does not parse gives none, as Atlantis then runs nothing.
pub(super) fn environments(store: &Store, roots: &[Root]) -> BTreeMap<RepoPath, Vec<Environment>> {
    let path = RepoPath::top().child(FILE);
    let Some(Ok(text)) = store.text_at(&path) else {
        return BTreeMap::new();
    };
    let document = call_function("yamldecode", &[text]);
    let mut projects = BTreeMap::<RepoPath, Vec<Project>>::new();
    for project in elements(&document.get("projects")) {
        if let Some(dir) = text_of(&project.get("dir")).and_then(|dir| RepoPath::parse(&dir))
            && find(roots, &dir).is_some()
        {
            let project = Project::new(store, &document, &project, &dir);
            projects.entry(dir).or_default().push(project);
        }
    }
    projects
        .retain(|_, projects| projects.len() > 1 || projects.iter().any(Project::names_workspace));

    let mut by_root = BTreeMap::new();
    for (dir, projects) in projects {
        let mut found: Vec<Environment> = Vec::new();
        for project in &projects {
            let name = project.environment_name(&projects);
            if !Environment::is_valid_name(name)
                || found.iter().any(|earlier| *earlier.name == *name)
            {
                continue;
            }
            let site = Site {
                file: path.clone(),
                line: 1,
            };
            found.push(Environment {
                settings: project.settings.clone(),
                defined_by: Arc::new([FileSet::File(path.clone())]),
                ..Environment::new(name, EnvironmentSource::Atlantis, site)
            });
        }
        by_root.insert(dir, found);
    }
    by_root
}

impl Project {
    fn new(store: &Store, document: &Value, project: &Value, dir: &RepoPath) -> Self {
        let workspace = text_of(&project.get("workspace")).unwrap_or(DEFAULT_WORKSPACE.to_owned());
        let mut settings = Settings {
            workspace: Some(workspace.clone()),
            ..Settings::default()
        };
        if let Some(workflow) = text_of(&project.get("workflow")) {
            for step in elements(
                &document
                    .get("workflows")
                    .get(&workflow)
                    .get("plan")
                    .get("steps"),
            ) {
                add_variable(&mut settings, &step.get("env"));
                for command in ["init", "plan"] {
                    add_arguments(
                        &mut settings,
                        &elements(&step.get(command).get("extra_args")),
                        dir,
                    );
                }
            }
        }
        // Atlantis passes this file unasked.
        let own_file = dir.child("env").child(&format!("{workspace}.tfvars"));
        if store.snapshot.node(&own_file).is_some() && !settings.var_files.contains(&own_file) {
            settings.var_files.push(own_file);
        }
        let prefix = atlantis_prefix(dir);
        let without_dir = |name: String| name.strip_prefix(&prefix).unwrap_or(&name).to_owned();
        Self {
            name: text_of(&project.get("name")).map(without_dir),
            workspace,
            settings,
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

/// An `env` step. One that runs a command has no value here.
fn add_variable(settings: &mut Settings, step: &Value) {
    let (Some(name), Some(value)) = (text_of(&step.get("name")), text_of(&step.get("value")))
    else {
        return;
    };
    match name.strip_prefix("TF_VAR_") {
        Some(variable) => settings.vars.insert(variable.to_owned(), value),
        None => settings.env.insert(name, value),
    };
}

/// Atlantis joins `extra_args` with spaces, and hands them to a shell.
fn add_arguments(settings: &mut Settings, extra_args: &[Value], dir: &RepoPath) {
    let line: Vec<String> = extra_args.iter().filter_map(text_of).collect();
    let words = shlex::split(&line.join(" ")).unwrap_or_default();
    let words: Vec<Value> = words
        .iter()
        .map(|word| Value::text(word.as_str()))
        .collect();
    for (option, value) in options(&words) {
        // The shell fills in what follows a `$`.
        let Some(text) = value.as_exact().filter(|text| !text.contains('$')) else {
            continue;
        };
        match (option.as_str(), text.split_once('=')) {
            ("var-file", _) => settings.var_files.extend(dir.join(text)),
            ("var", Some((name, value))) => {
                settings.vars.insert(name.to_owned(), value.to_owned());
            }
            ("backend-config", Some((key, value))) => {
                settings.backend_config.push(BackendSetting::Pair {
                    key: key.to_owned(),
                    value: value.to_owned(),
                })
            }
            ("backend-config", None) => settings
                .backend_config
                .extend(dir.join(text).map(BackendSetting::File)),
            _ => {}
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
