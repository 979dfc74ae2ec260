//! `dependency` and `dependencies` blocks.

use std::sync::Arc;

use super::config::{Config, ConfigFile, Merge, Part, WrittenDependency};
use crate::eval::syntax::{Attribute, Reference as NameReference};
use crate::eval::{Value, may_be};
use crate::graph::{FileGlob, Reference, Referent, Relation, ScopeId, Via};
use crate::load::location::Location;
use crate::load::view::{Origin, View};
use crate::names::UNIT_FILES;
use crate::repo::PathPattern;
use crate::warning::{Code, Warning};

/// The paths of the blocks that are in force.
pub(super) fn written(config: &Config<'_>) -> Vec<WrittenDependency> {
    let mut found = Vec::new();
    let mut labels: Vec<&str> = config
        .merged_files()
        .flat_map(|file| file.parts_of("dependency"))
        .map(|part| part.item.label())
        .collect();
    labels.sort_unstable();
    labels.dedup();
    for label in labels {
        let named =
            |file| ConfigFile::parts_of(file, "dependency").find(|part| part.item.label() == label);
        // Under a deep merge, an argument that the winner leaves out comes from the include.
        let deep: Vec<Part<'_>> = config
            .merged_files()
            .filter(|file| file.merge() == Merge::Deep)
            .filter_map(named)
            .collect();
        for winner in config.in_force(named) {
            found.extend(of_block(config, winner, &deep));
        }
    }
    for file in config
        .files
        .iter()
        .filter(|file| file.merge() == Merge::Not)
    {
        // An include that is not merged can still expose its outputs.
        if file.parts_of("dependency").next().is_some() && takes_outputs_of(config, file) {
            found.extend(
                file.parts_of("dependency")
                    .flat_map(|part| of_block(config, part, &[])),
            );
        }
    }
    for part in config
        .merged_files()
        .flat_map(|file| file.parts_of("dependencies"))
    {
        let lists = config.argument(part, "paths");
        let rounds = lists
            .alternatives()
            .iter()
            .filter_map(Value::rounds)
            .flatten();
        let paths: Vec<Value> = rounds.map(|round| round.value).collect();
        if !paths.is_empty() {
            found.extend(of_paths(
                config,
                part,
                part.attribute("paths"),
                &Value::one_of(paths),
            ));
        }
    }
    found
}

fn of_block<'c>(
    config: &Config<'_>,
    block: Part<'c>,
    inherited: &[Part<'c>],
) -> Vec<WrittenDependency> {
    let holder_of = |name: &str| {
        let mut parts = std::iter::once(block).chain(inherited.iter().copied());
        parts
            .find(|part| part.attribute(name).is_some())
            .unwrap_or(block)
    };
    let enabled = config.argument(holder_of("enabled"), "enabled");
    if !may_be(&enabled, true) {
        return Vec::new();
    }
    let part = holder_of("config_path");
    let paths = config.argument(part, "config_path");
    let mut found = of_paths(config, part, part.attribute("config_path"), &paths);
    for dependency in &mut found {
        dependency.is_optional = !enabled.is_known();
    }
    found
}

/// `paths` is the value of `attribute`, or any of its elements.
fn of_paths(
    config: &Config<'_>,
    part: Part<'_>,
    attribute: Option<&Attribute>,
    paths: &Value,
) -> Vec<WrittenDependency> {
    let site = part.site(attribute.map_or(0, |attribute| attribute.line));
    let written = |location| WrittenDependency {
        site: site.clone(),
        is_optional: false,
        location: match location {
            // A failure evaluates to an unknown.
            Location::Unknown
                if attribute.is_some_and(|attribute| config.fails(part, attribute)) =>
            {
                None
            }
            location => Some(location),
        },
    };
    Location::all(&config.dir, paths)
        .into_iter()
        .map(written)
        .collect()
}

/// Every reference in the configuration's files.
pub(super) fn name_references(config: &Config<'_>) -> Vec<NameReference> {
    let mut references = Vec::new();
    for part in config.files.iter().flat_map(ConfigFile::parts) {
        let body = &part.item.parsed().body;
        body.walk_attributes(&mut |attribute| references.extend(attribute.value.references()));
    }
    references
}

/// Whether the configuration takes more than locals from the include `file`.
fn takes_outputs_of(config: &Config<'_>, file: &ConfigFile) -> bool {
    let label = file.include.as_ref().map_or("", |include| &include.label);
    name_references(config).iter().any(|reference| {
        let names: Vec<&str> = reference.names.iter().map(|name| &**name).collect();
        let section = match names[..] {
            _ if &*reference.root != "include" => return false,
            [first, ..] if label.is_empty() => Some(first),
            [first, ..] if first != label => return false,
            [_, second, ..] => Some(second),
            _ => None,
        };
        section != Some("locals")
    })
}

/// Records what `dependency` refers to. Finding it makes an edge between deployments, and no input.
pub(super) fn record(view: &View<'_>, scope: ScopeId, dependency: &WrittenDependency) {
    let origin = Origin::new(scope, Via::Dependency, dependency.site.clone());
    let warn = |cause: &str| {
        view.warn(
            Warning::new(Code::Dangling, cause)
                .with_cure("Correct its path")
                .at(&origin.site),
        )
    };
    let referent = match &dependency.location {
        None => {
            return warn(
                "the path of this dependency cannot be evaluated, or names nothing that is there",
            );
        }
        Some(Location::Unknown) => return view.note_unknown_path(&origin),
        Some(Location::Lost(lost)) => return view.widen(&lost.loss, &origin.site),
        Some(Location::Outside) => None,
        Some(Location::Pattern(base, pattern)) => Some(Referent::Directories(Arc::new(
            FileGlob::matching(base.clone(), without_file(pattern)),
        ))),
        Some(Location::Exact(path)) => {
            let dir = if names_file(path.name()) {
                path.dir()
            } else {
                path.clone()
            };
            // A generated unit is known by the place that it is generated in, not by its template.
            let real = if view.is_mounted(&dir) {
                Some(dir)
            } else {
                view.resolve(&origin, &dir)
            };
            real.map(Referent::Directory)
        }
    };
    match referent {
        Some(to) => {
            let may_appear = matches!(&to, Referent::Directory(dir) if view.is_ignored(dir));
            view.record().references.push(Reference {
                to,
                relation: Relation::Needs,
                site: dependency.site.clone(),
                is_optional: dependency.is_optional || may_appear,
            });
        }
        None => warn("this dependency lies outside the repository"),
    }
}

/// A path may name the unit's file in place of its directory.
fn names_file(name: &str) -> bool {
    name.ends_with(".hcl") || UNIT_FILES.contains(&name)
}

fn without_file(pattern: &Arc<PathPattern>) -> Arc<PathPattern> {
    match pattern.text().rsplit_once('/') {
        Some((dir, name)) if names_file(name) => Arc::new(PathPattern::glob(dir)),
        _ => pattern.clone(),
    }
}
