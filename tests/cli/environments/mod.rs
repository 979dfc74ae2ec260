//! Roots that are deployed several times.

mod blocks;
mod changes;
mod check;
mod discovery;
mod explain;
mod filters;
mod formats;

use serde_json::Value;

use crate::support::Repo;

const OPEN_BACKEND: &str = "terraform {\n  backend \"s3\" {}\n}\n";

const READS_NET: &str = r#"data "terraform_remote_state" "net" {
  backend = "s3"
  config  = { bucket = "state", key = "net/${var.stage}.tfstate" }
}
"#;

/// `net` and `app` have the environments `dev` and `prod`, in which `app` reads the state of `net`. `dns` has none.
fn two_stages() -> Repo {
    let repo = Repo::new();
    for root in ["net", "app"] {
        repo.write(
            &format!("{root}/main.tf"),
            format!("{OPEN_BACKEND}variable \"stage\" {{}}\n"),
        );
        for stage in ["dev", "prod"] {
            repo.write(
                &format!("{root}/env/{stage}.tfvars"),
                format!("stage = \"{stage}\"\n"),
            );
            repo.write(
                &format!("{root}/env/{stage}.tfbackend"),
                format!("bucket = \"state\"\nkey = \"{root}/{stage}.tfstate\"\n"),
            );
        }
    }
    repo.write("app/net.tf", READS_NET).backend("dns").commit();
    repo
}

/// `app` has a complete backend, and a variable file for `dev` and one for `prod`.
fn one_backend() -> Repo {
    let repo = Repo::new();
    repo.backend("app")
        .write("app/main.tf", "variable \"size\" {}\n")
        .write("app/dev.tfvars", "size = 1\n")
        .write("app/prod.tfvars", "size = 9\n");
    repo
}

/// Declares `dev` and `prod` for `app`, with these further lines in the block.
fn declare(repo: &Repo, settings: &str) {
    repo.write(
        ".tfaffected.hcl",
        format!(
            "environments {{\n  roots = [\"app\"]\n  names = [\"dev\", \"prod\"]\n{settings}\n}}\n"
        ),
    );
}

/// The environments that the uncommitted change affects, as `PATH NAME`.
fn affected(repo: &Repo) -> Vec<String> {
    let outcome = repo.run(&["--base", "HEAD", "--each-environment"]).ok();
    let lines = outcome.stdout.lines();
    lines.map(|line| line.replace('\t', " ")).collect()
}

/// What `environments` finds, less where it finds it.
fn settings(repo: &Repo) -> Vec<Value> {
    let mut found = found(repo);
    for environment in &mut found {
        for key in ["source", "file", "line"] {
            environment.as_object_mut().unwrap().remove(key).unwrap();
        }
    }
    found
}

fn found(repo: &Repo) -> Vec<Value> {
    let document = repo.run(&["environments", "-f", "json"]).ok().json();
    document["environments"].as_array().unwrap().clone()
}
