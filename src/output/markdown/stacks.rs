//! What a merge will do in each Terraform stack, and which of it no person will see first.

use super::{List, code, row};
use crate::graph::{Approval, Removal, StackDeployment, StackEffect};
use crate::repo::RepoPath;
use crate::select::{Report, Status};

/// The affected stacks' deployments and components in at most `bytes`, or nothing when there are none.
pub(super) fn section(report: &Report, start: &RepoPath, bytes: usize) -> String {
    let affected = report
        .roots
        .iter()
        .filter(|root| root.status <= Status::Dependent);
    let stacks: Vec<(String, &StackEffect)> = affected
        .filter_map(|root| Some((code(&root.path().relative_to(start)), root.stack.as_ref()?)))
        .collect();
    let mut deployments: Vec<(&String, &StackDeployment)> = stacks
        .iter()
        .flat_map(|(path, stack)| stack.deployments.iter().map(move |it| (path, it)))
        .collect();
    // What is applied unattended comes first, and so is the last to be left out for size.
    deployments.sort_by_key(|(_, deployment)| deployment.approval == Approval::Manual);

    let mut text = String::new();
    if deployments
        .first()
        .is_some_and(|(_, deployment)| deployment.approval != Approval::Manual)
    {
        text += "> [!WARNING]\n> **Applied unattended.** A merge can apply the deployments marked automatic.\n\n";
    }
    let removed = stacks.iter().flat_map(|(path, stack)| {
        let line = |name: &String| {
            row(&[
                path.clone(),
                format!("{} **removed**", code(name)),
                "".into(),
                "".into(),
            ])
        };
        stack.removed_deployments.iter().map(line)
    });
    let lines = deployments
        .iter()
        .map(|(path, deployment)| deployment_line(path, deployment))
        .chain(removed)
        .collect();
    let head = "| Stack | Deployment | Approval | Replan |\n| --- | --- | --- | --- |\n";
    text += &List {
        noun: "deployment",
        head,
        lines,
    }
    .render(bytes / 2);

    let lines = stacks
        .iter()
        .filter(|(_, stack)| !stack.components.is_empty())
        .map(|(path, stack)| {
            let mark = |name: &String| match stack.removals.get(name) {
                Some(Removal::Whole) => " **removed**",
                Some(Removal::Instances) => " **partly removed**",
                None => "",
            };
            let names: Vec<String> = stack
                .components
                .iter()
                .map(|name| code(name) + mark(name))
                .collect();
            format!("- Components of {path}, in order: {}", names.join(", "))
        });
    let components = List {
        noun: "stack",
        head: "",
        lines: lines.collect(),
    }
    .render(bytes.saturating_sub(text.len()));
    text + &components
}

fn deployment_line(stack: &str, deployment: &StackDeployment) -> String {
    let name = code(&deployment.name)
        + if deployment.destroys {
            " **destroyed**"
        } else {
            ""
        };
    let approval = match &deployment.approval {
        Approval::Auto => "**automatic**".to_owned(),
        Approval::Manual => "manual".to_owned(),
        Approval::Conditional(checks) => {
            format!(
                "**automatic** if {}",
                checks
                    .iter()
                    .map(|check| code(check))
                    .collect::<Vec<_>>()
                    .join(" and ")
            )
        }
    };
    row(&[
        stack.to_owned(),
        name,
        approval,
        if deployment.may_replan {
            "possible"
        } else {
            "no"
        }
        .to_owned(),
    ])
}
