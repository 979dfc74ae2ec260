//! Roots' path filters, in the form that each system takes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::json;
use crate::graph::DeploymentName;
use crate::quote;
use crate::triggers::{Glob, Triggers, fewest};

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    roots: Vec<Root<'a>>,
}

#[derive(Serialize)]
struct Root<'a> {
    path: String,
    /// Only for one environment of the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
    kind: &'static str,
    group: &'a str,
    wave: u32,
    globs: Vec<String>,
    except: Vec<String>,
}

pub(crate) fn json(out: &mut dyn Write, filters: &[Triggers]) -> io::Result<()> {
    let roots = filters.iter().map(|filter| Root {
        path: filter.root.path.to_string(),
        environment: filter.root.environment_name(),
        kind: filter.root.kind.name(),
        group: &filter.group,
        wave: filter.wave,
        globs: filter.globs.iter().map(Glob::for_json).collect(),
        except: filter.except.iter().map(Glob::for_json).collect(),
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
    let by_name: BTreeMap<DeploymentName, &Triggers> = filters
        .iter()
        .map(|filter| (filter.root.name(), filter))
        .collect();
    writeln!(out, "trigger_patterns = {{")?;
    for (name, filter) in by_name {
        writeln!(out, "  {} = [", quote::hcl(&name.to_string()))?;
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
    let mut groups = BTreeMap::<String, Vec<Glob>>::new();
    for filter in filters {
        let name = filter.root.name().qualify(&filter.group);
        let globs = groups.entry(name).or_default();
        globs.extend_from_slice(&filter.globs);
    }
    for (name, globs) in groups {
        writeln!(out, "{}:", quote::yaml(&name))?;
        for glob in fewest(globs) {
            writeln!(out, "  - {}", quote::yaml(&glob.for_picomatch()))?;
        }
    }
    Ok(())
}
