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
        filter
            .globs
            .iter()
            .try_for_each(|glob| writeln!(out, "    {},", quote::hcl(&glob.for_hcp())))?;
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
    filters.iter().for_each(|filter| {
        groups
            .entry(&filter.group)
            .or_default()
            .extend_from_slice(&filter.globs)
    });
    for (name, globs) in groups {
        writeln!(out, "{}:", quote::yaml(name))?;
        fewest(globs)
            .iter()
            .try_for_each(|glob| writeln!(out, "  - {}", quote::yaml(&glob.for_picomatch())))?;
    }
    Ok(())
}

pub(crate) fn atlantis(
    out: &mut dyn Write,
    filters: &[Triggers],
    terragrunt_workflow: Option<&str>,
) -> io::Result<()> {
    writeln!(
        out,
        "version: 3\nprojects:{}",
        if filters.is_empty() { " []" } else { "" }
    )?;
    for Triggers {
        root,
        wave,
        globs,
        except,
        ..
    } in filters
    {
        let dir = quote::yaml(&root.path.to_string());
        writeln!(out, "  - dir: {dir}")?;
        // Atlantis refuses a name that a URL would have to escape.
        if !root.path.is_top()
            && root
                .path
                .as_str()
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c))
        {
            writeln!(out, "    name: {dir}")?;
        }
        if let Some(workflow) = terragrunt_workflow.filter(|_| root.kind != RootKind::Terraform) {
            writeln!(out, "    workflow: {}", quote::yaml(workflow))?;
        }
        writeln!(
            out,
            "    execution_order_group: {wave}\n    autoplan:\n      enabled: true\n      when_modified:"
        )?;
        // The last pattern that matches decides. One with a stand-in `?` might exclude more than the nested root.
        let excluded = except
            .iter()
            .map(|dir| Glob::beneath(dir.clone()).for_atlantis(&root.path));
        let excluded = excluded
            .filter(|pattern| !pattern.contains('?'))
            .map(|pattern| format!("!{pattern}"));
        for pattern in globs
            .iter()
            .map(|glob| glob.for_atlantis(&root.path))
            .chain(excluded)
        {
            writeln!(out, "        - {}", quote::yaml(&pattern))?;
        }
    }
    Ok(())
}
