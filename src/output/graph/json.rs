//! `graph` for a program.

use serde::Serialize;

use crate::explain::{self, Map};
use crate::output::json::Warning;
use crate::output::links::json::{Change, Environment, Link};
use crate::repo::RepoPath;
use crate::select::Report;

#[derive(Serialize)]
pub(crate) struct Graph<'a> {
    schema: u32,
    base: Option<&'a str>,
    head: Option<&'a str>,
    roots: Vec<Root<'a>>,
    modules: Vec<Module<'a>>,
    warnings: Vec<Warning>,
}

#[derive(Serialize)]
struct Root<'a> {
    #[serde(flatten)]
    module: Module<'a>,
    kind: &'static str,
    /// Null when no change was looked at.
    status: Option<&'static str>,
    moved_to: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    environments: Vec<Environment<'a>>,
    dependencies: Vec<Link<'a>>,
}

#[derive(Serialize)]
struct Module<'a> {
    path: String,
    changes: Vec<Change<'a>>,
    calls: Vec<Call<'a>>,
    reads: Vec<Read<'a>>,
}

#[derive(Serialize)]
struct Call<'a> {
    kind: &'static str,
    name: Option<&'a str>,
    source: Option<&'a str>,
    version: Option<&'a str>,
    file: &'a str,
    line: u32,
    targets: Vec<String>,
}

#[derive(Serialize)]
struct Read<'a> {
    #[serde(flatten)]
    link: Link<'a>,
    changes: Vec<Change<'a>>,
}

impl<'a> Graph<'a> {
    /// `report` gives the range and the warnings.
    pub(crate) fn new(map: &'a Map, report: &'a Report, has_change: bool) -> Self {
        let environment = |one| {
            let mut environment = Environment::new(one);
            if !has_change {
                environment.status = None;
            }
            environment
        };
        let mut roots = Vec::new();
        let mut modules = Vec::new();
        for (path, node) in &map.nodes {
            let module = Module {
                path: path.to_string(),
                changes: node.changes.iter().map(Change::new).collect(),
                calls: node.calls.iter().map(Call::new).collect(),
                reads: node.reads.iter().map(Read::new).collect(),
            };
            match &node.root {
                Some((kind, standing)) => roots.push(Root {
                    module,
                    kind: kind.name(),
                    status: has_change.then(|| standing.name()),
                    moved_to: standing.moved_to().map(|new| new.root.to_string()),
                    environments: node.environments.iter().map(environment).collect(),
                    dependencies: node
                        .dependencies
                        .iter()
                        .map(|dependency| Link::new(&dependency.link))
                        .collect(),
                }),
                None => modules.push(module),
            }
        }
        let warnings = report
            .warnings
            .iter()
            .map(|warning| Warning::new(warning, &RepoPath::top()))
            .collect();
        Self {
            schema: 1,
            base: report.base.as_deref(),
            head: report.head.as_deref(),
            roots,
            modules,
            warnings,
        }
    }
}

impl<'a> Call<'a> {
    fn new(call: &'a explain::Call) -> Self {
        Self {
            kind: call.via.name(),
            name: call.name.as_deref(),
            source: call.source.as_deref(),
            version: call.version.as_deref(),
            file: call.site.file.as_str(),
            line: call.site.line,
            targets: call.targets.iter().map(RepoPath::to_string).collect(),
        }
    }
}

impl<'a> Read<'a> {
    fn new(read: &'a explain::Read) -> Self {
        Self {
            link: Link::new(&read.link),
            changes: read.changes.iter().map(Change::new).collect(),
        }
    }
}
