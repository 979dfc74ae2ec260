//! What loading has found already: `dangling`, `cycle`, `limit`, `unevaluated`, `unknown-path` and `unmatched-state`.

use super::Subject;
use crate::finding::{Fault, Finding};
use crate::graph::{Order, Widening};
use crate::repo::Site;
use crate::warning::{Code, Warning};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Finding> {
    let graph = &subject.analysis.graph;
    let is_reported = |id| subject.is_reported[id];

    let mut warnings = graph.dangling_rules(&subject.analysis.rules);
    warnings.extend(graph.refused_references(is_reported));
    warnings.extend(graph.unmatched_reads(is_reported));
    // Two roots may need each other in different environments, which is no cycle.
    let deployments = &subject.analysis.environments;
    let is_chosen = subject
        .selection
        .reported_deployments(deployments, &subject.analysis.rules);
    warnings.extend(Order::new(deployments).cycle_warnings(|id| is_chosen[id]));
    for (_, deployment) in subject.reported() {
        warnings.extend_from_slice(&deployment.warnings);
        warnings.extend(deployment.unknown_path_notes());
        warnings.extend(deployment.widenings.iter().map(Widening::warning));
    }
    warnings.into_iter().filter_map(as_finding).collect()
}

/// `None` for a warning that is about no fault in a file.
pub(super) fn as_finding(warning: Warning) -> Option<Finding> {
    let (fault, usual_cure) = match warning.code {
        Code::Unparsable => (Fault::Unparsable, "Correct its syntax"),
        Code::Dangling => (Fault::Dangling, "Correct the path"),
        Code::Cycle => (
            Fault::Cycle,
            "Remove one of the dependencies, or move what they share into a root of its own",
        ),
        Code::Limit => (Fault::Limit, "Split or simplify what stands here"),
        Code::Unevaluated => (Fault::Unevaluated, "Simplify what stands here"),
        Code::UnknownPath => (
            Fault::UnknownPath,
            "If it names a file elsewhere in the repository, \
             give the variable a default or name the file in a `watch` block",
        ),
        Code::UnmatchedState => (
            Fault::UnmatchedState,
            "Name its writer in a `depends` block",
        ),
        _ => return None,
    };
    let site = Site {
        file: warning.file?,
        line: warning.line.unwrap_or(1),
    };
    let cure = warning.cure.as_deref().unwrap_or(usual_cure);
    Some(Finding::new(fault, &site, warning.cause, cure))
}
