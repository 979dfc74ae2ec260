//! The rules of `check`, one file for each family.
//!
//! A false alarm costs more than a silence, so each rule says only what is known.

mod archives;
mod folders;
mod loading;

mod shared_state;
mod source;
mod syntax;
mod triggers;
mod undeclared;
mod unused;
mod workspaces;

pub(crate) use source::excerpt;

use crate::analysis::Analysis;
use crate::declared::Workspace;
use crate::finding::{Fault, Finding};
use crate::graph::{Deployment, DeploymentId, PerDeployment, RootMatcher};
use crate::repo::{Checkout, RepoPath};
use crate::select::Selection;

/// The findings that nothing allows, by file and line. `checkout` is given when the work tree is the head.
pub(crate) fn check(
    analysis: &Analysis,
    selection: &Selection,
    checkout: Option<&Checkout>,
    allowed: &[Fault],
) -> Vec<Finding> {
    let subject = Subject::new(analysis, selection);
    let mut findings = [
        workspaces::check(&subject),
        archives::check(&subject, checkout),
        undeclared::check(&subject),
        shared_state::check(&subject),
        syntax::check(&subject),
        loading::check(&subject),
        unused::check(&subject),
    ]
    .concat();
    findings.sort_unstable();
    findings.dedup();

    let is_allowed = |finding: &Finding| {
        allowed.contains(&finding.fault)
            || analysis.rules.allow.contains(&finding.fault)
            || source::allows(&analysis.store, &finding.site, finding.fault)
    };
    findings.retain(|finding| !is_allowed(finding));
    findings
}

/// What the rules look at.
struct Subject<'a> {
    analysis: &'a Analysis,
    selection: &'a Selection,
    excluded: RootMatcher,
    is_reported: PerDeployment<bool>,
    /// The HCP Terraform workspaces that each deployment declares.
    workspaces: PerDeployment<Vec<Workspace>>,
}

impl<'a> Subject<'a> {
    fn new(analysis: &'a Analysis, selection: &'a Selection) -> Self {
        let graph = &analysis.graph;
        Self {
            analysis,
            selection,
            excluded: graph.matcher(&analysis.rules.exclude),
            is_reported: selection.reported(graph, &analysis.rules),
            workspaces: graph.deployments.par_map(|id, _| analysis.workspaces(id)),
        }
    }

    /// The deployments that findings are wanted for.
    fn reported(&self) -> impl Iterator<Item = (DeploymentId, &Deployment)> {
        let all = self.analysis.graph.deployments.iter();
        all.filter(|(id, _)| self.is_reported[*id])
            .map(|(id, deployment)| (id, &**deployment))
    }

    /// Whether findings are wanted for a directory that need not be a root.
    fn covers(&self, dir: &RepoPath) -> bool {
        self.selection.covers(dir) && !self.excluded.matches(dir)
    }
}
