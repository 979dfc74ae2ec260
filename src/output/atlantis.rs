//! Path filters as an `atlantis.yaml`, with a project for each root or environment.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use crate::graph::{Deployment, DeploymentName, RootKind, Settings};
use crate::names::{DEFAULT_WORKSPACE, atlantis_prefix, for_atlantis_name};
use crate::repo::{PathPattern, RepoPath};
use crate::triggers::Triggers;
use crate::{quote, shell};

type Names = BTreeMap<DeploymentName, String>;

/// None of `filters` may have a [`refusal`].
pub(crate) fn write(
    out: &mut dyn Write,
    filters: &[Triggers],
    terragrunt_workflow: Option<&str>,
) -> io::Result<()> {
    writeln!(out, "version: 3")?;
    if filters.is_empty() {
        return writeln!(out, "projects: []");
    }
    writeln!(out, "projects:")?;
    let names = project_names(filters);
    let mut workflows = Vec::new();
    for filter in filters {
        let root = &filter.root;
        writeln!(out, "  - dir: {}", quote::yaml(&project_dir(&root.path)))?;
        let name = names.get(&root.name());
        if let Some(name) = name {
            writeln!(out, "    name: {}", quote::yaml(name))?;
        }
        if let Some(environment) = &root.environment
            && let Some(workspace) = &environment.settings.workspace
            && workspace != DEFAULT_WORKSPACE
        {
            writeln!(out, "    workspace: {}", quote::yaml(workspace))?;
        }
        if root.kind != RootKind::Terraform {
            if let Some(workflow) = terragrunt_workflow {
                writeln!(out, "    workflow: {}", quote::yaml(workflow))?;
            }
        } else if let (Some(name), Some(settings)) = (name, settings_for_workflow(root)) {
            writeln!(out, "    workflow: {}", quote::yaml(name))?;
            workflows.push((name, &root.path, settings));
        }
        writeln!(out, "    execution_order_group: {}", filter.wave)?;
        write_dependencies(out, filter, &names)?;
        writeln!(out, "    autoplan:")?;
        writeln!(out, "      enabled: true")?;
        writeln!(out, "      when_modified:")?;
        for pattern in when_modified(filter) {
            writeln!(out, "        - {}", quote::yaml(&pattern))?;
        }
    }

    if !workflows.is_empty() {
        writeln!(out, "workflows:")?;
    }
    for (name, root, settings) in workflows {
        writeln!(out, "  {}:", quote::yaml(name))?;
        write_workflow(out, root, &settings)?;
    }
    Ok(())
}

fn write_dependencies(out: &mut dyn Write, filter: &Triggers, names: &Names) -> io::Result<()> {
    let mut lines = Vec::new();
    for (other, is_guess) in &filter.after {
        if let Some(name) = names.get(other) {
            let remark = if *is_guess { " # a guess" } else { "" };
            lines.push(format!("      - {}{remark}", quote::yaml(name)));
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "    depends_on:\n{}", lines.join("\n"))
}

/// Why Atlantis would refuse the whole file if it had a project for `deployment`.
pub(crate) fn refusal(deployment: &Deployment) -> Option<&'static str> {
    if deployment.path.as_str().contains("..") {
        Some("Atlantis refuses a `dir` with `..` in it")
    } else if is_glob(&deployment.path) && deployment.environment.is_some() {
        Some(
            "an environment needs a name, which Atlantis refuses for a `dir` with `*`, `?` or `[` in it",
        )
    } else {
        None
    }
}

fn is_glob(dir: &RepoPath) -> bool {
    dir.as_str().contains(['*', '?', '['])
}

fn project_dir(dir: &RepoPath) -> String {
    if is_glob(dir) {
        PathPattern::escape(dir.as_str())
    } else {
        dir.to_string()
    }
}

/// A project whose path is no valid name gets a name only if another must refer to it.
fn project_names(filters: &[Triggers]) -> Names {
    let mut names = Names::new();
    for Triggers { root, .. } in filters {
        if let Some(name) = project_name(root) {
            names.insert(root.name(), name);
        }
    }
    let awaited: BTreeSet<&DeploymentName> = filters
        .iter()
        .flat_map(|filter| filter.after.keys())
        .collect();
    for Triggers { root, .. } in filters {
        let deployment = root.name();
        if names.contains_key(&deployment) || !awaited.contains(&deployment) || is_glob(&root.path)
        {
            continue;
        }
        let mut name = for_atlantis_name(&root.path.to_string());
        while names.values().any(|taken| *taken == name) {
            name.push('_');
        }
        names.insert(deployment, name);
    }
    names
}

/// What a workflow must pass for `deployment`, if anything. The project gives the workspace.
pub(crate) fn settings_for_workflow(deployment: &Deployment) -> Option<Settings> {
    let settings = Settings {
        workspace: None,
        ..deployment.environment.as_ref()?.settings.clone()
    };
    (settings != Settings::default()).then_some(settings)
}

fn write_workflow(out: &mut dyn Write, root: &RepoPath, settings: &Settings) -> io::Result<()> {
    let mut init = settings.init_arguments(root);
    if !init.is_empty() {
        // The projects of one directory and workspace share a `.terraform`.
        init.insert(0, "-reconfigure".to_owned());
    }
    let plan = vec![("init", init), ("plan", settings.plan_arguments(root))];
    let apply = vec![("apply", Vec::new())];

    for (stage, commands) in [("plan", plan), ("apply", apply)] {
        writeln!(out, "    {stage}:")?;
        writeln!(out, "      steps:")?;
        for (name, value) in settings.process_variables() {
            writeln!(out, "        - env:")?;
            writeln!(out, "            name: {}", quote::yaml(&name))?;
            writeln!(out, "            value: {}", quote::yaml(&value))?;
        }
        for (command, arguments) in commands {
            if arguments.is_empty() {
                writeln!(out, "        - {command}")?;
                continue;
            }
            writeln!(out, "        - {command}:")?;
            writeln!(out, "            extra_args:")?;
            for argument in arguments {
                // Atlantis hands these to a shell.
                let word = quote::yaml(&shell::quote(&argument));
                writeln!(out, "              - {word}")?;
            }
        }
    }
    Ok(())
}

/// Atlantis needs a name only for projects that share a directory.
fn project_name(deployment: &Deployment) -> Option<String> {
    let path = deployment.path.as_str();
    match deployment.environment_name() {
        Some(name) => Some(atlantis_prefix(&deployment.path) + &for_atlantis_name(name)),
        None if !path.is_empty() && for_atlantis_name(path) == path => Some(path.to_owned()),
        None => None,
    }
}

/// The exclusions come last, because in Atlantis the last pattern that matches decides.
fn when_modified(filter: &Triggers) -> Vec<String> {
    let project = &filter.root.path;
    let mut patterns: Vec<String> = filter
        .globs
        .iter()
        .map(|glob| glob.for_atlantis(project))
        .collect();
    for unneeded in &filter.except {
        let pattern = unneeded.for_atlantis(project);
        // A `?` stands in for a character that cannot be escaped, and might exclude other files too.
        if !pattern.contains('?') {
            patterns.push(format!("!{pattern}"));
        }
    }
    patterns
}
