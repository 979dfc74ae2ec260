//! Roots' path filters, in the form that each system takes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::json;
use crate::graph::RootKind;
use crate::quote;
use crate::repo::RepoPath;
use crate::triggers::{Glob, Triggers, fewest};

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    roots: Vec<Root<'a>>,
}

#[derive(Serialize)]
struct Root<'a> {
    path: String,
    kind: &'static str,
    group: &'a str,
    wave: u32,
    globs: Vec<String>,
    except: Vec<String>,
}

pub(crate) fn json(out: &mut dyn Write, filters: &[Triggers]) -> io::Result<()> {
    let roots = filters.iter().map(|filter| Root {
        path: filter.root.path.to_string(),
        kind: filter.root.kind.name(),
        group: &filter.group,
        wave: filter.wave,
        globs: filter.globs.iter().map(Glob::for_json).collect(),
        except: filter
            .except
            .iter()
            .map(|dir| Glob::beneath(dir.clone()).for_json())
            .collect(),
    });
    json::write(
        out,
        &Document {
            schema: 1,
            roots: roots.collect(),
        },
    )
}

/// A variable file with each root's `trigger_patterns`.
pub(crate) fn hcp(out: &mut dyn Write, filters: &[Triggers]) -> io::Result<()> {
    if filters.is_empty() {
        return writeln!(out, "trigger_patterns = {{}}");
    }
    let by_path: BTreeMap<&RepoPath, &Triggers> = filters
        .iter()
        .map(|filter| (&filter.root.path, filter))
        .collect();
    writeln!(out, "trigger_patterns = {{")?;
    for (path, filter) in by_path {
        writeln!(out, "  {} = [", quote::hcl(&path.to_string()))?;
        for glob in &filter.globs {
            writeln!(out, "    {},", quote::hcl(&glob.for_hcp()))?;
        }
        writeln!(out, "  ]")?;
    }
    writeln!(out, "}}")
}

/// A filter for each group. Negation is left out, since what it means depends on the action's release and inputs.
pub(crate) fn paths_filter(out: &mut dyn Write, filters: &[Triggers]) -> io::Result<()> {
    if filters.is_empty() {
        return writeln!(out, "{{}}");
    }
    let mut groups = BTreeMap::<&str, Vec<Glob>>::new();
    for filter in filters {
        let globs = groups.entry(&filter.group).or_default();
        globs.extend_from_slice(&filter.globs);
    }
    for (name, globs) in groups {
        writeln!(out, "{}:", quote::yaml(name))?;
        for glob in fewest(globs) {
            writeln!(out, "  - {}", quote::yaml(&glob.for_picomatch()))?;
        }
    }
    Ok(())
}

/// An `atlantis.yaml` with a project for each root.
pub(crate) fn atlantis(
    out: &mut dyn Write,
    filters: &[Triggers],
    terragrunt_workflow: Option<&str>,
) -> io::Result<()> {
    writeln!(out, "version: 3")?;
    if filters.is_empty() {
        return writeln!(out, "projects: []");
    }
    writeln!(out, "projects:")?;
    for filter in filters {
        let root = &filter.root;
        let dir = quote::yaml(&root.path.to_string());
        writeln!(out, "  - dir: {dir}")?;
        if is_atlantis_name(&root.path) {
            writeln!(out, "    name: {dir}")?;
        }
        if let Some(workflow) = terragrunt_workflow
            && root.kind != RootKind::Terraform
        {
            writeln!(out, "    workflow: {}", quote::yaml(workflow))?;
        }
        writeln!(out, "    execution_order_group: {}", filter.wave)?;
        writeln!(out, "    autoplan:")?;
        writeln!(out, "      enabled: true")?;
        writeln!(out, "      when_modified:")?;
        for pattern in when_modified(filter) {
            writeln!(out, "        - {}", quote::yaml(&pattern))?;
        }
    }
    Ok(())
}

/// Atlantis refuses a name that a URL would have to escape.
fn is_atlantis_name(path: &RepoPath) -> bool {
    let is_unreserved = |c: char| c.is_ascii_alphanumeric() || "/-_.~".contains(c);
    !path.is_top() && path.as_str().chars().all(is_unreserved)
}

/// The exclusions come last, because in Atlantis the last pattern that matches decides.
fn when_modified(filter: &Triggers) -> Vec<String> {
    let project = &filter.root.path;
    let mut patterns: Vec<String> = filter
        .globs
        .iter()
        .map(|glob| glob.for_atlantis(project))
        .collect();
    for nested_root in &filter.except {
        let pattern = Glob::beneath(nested_root.clone()).for_atlantis(project);
        // A `?` stands in for a character that cannot be escaped, and might exclude other directories too.
        if !pattern.contains('?') {
            patterns.push(format!("!{pattern}"));
        }
    }
    patterns
}
