//! `why` for a program.

use serde::Serialize;

use crate::explain::{self, Standing};
use crate::output::json::Warning;
use crate::output::links::json::{Change, Environment, Link};
use crate::output::precise;
use crate::repo::RepoPath;
use crate::select::Report;

#[derive(Serialize)]
pub(crate) struct Why<'a> {
    schema: u32,
    base: Option<&'a str>,
    head: Option<&'a str>,
    path: String,
    /// The one that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'a str>,
    kind: &'static str,
    status: &'static str,
    moved_from: Option<String>,
    moved_to: Option<String>,
    excluded: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    environments: Vec<Environment<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    units: Vec<Unit<'a>>,
    changes: Vec<Change<'a>>,
    steps: Vec<Step<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    precise: Vec<Finding<'a>>,
    passed_over: Vec<PassedOver<'a>>,
    notes: Vec<Warning>,
    warnings: Vec<Warning>,
}

#[derive(Serialize)]
struct Unit<'a> {
    path: &'a str,
    status: &'static str,
}

#[derive(Serialize)]
struct Step<'a> {
    id: usize,
    parent: Option<usize>,
    #[serde(flatten)]
    link: Link<'a>,
    status: Option<&'static str>,
    state_moved: bool,
    changes: Vec<Change<'a>>,
    same_as: Option<usize>,
}

#[derive(Serialize)]
struct Finding<'a> {
    environment: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'a str>,
    outcome: &'static str,
    reason: String,
    route: Vec<Waypoint<'a>>,
}

#[derive(Serialize)]
struct Waypoint<'a> {
    name: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
}

#[derive(Serialize)]
struct PassedOver<'a> {
    #[serde(flatten)]
    change: Change<'a>,
    cause: &'static str,
}

impl<'a> Why<'a> {
    /// `report` gives the range and the warnings.
    pub(crate) fn new(why: &'a explain::Why, report: &'a Report) -> Self {
        let step = |(id, node): (usize, &'a explain::TreeNode)| Step {
            id,
            parent: node.parent,
            link: Link::new(&node.link),
            status: node.standing.as_ref().map(Standing::name),
            state_moved: node.has_state_moved,
            changes: node.changes.iter().map(Change::new).collect(),
            same_as: node.same_as,
        };
        let passed_over = |passed: &'a explain::PassedOver| PassedOver {
            change: Change::new(&passed.change),
            cause: passed.cause.name(),
        };
        let unit = |unit: &'a explain::UnitStanding| Unit {
            path: unit.dir.as_str(),
            status: unit.standing.name(),
        };
        let warning = |warning| Warning::new(warning, &RepoPath::top());
        Self {
            schema: 1,
            base: report.base.as_deref(),
            head: report.head.as_deref(),
            path: why.name.root.to_string(),
            environment: why.name.environment.as_deref(),
            environments: why.environments.iter().map(Environment::new).collect(),
            unit: why.name.unit.as_ref().map(RepoPath::as_str),
            units: why.units.iter().map(unit).collect(),
            kind: why.kind.name(),
            status: why.standing.name(),
            moved_from: why.moved_from.as_ref().map(RepoPath::to_string),
            moved_to: why.standing.moved_to().map(|new| new.root.to_string()),
            excluded: why.is_excluded,
            changes: why.tree.changes.iter().map(Change::new).collect(),
            steps: why.tree.nodes.iter().enumerate().map(step).collect(),
            precise: why.findings.iter().map(Finding::new).collect(),
            passed_over: why.passed_over.iter().map(passed_over).collect(),
            notes: why.notes.iter().map(warning).collect(),
            warnings: report.warnings.iter().map(warning).collect(),
        }
    }
}

impl<'a> Finding<'a> {
    fn new(finding: &'a explain::PreciseFinding) -> Self {
        let (outcome, reason) = precise::outcome(&finding.outcome);
        let route = finding.outcome.route().iter().map(|waypoint| Waypoint {
            name: &waypoint.name,
            file: waypoint.site.as_ref().map(|site| site.file.as_str()),
            line: waypoint.site.as_ref().map(|site| site.line),
        });
        Self {
            environment: finding.name.environment.as_deref(),
            unit: finding.name.unit.as_ref().map(RepoPath::as_str),
            outcome,
            reason,
            route: route.collect(),
        }
    }
}
