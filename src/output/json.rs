//! `json` and `targets`. The report has structs of its own, so that no change inside can alter what users store.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use super::environment::Environment;
use super::precise::Skipped;
use super::text::change_name;
use crate::graph;
use crate::repo::RepoPath;
use crate::select;
use crate::warning;

const KINDS: [&str; 4] = ["terraform", "terragrunt", "terragrunt-stack", "stack"];

/// Which root modules a change affects. Paths are relative to the top of the repository, which is `.`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Report {
    /// The version of this format. Later releases only add fields to version 1.
    schema: u32,
    /// The commit that the changes are measured from.
    base: Option<String>,
    /// The commit that was read; null for the work tree.
    head: Option<String>,
    /// Sorted by wave, then path.
    roots: Vec<Root>,
    /// Roots that existed at the base and no longer do, dependents first.
    removed: Vec<Removed>,
    /// Environments that existed at the base and no longer do, of roots that are still there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed_environments: Vec<RemovedEnvironment>,
    /// Only in a precise answer: the roots that the default answer has and this one lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    skipped: Option<Vec<Skipped>>,
    /// The same for single environments of the roots that are listed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    skipped_environments: Vec<Skipped>,
    /// Changed files that reach no root.
    unmatched: Vec<String>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, JsonSchema)]
struct Root {
    path: String,
    /// `terraform`, `terragrunt`, `terragrunt-stack` or `stack`.
    #[schemars(extend("enum" = KINDS))]
    kind: &'static str,
    /// `added`, `changed`, `assumed`, `dependent`, `dependency` or `unchanged`.
    #[schemars(extend("enum" = ["added", "changed", "assumed", "dependent", "dependency", "unchanged"]))]
    status: &'static str,
    /// The name of the directory that `--group-by` matches, else the root's path.
    group: String,
    /// From 1, and later than the wave of every listed root that it depends on.
    wave: u32,
    /// Its direct dependencies, listed or not.
    depends_on: Vec<String>,
    /// Those of `depends_on` that are only a guess, since no state address fits what the root reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    guessed_dependencies: Vec<String>,
    /// The ten shortest chains at most.
    reasons: Vec<Reason>,
    more_reasons: usize,
    /// The listed ones, sorted by name. Left out for a root that has none at all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    environments: Option<Vec<ListedEnvironment>>,
    /// The listed ones, sorted by path. Only for a `terragrunt-stack` whose units can be told apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    units: Option<Vec<Unit>>,
    /// Only for the kind `stack`.
    #[serde(flatten)]
    stack: Option<Stack>,
}

#[derive(Serialize, JsonSchema)]
struct Unit {
    /// Where the stack generates it. A nested stack from another repository counts as one unit.
    path: String,
    /// As a root's.
    status: &'static str,
    /// The units and roots that it depends on directly, listed or not.
    depends_on: Vec<String>,
    /// The ten shortest chains at most.
    reasons: Vec<Reason>,
    more_reasons: usize,
}

#[derive(Serialize, JsonSchema)]
struct ListedEnvironment {
    #[serde(flatten)]
    environment: Environment,
    /// As a root's.
    status: &'static str,
    /// From 1, and later than the wave of every listed environment or root that it depends on.
    wave: u32,
    /// Its direct dependencies, listed or not.
    depends_on: Vec<Dependency>,
    /// The ten shortest chains at most.
    reasons: Vec<Reason>,
    more_reasons: usize,
}

#[derive(Serialize, JsonSchema)]
struct Dependency {
    path: String,
    /// Null for a root that has no environments.
    environment: Option<String>,
    /// No state address fits what is read, and only the key suggests this root.
    #[serde(default, skip_serializing_if = "is_default")]
    guess: bool,
}

#[derive(Serialize, JsonSchema)]
struct RemovedEnvironment {
    /// The root's.
    path: String,
    /// As it was at the base.
    #[serde(flatten)]
    environment: Environment,
    /// The added environment of the same root that has the same state.
    moved_to: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Stack {
    /// The affected components and those that take their outputs, each after those that it needs.
    components: Vec<String>,
    /// The deployments whose plan or approval can change.
    deployments: Vec<Deployment>,
    /// The deployments that existed at the base and no longer do.
    #[serde(default, skip_serializing_if = "is_default")]
    removed_deployments: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Deployment {
    name: String,
    /// `auto`, `manual` or `conditional`.
    approval: &'static str,
    /// The checks that only a plan can decide. It is approved when all hold.
    conditions: Vec<String>,
    /// A replan rule can apply.
    replan: bool,
    /// It is marked `destroy = true`.
    #[serde(default, skip_serializing_if = "is_default")]
    destroy: bool,
}

/// A chain from a root to a changed file.
#[derive(Serialize, JsonSchema)]
struct Reason {
    file: String,
    /// `added`, `modified` or `deleted`.
    #[schemars(extend("enum" = ["added", "modified", "deleted"]))]
    change: &'static str,
    /// From the root towards the file. Empty for a file of the root's own.
    via: Vec<Step>,
    /// How many steps of a long chain of dependencies are left out, after the first.
    #[serde(default, skip_serializing_if = "is_default")]
    omitted_steps: usize,
}

#[derive(Serialize, JsonSchema)]
struct Step {
    /// What kind of reference this is, such as `module`, `include`, `read` or `dependency`.
    kind: &'static str,
    /// Where the reference is written; null for `--watch`.
    file: Option<String>,
    line: Option<u32>,
    /// The file, directory or pattern that it leads to.
    target: String,
    /// A part of the path is unknown, and stands as `**` in the target.
    #[serde(default, skip_serializing_if = "is_default")]
    wildcard: bool,
    /// For a step to another root, which of its environments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    environment: Option<String>,
    /// For a step to a Terragrunt stack, which of its units.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    /// Only a state's key suggests the target, or it is another unit of the stack of one whose code cannot be seen.
    #[serde(default, skip_serializing_if = "is_default")]
    guess: bool,
}

#[derive(Serialize, JsonSchema)]
struct Removed {
    path: String,
    #[schemars(extend("enum" = KINDS))]
    kind: &'static str,
    /// The added root that has the same state or, failing that, mostly the same files.
    moved_to: Option<String>,
    /// For a unit that has left a Terragrunt stack, that stack. `path` is where it was generated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stack: Option<String>,
    /// Those that it had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    environments: Vec<Environment>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Warning {
    code: &'static str,
    message: String,
    file: Option<String>,
    line: Option<u32>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Report {
    /// With paths relative to `start`.
    pub(crate) fn new(report: &select::Report, start: &RepoPath) -> Self {
        let show = |path: &RepoPath| shown(path, start);
        let step = |step: &select::Step| Step {
            kind: step.via.name(),
            file: step.site.as_ref().map(|site| show(&site.file)),
            line: step.site.as_ref().map(|site| site.line),
            target: match step.target.to_string() {
                target if start.is_top() => target,
                target => RepoPath::parse(&target).map_or(target, |target| show(&target)),
            },
            wildcard: step.target.has_unknown_part(),
            environment: step.environment.as_deref().map(str::to_owned),
            unit: step.unit.as_ref().map(show),
            guess: step.is_guess,
        };
        let reason = |reason: &select::Reason| Reason {
            file: show(&reason.file),
            change: change_name(reason.change),
            via: reason.via.iter().map(step).collect(),
            omitted_steps: reason.omitted_steps,
        };
        let environment = |listed: &select::ListedRoot| {
            let dependency = |other: &graph::DeploymentName| Dependency {
                path: show(&other.root),
                environment: other.environment.as_deref().map(str::to_owned),
                guess: listed.guessed_dependencies.contains(other),
            };
            Some(ListedEnvironment {
                environment: Environment::new(listed.root.environment.as_ref()?, start),
                status: listed.status.name(),
                wave: listed.wave,
                depends_on: listed.depends_on.iter().map(dependency).collect(),
                reasons: listed.reasons.iter().map(reason).collect(),
                more_reasons: listed.more_reasons,
            })
        };
        let unit = |listed: &select::ListedRoot| {
            let dir_of = |other: &graph::DeploymentName| show(other.dir());
            let mut depends_on: Vec<String> = listed.depends_on.iter().map(dir_of).collect();
            depends_on.dedup();
            Unit {
                path: show(listed.root.dir()),
                status: listed.status.name(),
                depends_on,
                reasons: listed.reasons.iter().map(reason).collect(),
                more_reasons: listed.more_reasons,
            }
        };
        let root = |root: &select::ListedRoot| Root {
            units: root
                .units
                .as_ref()
                .map(|units| units.iter().map(unit).collect()),
            path: show(root.path()),
            kind: root.root.kind.name(),
            status: root.status.name(),
            group: root.group.clone(),
            wave: root.wave,
            depends_on: root
                .depends_on
                .iter()
                .map(|other| show(&other.root))
                .collect(),
            guessed_dependencies: root
                .guessed_dependencies
                .iter()
                .map(|other| show(&other.root))
                .collect(),
            environments: report.has_environments(root.path()).then(|| {
                // Where each environment is an entry of its own, the entry lists just itself.
                let own = root.environments.iter().chain([root]);
                own.filter_map(environment).collect()
            }),
            reasons: root.reasons.iter().map(reason).collect(),
            more_reasons: root.more_reasons,
            stack: root.stack.as_ref().map(Stack::new),
        };
        let removed = |root: &select::RemovedRoot| Removed {
            path: show(&root.path),
            kind: root.kind.name(),
            moved_to: root.moved_to.as_ref().map(show),
            stack: root.stack.as_ref().map(show),
            environments: root
                .environments
                .iter()
                .map(|one| Environment::new(one, start))
                .collect(),
        };
        let removed_environment = |removed: &select::RemovedEnvironment| RemovedEnvironment {
            path: show(&removed.root),
            environment: Environment::new(&removed.environment, start),
            moved_to: removed.moved_to.as_deref().map(str::to_owned),
        };
        Self {
            schema: 1,
            base: report.base.clone(),
            head: report.head.clone(),
            roots: report.roots.iter().map(root).collect(),
            removed: report.removed.iter().map(removed).collect(),
            removed_environments: report
                .removed_environments
                .iter()
                .map(removed_environment)
                .collect(),
            skipped: report.skipped.is_some().then(|| {
                let roots = report.skipped_roots().into_iter();
                roots
                    .filter_map(|of_root| Skipped::new(of_root, start))
                    .collect()
            }),
            skipped_environments: report
                .skipped_environments()
                .into_iter()
                .filter_map(|one| Skipped::new(std::slice::from_ref(one), start))
                .collect(),
            unmatched: report.unmatched.iter().map(show).collect(),
            warnings: report
                .warnings
                .iter()
                .map(|warning| Warning::new(warning, start))
                .collect(),
        }
    }
}

impl Stack {
    fn new(effect: &graph::StackEffect) -> Self {
        let deployment = |deployment: &graph::StackDeployment| Deployment {
            name: deployment.name.clone(),
            approval: deployment.approval.name(),
            conditions: deployment.approval.conditions().to_vec(),
            replan: deployment.may_replan,
            destroy: deployment.destroys,
        };
        Self {
            components: effect.components.clone(),
            deployments: effect.deployments.iter().map(deployment).collect(),
            removed_deployments: effect.removed_deployments.clone(),
        }
    }
}

impl Warning {
    pub(crate) fn new(warning: &warning::Warning, start: &RepoPath) -> Self {
        let file = warning.file.as_ref().map(|file| shown(file, start));
        Self {
            code: warning.code.name(),
            message: warning.message(),
            file,
            line: warning.line,
        }
    }
}

pub(super) fn shown(path: &RepoPath, start: &RepoPath) -> String {
    if start.is_top() {
        path.to_string()
    } else {
        path.relative_to(start)
    }
}

/// Indented, with a newline at the end.
pub(crate) fn write(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    writeln!(out, "{}", for_log(serde_json::to_string_pretty(value)?))
}

/// The same JSON, with nothing in its strings that a CI runner would obey.
pub(crate) fn for_log(json: String) -> String {
    crate::plain::without_commands(json, "\\u0023")
}

/// The paths as an array on one line.
pub(crate) fn targets(report: &select::Report, start: &RepoPath) -> String {
    let roots = select::distinct_roots(&report.roots);
    let paths = roots.iter().map(|root| shown(root.path(), start));
    for_log(serde_json::Value::from_iter(paths).to_string())
}
