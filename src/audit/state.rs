//! `undeclared-dependency` and `shared-state`. No finding shows a state's address, which comes from users' values.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Subject, is_sample};
use crate::eval::HOLE;
use crate::finding::{Fault, Finding};
use crate::graph::{Address, Graph, Providers, Root, RootKind, State, Target, Via, Wanted};
use crate::repo::Site;
use crate::warning::{Code, some_of};

pub(super) fn undeclared_dependencies(subject: &Subject<'_>) -> Vec<Finding> {
    let graph = &*subject.analysis.graph;
    let (mut providers, mut findings) = (Providers::new(&graph.roots), Vec::new());
    for (index, candidate) in subject
        .roots()
        .filter(|(_, candidate)| is_ordered_by_declaration(&candidate.root))
    {
        let (reader, mut declared) = (&candidate.root, None);
        for need in &reader.needs {
            let Wanted::State(address) = &need.wanted else {
                continue;
            };
            let [writer] = providers.of(&need.wanted)[..] else {
                continue;
            };
            let other = &graph.roots[writer];
            // The bucket's name often holds an account's id, which is unknown. A whole key is evidence enough.
            let is_certain = !address.key.contains(HOLE)
                && other
                    .states
                    .iter()
                    .any(|own| own.address.key == address.key);
            if is_certain
                && other.kind == RootKind::Terragrunt
                && !declared
                    .get_or_insert_with(|| declared_before(graph, index))
                    .contains(&writer)
            {
                let (path, way) = (&reader.path, other.path.relative_to(&reader.path));
                findings.push(Finding::new(
                    Fault::UndeclaredDependency,
                    &need.site,
                    format!(
                        "{path} reads the state of {} but declares no dependency on it, so `run-all` may order them wrongly",
                        other.path
                    ),
                    format!("Add `dependencies {{ paths = [{way:?}] }}` to the terragrunt.hcl of {path}"),
                ));
            }
        }
    }
    findings
}

/// A Terragrunt unit, unless an unknown path in its configuration may be a dependency's.
fn is_ordered_by_declaration(root: &Root) -> bool {
    let mut unknown = root
        .warnings
        .iter()
        .filter(|warning| warning.code == Code::UnknownPath);
    root.kind == RootKind::Terragrunt
        && !unknown.any(|warning| {
            warning
                .file
                .as_ref()
                .is_some_and(|file| file.name().ends_with(".hcl"))
        })
}

/// The root and all that Terragrunt runs before it.
fn declared_before(graph: &Graph, root: usize) -> FxHashSet<usize> {
    let (mut found, mut pending) = (FxHashSet::from_iter([root]), vec![root]);
    while let Some(next) = pending.pop() {
        let declared = graph
            .dependencies_of(next)
            .filter(|(_, dependency)| dependency.via == Via::Dependency);
        pending.extend(
            declared
                .map(|(other, _)| other)
                .filter(|other| found.insert(*other)),
        );
    }
    found
}

pub(super) fn shared_states(subject: &Subject<'_>) -> Vec<Finding> {
    let roots = &subject.analysis.graph.roots;
    let mut writers = FxHashMap::<&Address, Vec<(usize, Option<&Site>)>>::default();
    for (index, root) in roots
        .iter()
        .enumerate()
        .filter(|(_, root)| !subject.is_excluded(&root.path) && !is_sample(&root.path))
    {
        if let Some(state) = certain_state(root) {
            writers
                .entry(&state.address)
                .or_default()
                .push((index, state.site.as_ref()));
        }
    }
    let findings = writers.into_values().filter(|sharing| sharing.len() > 1).filter_map(|sharing| {
        let site = sharing.iter().rev().filter(|(root, _)| subject.is_reported[*root]).find_map(|(_, site)| *site)?;
        let names = some_of(sharing.iter().map(|(root, _)| &roots[*root].path));
        Some(Finding::new(
            Fault::SharedState,
            site,
            format!("these roots write the same state, so applying one destroys what another made: {names}"),
            "Give each a key of its own, and move its resources there with `terraform init -migrate-state`",
        ))
    });
    findings.collect()
}

/// The one place where the root's state is, when all of that place is known.
fn certain_state(root: &Root) -> Option<&State> {
    let state = root.states.first()?;
    let Address {
        family,
        key,
        workspace_keys,
        ..
    } = &state.address;
    // The one hole is the workspace's name.
    let has_known_prefix = workspace_keys
        .as_ref()
        .is_none_or(|keys| keys.matches(HOLE).count() == 1);
    // Their server is no part of the address.
    let has_known_server = !matches!(&**family, "consul" | "kubernetes");
    // Each Terragrunt unit runs in a copy of its source, and so has a local file of its own.
    let is_in_copy = &**family == "local"
        && root.inputs.looks.iter().any(|look| {
            look.via == Via::Source
                && matches!(&look.target, Target::Module(dir) if key.starts_with(dir.as_str()))
        });
    let is_only = root
        .states
        .iter()
        .all(|other| other.address == state.address);
    (is_only && state.address.is_exact() && has_known_prefix && has_known_server && !is_in_copy)
        .then_some(state)
}
