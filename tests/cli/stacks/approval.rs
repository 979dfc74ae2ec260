//! What the rules of both generations say of each deployment.

use serde_json::{Value, json};

use super::{replace, stack};
use crate::support::Repo;

const NO_REMOVAL: &str = "context.plan.changes.remove == 0";
const TWO: &str = "deployment \"dev\" {}\ndeployment \"production\" {}\n";

fn with_deployments(file: &str, text: &str) -> Repo {
    let repo = Repo::new();
    repo.write(
        "main.tfstack.hcl",
        "component \"pet\" { source = \"./pet\" }\n",
    )
    .write("pet/main.tf", "");
    repo.write(file, text).commit();
    repo
}

fn deployments(text: &str) -> Value {
    stack(&with_deployments("main.tfdeploy.hcl", text), &["--all"])["deployments"].take()
}

fn rule(header: &str, conditions: &[&str]) -> String {
    let checks: Vec<_> = conditions
        .iter()
        .map(|it| format!("  check {{\n    condition = {it}\n  }}\n"))
        .collect();
    format!("{header} {{\n{}}}\n", checks.concat())
}

fn deployment(name: &str, approval: &str, conditions: &[&str]) -> Value {
    json!({"name": name, "approval": approval, "conditions": conditions, "replan": false})
}

fn with_replan(mut deployment: Value) -> Value {
    deployment["replan"] = json!(true);
    deployment
}

#[test]
fn beta_rules_leave_only_what_a_plan_decides_however_the_file_is_saved() {
    let text = [
        TWO,
        &rule(
            r#"orchestrate "auto_approve" "safe""#,
            &[
                NO_REMOVAL,
                "context.plan.deployment != deployment.production",
            ],
        ),
        &rule(
            r#"orchestrate "replan" "again""#,
            &[
                "context.operation == \"apply\"",
                "context.plan.deployment == deployment.production",
            ],
        ),
    ]
    .concat();
    let want = json!([
        deployment("dev", "conditional", &[NO_REMOVAL]),
        with_replan(deployment("production", "manual", &[]))
    ]);
    assert_eq!(deployments(&text), want);
    let spread = text
        .replace("remove == 0", "remove   ==   0")
        .replace('\n', "\r\n");
    assert_eq!(deployments(&format!("\u{feff}{spread}")), want);
}

#[test]
fn any_one_beta_rule_approves() {
    let text = [
        TWO,
        "locals { free = [deployment.dev] }\n",
        &rule(
            r#"orchestrate "auto_approve" "free""#,
            &["contains(local.free, context.plan.deployment)"],
        ),
        &rule(
            r#"orchestrate "auto_approve" "safe""#,
            &[NO_REMOVAL, "context.success"],
        ),
        &rule(
            r#"orchestrate "auto_approve" "small""#,
            &[
                "context.operation == \"plan\"",
                "context.plan.changes.total < 3",
            ],
        ),
    ];
    let either = format!("({NO_REMOVAL}) && (context.success) || (context.plan.changes.total < 3)");
    let want = json!([
        deployment("dev", "auto", &[]),
        deployment("production", "conditional", &[&either])
    ]);
    assert_eq!(deployments(&text.concat()), want);
}

#[test]
fn every_rule_of_a_group_must_hold() {
    let member = |name: &str, group: &str| {
        format!("deployment \"{name}\" {{ deployment_group = deployment_group.{group} }}\n")
    };
    let text = [
        &member("dev", "free"),
        &member("staging", "careful"),
        &member("production", "careful"),
        &member("legacy", "empty"),
        "deployment \"alone\" {}\n",
        "deployment_group \"free\" { auto_approve_checks = [deployment_auto_approve.not_live] }\n",
        "deployment_group \"careful\" {\n  auto_approve_checks = [deployment_auto_approve.safe, deployment_auto_approve.not_live]\n}\n",
        "deployment_group \"empty\" { auto_approve_checks = [] }\n",
        &rule(r#"deployment_auto_approve "safe""#, &[NO_REMOVAL]),
        &rule(
            r#"deployment_auto_approve "not_live""#,
            &["context.plan.deployment.deployment_name != \"production\""],
        ),
    ];
    let want = json!([
        deployment("dev", "auto", &[]),
        deployment("staging", "conditional", &[NO_REMOVAL]),
        deployment("production", "manual", &[]),
        deployment("legacy", "manual", &[]),
        deployment("alone", "manual", &[]),
    ]);
    assert_eq!(deployments(&text.concat()), want);
}

#[test]
fn json_syntax_gives_the_same() {
    let file = json!({
        "deployment": {"dev": {"deployment_group": "${deployment_group.all}"}, "production": {"inputs": {"size": 1}}},
        "deployment_group": {"all": {"auto_approve_checks": ["${deployment_auto_approve.safe}"]}},
        "deployment_auto_approve": {"safe": {"check": {"condition": format!("${{{NO_REMOVAL}}}")}}},
    });
    let repo = with_deployments("main.tfdeploy.json", &file.to_string());
    let dev = deployment("dev", "conditional", &[NO_REMOVAL]);
    let production = deployment("production", "manual", &[]);
    assert_eq!(
        stack(&repo, &["--all"])["deployments"],
        json!([dev, production])
    );
    replace(&repo, "main.tfdeploy.json", "\"size\":1", "\"size\":2");
    assert_eq!(
        stack(&repo, &["--base", "HEAD"])["deployments"],
        json!([production])
    );
}

#[test]
fn a_local_in_an_undecided_check_touches_the_deployments_that_wait_on_it() {
    let checks = [
        "context.plan.changes.add < local.most",
        "context.plan.deployment == deployment.dev",
    ];
    let text = [
        TWO,
        "locals { most = 3 }\n",
        &rule(r#"orchestrate "auto_approve" "small""#, &checks),
    ];
    let repo = with_deployments("main.tfdeploy.hcl", &text.concat());
    replace(&repo, "main.tfdeploy.hcl", "most = 3", "most = 300");
    let root = stack(&repo, &["--base", "HEAD"]);
    assert_eq!(
        root["deployments"],
        json!([deployment("dev", "conditional", &checks[..1])])
    );
    assert_eq!(root["components"], json!([]));
}

#[test]
fn a_deployment_that_is_being_destroyed_says_so() {
    let found = deployments(
        "deployment \"old\" { destroy = true }\ndeployment \"kept\" { destroy = false }\n",
    );
    assert_eq!(
        (&found[0]["destroy"], found[1].get("destroy")),
        (&json!(true), None)
    );
}
