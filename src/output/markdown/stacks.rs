//! What a merge will do in each Terraform stack, and which of it no person will see first.

use super::{List, code, row};
use crate::graph::{Approval, Removal, StackDeployment, StackEffect};
use crate::repo::RepoPath;
use crate::select::{Report, Status};

struct AffectedStack<'a> {
    /// As a code span.
    path: String,
    effect: &'a StackEffect,
}

/// The affected stacks' deployments and components in at most `bytes`, or nothing when there are none.
pub(super) fn section(report: &Report, start: &RepoPath, bytes: usize) -> String {
    let mut stacks = Vec::new();
    for root in &report.roots {
        if let Some(effect) = &root.stack
            && root.status <= Status::Dependent
        {
            let path = code(&root.path().relative_to(start));
            stacks.push(AffectedStack { path, effect });
        }
    }
    let deployments = deployments(&stacks, bytes / 2);
    let components = components(&stacks, bytes.saturating_sub(deployments.len()));
    deployments + &components
}

fn deployments(stacks: &[AffectedStack<'_>], bytes: usize) -> String {
    let mut unattended = Vec::new();
    let mut manual = Vec::new();
    let mut removed = Vec::new();
    for AffectedStack { path, effect } in stacks {
        for deployment in &effect.deployments {
            if deployment.approval == Approval::Manual {
                manual.push(deployment_row(path, deployment));
            } else {
                unattended.push(deployment_row(path, deployment));
            }
        }
        for name in &effect.removed_deployments {
            removed.push(row(&[path, &format!("{} **removed**", code(name)), "", ""]));
        }
    }

    let mut text = String::new();
    if !unattended.is_empty() {
        text += "> [!WARNING]\n> **Applied unattended.** \
                 A merge can apply the deployments marked automatic.\n\n";
    }
    // What is applied unattended comes first, and so is the last to be left out for size.
    let rows = [unattended, manual, removed].concat();
    let head = "| Stack | Deployment | Approval | Replan |\n| --- | --- | --- | --- |\n";
    text + &List::table("deployment", head, rows).render(bytes)
}

fn deployment_row(stack: &str, deployment: &StackDeployment) -> String {
    let mut name = code(&deployment.name);
    if deployment.destroys {
        name += " **destroyed**";
    }
    let approval = match &deployment.approval {
        Approval::Auto => "**automatic**".to_owned(),
        Approval::Manual => "manual".to_owned(),
        Approval::Conditional(checks) => {
            let checks: Vec<String> = checks.iter().map(|check| code(check)).collect();
            format!("**automatic** if {}", checks.join(" and "))
        }
    };
    let replan = if deployment.may_replan {
        "possible"
    } else {
        "no"
    };
    row(&[stack, &name, &approval, replan])
}

fn components(stacks: &[AffectedStack<'_>], bytes: usize) -> String {
    let mut lines = Vec::new();
    for AffectedStack { path, effect } in stacks {
        let mut names = Vec::new();
        for name in &effect.components {
            let removal = match effect.removals.get(name) {
                Some(Removal::Whole) => " **removed**",
                Some(Removal::Instances) => " **partly removed**",
                None => "",
            };
            names.push(code(name) + removal);
        }
        if !names.is_empty() {
            lines.push(format!(
                "- Components of {path}, in order: {}",
                names.join(", ")
            ));
        }
    }
    List::bullets("stack", lines).render(bytes)
}
