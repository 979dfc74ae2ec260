//! `undeclared-dependency`. No finding shows a state's address, which comes from users' values.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::Subject;
use crate::eval::HOLE;
use crate::finding::{Fault, Finding};
use crate::graph::{DeploymentId, Graph, Referent, Resolver, RootKind, Via};
use crate::repo::{RepoPath, Site};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let graph = &*subject.analysis.graph;
    let mut resolver = Resolver::new(&graph.deployments);
    let mut findings = Vec::new();
    for (id, reader) in subject.reported() {
        if reader.kind != RootKind::Terragrunt || reader.may_have_unseen_dependency() {
            continue;
        }
        let earlier = LazyCell::new(|| run_before(graph, id));
        for reference in &reader.references {
            if let Some(writer) = certain_writer(graph, &mut resolver, &reference.to)
                && graph[writer].kind == RootKind::Terragrunt
                && !earlier.contains(&writer)
            {
                findings.push(finding(&reference.site, &reader.path, &graph[writer].path));
            }
        }
    }
    findings
}

/// The one deployment that writes the state which `referent` names.
fn certain_writer(
    graph: &Graph,
    resolver: &mut Resolver<'_>,
    referent: &Referent,
) -> Option<DeploymentId> {
    let Referent::State(read) = referent else {
        return None;
    };
    let [writer] = resolver.resolve(referent)[..] else {
        return None;
    };
    // The bucket's name often holds an account's id, which is unknown. A whole key is evidence enough.
    let mut written = graph[writer].states.iter();
    let has_whole_key =
        !read.key.contains(HOLE) && written.any(|state| state.address.key == read.key);
    has_whole_key.then_some(writer)
}

/// The unit, and all that Terragrunt runs before it.
fn run_before(graph: &Graph, unit: DeploymentId) -> FxHashSet<DeploymentId> {
    let mut found = FxHashSet::from_iter([unit]);
    let mut pending = vec![unit];
    while let Some(next) = pending.pop() {
        for (other, dependency) in graph.dependencies_of(next) {
            if dependency.via == Via::Dependency && found.insert(other) {
                pending.push(other);
            }
        }
    }
    found
}

fn finding(site: &Site, reader: &RepoPath, writer: &RepoPath) -> Finding {
    let way = writer.relative_to(reader);
    Finding::new(
        Fault::UndeclaredDependency,
        site,
        format!(
            "{reader} reads the state of {writer} but declares no dependency on it, \
             so `run-all` may order them wrongly"
        ),
        format!("Add `dependencies {{ paths = [{way:?}] }}` to the terragrunt.hcl of {reader}"),
    )
}
