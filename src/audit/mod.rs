//! The rules of `check`, one file for each family. A false alarm costs more than a silence: each says only what is known.

mod archives;
mod loading;
mod repositories;
mod source;
mod state;
mod unused;
mod workspaces;

pub(crate) use source::excerpt;

use crate::analysis::Analysis;
use crate::finding::{Fault, Finding};
use crate::load::Candidate;
use crate::repo::{Checkout, RepoPath};
use crate::select::Selection;

/// What the rules look at.
struct Subject<'a> {
    analysis: &'a Analysis,
    selection: &'a Selection,
    is_reported: Vec<bool>,
}

impl Subject<'_> {
    /// The roots that findings are wanted for, with their indexes in the graph.
    fn roots(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        self.analysis
            .roots
            .iter()
            .map(|root| &**root)
            .enumerate()
            .filter(|(index, _)| self.is_reported[*index])
    }

    /// Whether findings are wanted for a directory that need not be a root.
    fn covers(&self, dir: &RepoPath) -> bool {
        self.selection.covers(dir) && !self.is_excluded(dir)
    }

    fn is_excluded(&self, dir: &RepoPath) -> bool {
        let exclude = &self.analysis.rules.exclude;
        exclude.names_dir(dir) || exclude.covers(dir)
    }
}

/// The findings that nothing allows, by file and line. `checkout` is given when the work tree is the head.
pub(crate) fn check(
    analysis: &Analysis,
    selection: &Selection,
    checkout: Option<&Checkout>,
    allowed: &[Fault],
) -> Vec<Finding> {
    let subject = Subject {
        analysis,
        selection,
        is_reported: selection.reported(&analysis.graph, &analysis.rules),
    };
    let mut findings = [
        workspaces::check(&subject),
        archives::check(&subject, checkout),
        state::undeclared_dependencies(&subject),
        state::shared_states(&subject),
        loading::syntax(&subject),
        loading::warnings(&subject),
        unused::check(&subject),
    ]
    .concat();
    findings.sort_unstable();
    findings.dedup();
    findings.retain(|Finding { fault, site, .. }| {
        !allowed.contains(fault)
            && !analysis.rules.allow.contains(fault)
            && !source::allows(&analysis.store, site, *fault)
    });
    findings
}

/// Whether `dir` lies in a folder whose contents are there to be read or copied, not to be deployed.
fn is_sample(dir: &RepoPath) -> bool {
    is_under_any(dir, &["example", "fixture", "testdata", "template"])
}

/// The same for a directory that is no root. A root in a `test` folder is usually a real environment.
fn is_specimen(dir: &RepoPath) -> bool {
    is_sample(dir)
        || is_under_any(dir, &["test", "doc"])
        || dir.components().any(|name| name.ends_with("-template"))
}

fn is_under_any(dir: &RepoPath, folders: &[&str]) -> bool {
    dir.components()
        .any(|name| folders.contains(&name.trim_matches(['_', '.']).trim_end_matches('s')))
}
