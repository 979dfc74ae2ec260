//! Path filters as an `atlantis.yaml`, with a project for each root or environment.

use std::io::{self, Write};

use crate::graph::{Deployment, RootKind, Settings};
use crate::names::{DEFAULT_WORKSPACE, atlantis_prefix, for_atlantis_name};
use crate::repo::RepoPath;
use crate::triggers::Triggers;
use crate::{quote, shell};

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
    let mut workflows = Vec::new();
    for filter in filters {
        let root = &filter.root;
        writeln!(out, "  - dir: {}", quote::yaml(&root.path.to_string()))?;
        let name = project_name(root);
        if let Some(name) = &name {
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
            writeln!(out, "    workflow: {}", quote::yaml(&name))?;
            workflows.push((name, &root.path, settings));
        }
        writeln!(out, "    execution_order_group: {}", filter.wave)?;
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
        writeln!(out, "  {}:", quote::yaml(&name))?;
        write_workflow(out, root, &settings)?;
    }
    Ok(())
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
