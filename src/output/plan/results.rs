//! The results as JSON has them. Every format is made from this, so that joined results look like those of one run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::ACTIONS;
use crate::graph::DeploymentName;
use crate::output::results::seconds;
use crate::run::plan::{self, Finding, Verdict};
use crate::select::{ListedRoot, Report};

const SCHEMA: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    schema: u32,
    /// Sorted by name.
    pub(super) roots: Vec<Plan>,
    /// What is gone from the code, and so has no plan.
    pub(super) removed: BTreeSet<Name>,
    pub(super) warnings: BTreeSet<Warning>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Name {
    path: String,
    environment: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    #[serde(flatten)]
    pub(super) name: Name,
    pub(super) status: Status,
    pub(super) tool: Option<String>,
    pub(super) reason: Option<String>,
    /// The headings of the tool's errors.
    pub(super) errors: Vec<String>,
    pub(super) counts: Counts,
    /// The gravest first.
    pub(super) changes: Vec<Change>,
    depends_on: Vec<Name>,
    /// Those of `depends_on` whose state an apply may still change.
    pub(super) read_old_state_of: Vec<Name>,
    pub(super) seconds: f64,
}

/// When one root has two results, the greater counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Clean,
    Skipped,
    Changes,
    Failed,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Counts {
    pub(super) add: usize,
    pub(super) change: usize,
    pub(super) replace: usize,
    pub(super) destroy: usize,
    /// Imports, moves, outputs and the like.
    pub(super) other: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Change {
    pub(super) address: String,
    pub(super) action: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Warning {
    pub(super) code: String,
    pub(super) message: String,
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
}

impl Results {
    /// `findings` are those of the report's roots, in their order.
    pub(crate) fn new(report: &Report, findings: &[Finding]) -> Self {
        let plans = report.roots.iter().zip(findings);
        let warning = |warning: &crate::warning::Warning| Warning {
            code: warning.code.name().to_owned(),
            message: warning.message(),
            file: warning.file.as_ref().map(ToString::to_string),
            line: warning.line,
        };
        Self::joined(vec![Self {
            schema: SCHEMA,
            roots: plans
                .map(|(listed, finding)| Plan::new(listed, finding))
                .collect(),
            removed: report.orphans().iter().map(Name::new).collect(),
            warnings: report.warnings.iter().map(warning).collect(),
        }])
    }

    pub(crate) fn parse(json: &[u8]) -> Result<Self> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let results: Self = serde_json::from_slice(json)?;
        ensure!(
            results.schema == SCHEMA,
            "it has schema {}, and this version reads {SCHEMA}",
            results.schema
        );
        Ok(results)
    }

    pub(crate) fn joined(parts: Vec<Self>) -> Self {
        let mut plans = BTreeMap::<Name, Plan>::new();
        let mut removed = BTreeSet::new();
        let mut warnings = BTreeSet::new();
        for part in parts {
            removed.extend(part.removed);
            warnings.extend(part.warnings);
            for plan in part.roots {
                let earlier = plans.get(&plan.name);
                if earlier.is_none_or(|earlier| earlier.status < plan.status) {
                    plans.insert(plan.name.clone(), plan);
                }
            }
        }
        let mut roots: Vec<Plan> = plans.into_values().collect();
        mark_old_states(&mut roots);
        Self {
            schema: SCHEMA,
            roots,
            removed,
            warnings,
        }
    }

    pub(crate) fn has_failure(&self) -> bool {
        self.with_status(Status::Failed).next().is_some()
    }
}

/// A state may change unless its plan is clean and all that the plan read is final too.
fn mark_old_states(plans: &mut [Plan]) {
    let mut readers = BTreeMap::<&Name, Vec<&Name>>::new();
    let mut waiting = Vec::new();
    for plan in plans.iter() {
        for dependency in &plan.depends_on {
            readers.entry(dependency).or_default().push(&plan.name);
        }
        if plan.status != Status::Clean {
            waiting.push(&plan.name);
        }
    }
    let mut may_change = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if may_change.insert(name.clone()) {
            waiting.extend(readers.get(name).into_iter().flatten());
        }
    }
    for plan in plans
        .iter_mut()
        .filter(|plan| plan.status != Status::Skipped)
    {
        let old = plan
            .depends_on
            .iter()
            .filter(|name| may_change.contains(name));
        plan.read_old_state_of = old.cloned().collect();
    }
}

impl Plan {
    fn new(listed: &ListedRoot, finding: &Finding) -> Self {
        let verdict = &finding.verdict;
        let mut changes: Vec<&plan::Change> = verdict.changes().iter().collect();
        changes.sort_by_key(|change| gravity(change));
        let mut counts = Counts::default();
        for change in &changes {
            match change.action.as_str() {
                _ if change.is_output => counts.other += 1,
                "create" => counts.add += 1,
                "update" => counts.change += 1,
                "replace" => counts.replace += 1,
                "delete" => counts.destroy += 1,
                _ => counts.other += 1,
            }
        }
        let change = |change: &plan::Change| Change {
            address: change.address.clone(),
            action: change.action.clone(),
        };
        Self {
            name: Name::new(&finding.name),
            status: match verdict {
                Verdict::Clean => Status::Clean,
                Verdict::Changes(_) => Status::Changes,
                Verdict::Failed(_) => Status::Failed,
                Verdict::Skipped(_) => Status::Skipped,
            },
            tool: finding.tool.map(|tool| tool.name().to_owned()),
            reason: verdict.reason().map(str::to_owned),
            errors: finding.errors.clone(),
            counts,
            changes: changes.into_iter().map(change).collect(),
            depends_on: listed.depends_on.iter().map(Name::new).collect(),
            read_old_state_of: Vec::new(),
            seconds: seconds(finding.time),
        }
    }

    /// How many resources it would destroy, also to replace them. These are the first of its changes.
    pub(super) fn losses(&self) -> usize {
        self.counts.destroy.saturating_add(self.counts.replace)
    }
}

/// The gravest changes sort first, and outputs last.
fn gravity(change: &plan::Change) -> (bool, usize) {
    let known = ACTIONS
        .iter()
        .position(|(action, _)| *action == change.action);
    (change.is_output, known.unwrap_or(ACTIONS.len()))
}

impl Name {
    fn new(name: &DeploymentName) -> Self {
        Self {
            path: name.dir().to_string(),
            environment: name.environment.as_deref().map(str::to_owned),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.environment {
            Some(environment) => write!(f, "{}:{environment}", self.path),
            None => f.write_str(&self.path),
        }
    }
}
