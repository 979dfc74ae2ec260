//! The shell steps of the recipes in docs/, run as they are written with real Terraform.

use std::fs;
use std::path::Path;

use yaml_rust2::YamlLoader;

use super::harness::{noted, write_script};
use super::real_tools::Estate;
use crate::support::{Outcome, Run, Tool};

fn recipe(name: &str) -> String {
    fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("docs/recipes")
            .join(name),
    )
    .unwrap()
}

/// The chain of roots, pushed to a remote of its own.
fn pushed() -> Estate {
    let estate = Estate::chain(&[Tool::Terraform]);
    let remote = estate.repo.home().join("remote.git").display().to_string();
    estate.repo.git(&["init", "-q", "--bare", &remote]);
    estate.repo.git(&["remote", "add", "origin", &remote]);

    estate.repo.commit();
    estate.repo.git(&["push", "-q", "origin", "main"]);
    estate
}

/// Runs the job's `run` steps as a runner does, until one fails.
fn run_job(estate: &Estate, workflow: &str, job: &str) -> Outcome {
    let home = estate.repo.home();
    let mut script = String::from("set -e; PATH=$HOME/bin:$PATH; : >\"$GITHUB_ENV\"\n");
    let documents = YamlLoader::load_from_str(&recipe(workflow)).unwrap();
    for step in documents[0]["jobs"][job]["steps"]
        .as_vec()
        .unwrap()
        .iter()
        .filter_map(|step| step["run"].as_str())
    {
        script += &format!("bash -ec {}\n", shlex::try_quote(step).unwrap());
        script += "while read -r setting; do export \"$setting\"; done <\"$GITHUB_ENV\"\n";
    }
    estate
        .command("bash", &["-c", &script])
        .env("GITHUB_ENV", home.join("env"))
        .env("RUNNER_TEMP", home)
        .run()
}

#[test]
#[ignore = "needs terraform"]
fn the_drift_recipe_opens_updates_and_closes_an_issue() {
    let estate = Estate::new(&[Tool::Terraform]);
    let repo = &estate.repo;
    // One root in each slice, so that the day does not matter.
    let root =
        "terraform {\n  backend \"local\" {}\n}\nresource \"terraform_data\" \"missing\" {}\n";
    for number in 0..40 {
        repo.write(&format!("r{number}/main.tf"), root);
    }
    let mut kept = Vec::new();
    for slice in 1..=7 {
        let listed = repo
            .run(&["drift", "--list", "--slices=7", &format!("--slice={slice}")])
            .ok();
        let roots = listed.lines();
        kept.push(roots[0].to_owned());
        for root in &roots[1..] {
            repo.delete(root);
        }
    }
    repo.commit();
    let gh = r#"case $2 in
        list) cat "$HOME/open" 2>/dev/null || true ;;
        create) echo 12 >"$HOME/open"; echo "$2" >>"$HOME/calls"; cp "$6" "$HOME/body" ;;
        *) echo "$2 $3" >>"$HOME/calls" ;;
    esac"#;
    write_script(&repo.home().join("bin/gh"), gh);

    run_job(&estate, "nightly-drift.yaml", "drift").ok();
    assert!(noted(repo, "body").contains("`create` `terraform_data.missing`"));
    run_job(&estate, "nightly-drift.yaml", "drift").ok();
    for root in &kept {
        repo.write(
            &format!("{root}/main.tf"),
            "terraform {\n  backend \"local\" {}\n}\n",
        );
    }
    run_job(&estate, "nightly-drift.yaml", "drift").ok();
    assert_eq!(noted(repo, "calls"), "create\nedit 12\nclose 12\n");
}

#[test]
#[ignore = "needs terraform"]
fn the_hook_stops_a_push_that_does_not_validate() {
    let estate = pushed();
    let repo = &estate.repo;
    write_script(
        &repo.top().join(".git/hooks/pre-push"),
        &recipe("pre-push-validate"),
    );
    repo.write(
        "database/extra.tf",
        "output \"extra\" { value = var.missing }\n",
    )
    .commit();
    estate
        .command("git", &["push", "origin", "main"])
        .run()
        .exits(1)
        .says("undeclared input variable");

    repo.write("database/extra.tf", "output \"extra\" { value = 1 }\n")
        .commit();
    estate
        .command("git", &["push", "origin", "main"])
        .run()
        .ok()
        .says("==> database (1/1)");
}

#[test]
#[ignore = "needs terraform"]
fn the_plan_recipe_comments_on_the_affected_roots() {
    let estate = pushed();
    let repo = &estate.repo;
    repo.git(&["switch", "-qc", "topic"]);
    let root = "terraform {\n  backend \"local\" {}\n}\nresource \"terraform_data\" \"x\" {}\n";
    repo.write("new/main.tf", root).commit();
    write_script(&repo.home().join("bin/gh"), r#"cp "$7" "$HOME/body""#);
    run_job(&estate, "plan-and-comment.yaml", "plan").ok();
    let body = noted(repo, "body");
    assert!(
        body.contains("Plans: 1 with changes\n") && body.contains("add `terraform_data.x`"),
        "{body}"
    );
}
