//! `tfaffected plan`.

use std::fs;

use serde_json::json;

use super::drift::{FINISHED, by_root, change, planning, with_scripts};
use super::harness::{noted, result_of};
use super::real_tools::{Estate, SECRET};
use crate::support::{Outcome, Repo, Run, Tool};

fn plan(repo: &Repo, options: &[&str]) -> Outcome {
    with_scripts(repo, "plan", options).run()
}

/// `app` depends on `network`, whose plan destroys.
fn mixed() -> Repo {
    let changes = [
        change("aws_vpc.new", "create"),
        change("aws_vpc.old[\"`@all`\"]", "delete"),
        change("aws_subnet.a", "replace"),
        r#"echo '{"type":"outputs","outputs":{"id":{"action":"delete"}}}'"#.to_owned(),
    ];
    let error = json!({"type": "diagnostic", "diagnostic": {
        "severity": "error", "summary": "Invalid value", "detail": SECRET,
        "range": {"filename": "main.tf", "start": {"line": 4}},
    }});
    let repo = planning(&[
        ("app", FINISHED),
        ("broken", &format!("echo '{error}'; exit 1")),
        ("idle", FINISHED),
        (
            "network",
            &format!("{}; {FINISHED}; exit 2", changes.join("; ")),
        ),
    ]);
    repo.write(
        ".tfaffected.hcl",
        "depends {\n  roots = [\"app\"]\n  on = [\"network\"]\n}\n",
    )
    .commit();
    repo
}

const COMMENT: &str = r#"<!-- tfaffected plan -->
### Plans: 1 failed, 1 with changes, 2 with no changes

> [!CAUTION]
> **2 resources would be destroyed or replaced**, by 1 plan.

#### Failed

- `broken`: `plan: exit 1`
  - `Error: Invalid value (main.tf:4)`

#### Changes

- `network`: **1 to destroy, 1 to replace, 1 to add, 1 other**
  - **destroy** `` aws_vpc.old["`@all`"] ``
  - **replace** `aws_subnet.a`
  - add `aws_vpc.new`
  - destroy `output.id`

#### No changes yet

- `app`
  - This plan read the old state of `network`, and may differ once that is applied.

<details><summary>1 plan with no changes</summary>

- `idle`

</details>
"#;

#[test]
fn the_comment_puts_failure_and_destruction_first_and_holds_no_value() {
    let outcome = plan(&mixed(), &["--all", "-j2", "-fmarkdown"])
        .exits(1)
        .says(SECRET);
    assert_eq!(outcome.stdout, COMMENT);
}

#[test]
fn only_affected_roots_are_planned_and_changes_are_no_failure() {
    let repo = mixed();
    repo.edit("network/backend.tf").delete("idle");
    let table = plan(&repo, &["--base=HEAD"]).ok().stdout;
    assert_eq!(
        ["app", "network", "idle"].map(|root| result_of(&table, root)),
        ["clean", "DESTROYS", "removed"]
    );
    assert!(!noted(&repo, "calls").contains("broken"));
}

#[test]
fn the_results_of_several_jobs_join_into_the_comment_of_one() {
    let repo = mixed();
    let roots = ["network", "idle", "broken", "app"];
    for root in roots {
        let json = plan(&repo, &["--all", "-fjson", root]).stdout;
        fs::write(repo.home().join(root), json).unwrap();
    }
    let join = |files: &[&str]| {
        let mut command = repo.tfaffected(&["plan", "-fmarkdown", "--join"]);
        command.args(files).current_dir(repo.home()).run()
    };
    assert_eq!(join(&roots).exits(1).stdout, COMMENT);

    // A job that died leaves an empty file.
    fs::write(repo.home().join("broken"), "").unwrap();
    join(&roots).exits(2).says("broken is not the output of");
}

#[test]
fn a_long_comment_keeps_every_root_and_what_it_destroys() {
    let flood = r#"for n in $(seq 200); do
        printf '{"type":"planned_change","change":{"resource":{"addr":"a.b%0200d"},"action":"create"}}\n' $n
    done"#;
    let script = format!("{flood}; {}; {FINISHED}", change("z.last", "delete"));
    let repo = planning(&["a", "b", "c"].map(|root| (root, script.as_str())));
    let comment = plan(&repo, &["--all", "-fmarkdown"]).ok().stdout;
    assert!(
        comment.len() < 65_536 && comment.contains("more in"),
        "{comment}"
    );
    assert_eq!(comment.matches("**destroy** `z.last`").count(), 3);
}

#[test]
#[ignore = "needs terraform"]
fn terraform_plans_a_replacement_and_its_dependents_read_the_old_state() {
    let estate = Estate::chain(&[Tool::Terraform]);
    let repo = &estate.repo;
    repo.commit();
    let apply = "terraform init && terraform apply -auto-approve";
    estate
        .tfaffected(&["run", "--all", "--", "sh", "-c", apply])
        .run()
        .ok();
    repo.commit();
    let text = fs::read_to_string(repo.top().join("database/main.tf")).unwrap();
    repo.write(
        "database/main.tf",
        text.replace("} database\"", "} other\""),
    )
    .write(
        "new/main.tf",
        "terraform {\n  backend \"local\" {}\n}\nmodule \"m\" { source = \"./absent\" }\n",
    );

    let outcome = estate
        .tfaffected(&["plan", "--base=HEAD", "-j2", "-fjson"])
        .run()
        .exits(1);
    assert!(!outcome.stdout.contains(SECRET), "{}", outcome.stdout);
    assert_eq!(
        by_root(&outcome, "status"),
        json!({"app": "clean", "database": "changes", "new": "failed"})
    );
    assert_eq!(by_root(&outcome, "counts")["database"]["replace"], 1);
    assert_eq!(
        by_root(&outcome, "errors")["new"][0],
        "Error: Unreadable module directory"
    );
    assert_eq!(
        by_root(&outcome, "read_old_state_of")["app"],
        json!([{"path": "database", "environment": null}])
    );
}

#[test]
#[ignore = "needs terragrunt"]
fn a_unit_that_terragrunt_skips_is_skipped() {
    let exclude = "exclude {\n  if = true\n  no_run = true\n  actions = [\"all\"]\n}\n";
    for (terragrunt, unit) in [
        (Tool::Terragrunt067, "skip = true\n"),
        (Tool::Terragrunt10, exclude),
    ] {
        let estate = Estate::new(&[terragrunt, Tool::Terraform]);
        estate
            .repo
            .write("app/terragrunt.hcl", unit)
            .write("app/main.tf", "")
            .commit();
        for command in [&["drift", "-fjson"][..], &["plan", "--all", "-fjson"]] {
            let outcome = estate.tfaffected(command).run().ok();
            assert_eq!(by_root(&outcome, "status"), json!({"app": "skipped"}));
        }
    }
}
