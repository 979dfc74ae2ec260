//! The formats of `list` on roots with environments.

use serde_json::{Value, json};

use super::{affected, declare, one_backend, two_stages};
use crate::support::{Repo, Run};

fn list(repo: &Repo, options: &[&str]) -> String {
    repo.run(&[&["--base", "HEAD"], options].concat())
        .ok()
        .stdout
}

fn matrix(repo: &Repo, options: &[&str]) -> Value {
    let text = list(
        repo,
        &[&["-f=matrix", "--terragrunt-style=filter"], options].concat(),
    );
    serde_json::from_str::<Value>(&text).unwrap()["include"].clone()
}

#[test]
fn text_has_a_line_for_each_environment_only_when_asked() {
    let repo = two_stages();
    repo.edit("net/env/dev.tfvars").edit("dns/backend.tf");
    assert_eq!(list(&repo, &[]), "dns\nnet\napp\n");
    assert_eq!(affected(&repo), ["dns default", "net dev", "app dev"]);
    assert_eq!(list(&repo, &["--environment=default"]), "dns\tdefault\n");
    assert_eq!(
        list(&repo, &["--environment=de?", "-0"]),
        "net\tdev\0app\tdev\0"
    );
    assert_eq!(list(&repo, &["--environment=prod", "--exit-code"]), "");
}

#[test]
#[cfg(target_os = "linux")]
fn the_table_has_each_environment_beneath_its_root() {
    let repo = two_stages();
    repo.edit("net/env/dev.tfvars").edit("app/env/prod.tfvars");
    let table = |options: &str| -> Vec<String> {
        let command = format!("tfaffected --base HEAD --color never {options}");
        let outcome = repo
            .command("script")
            .args(["-qec", &command, "/dev/null"])
            .run()
            .ok();
        outcome
            .stdout
            .lines()
            .map(|line| line.trim_end().to_owned())
            .collect()
    };
    assert_eq!(
        table(""),
        [
            "WAVE  ROOT     STATUS      REASON",
            "1     net      changed     net/env/dev.tfvars modified",
            "        :dev   changed",
            "2     app      changed     app/env/prod.tfvars modified",
            "        :dev   dependent   reads the state of net:dev",
            "        :prod  changed",
        ]
    );
    assert_eq!(
        table("--environment dev")[2],
        "2     app:dev  dependent   reads the state of net:dev"
    );
}

#[test]
fn the_comment_has_a_column_of_environments() {
    let repo = two_stages();
    repo.edit("net/env/dev.tfvars").edit("app/env/prod.tfvars");
    let comment = list(&repo, &["-f=markdown"]);
    assert!(
        comment.contains("| 2 | `app` | `dev` (dependent), `prod` | changed |"),
        "{comment}"
    );
}

#[test]
fn a_matrix_entry_has_all_that_a_job_needs() {
    let repo = one_backend();
    repo.write("my values/dev.tfvars", "size = 1\n")
        .write("my values/prod.tfvars", "size = 1\n")
        .write(".terraform-version", "1.9.8\r\n");
    declare(
        &repo,
        r#"workspace = "app-${name}"
var_files = ["/my values/${name}.tfvars", "${name}.tfvars"]
backend_config = ["key=it's ${name}"]
vars = { tags = [name] }
env = { STAGE = name }
meta = { role = { name = name } }"#,
    );
    repo.commit();
    repo.edit("my values/dev.tfvars");

    let mut entries = matrix(&repo, &["--each-environment"]);
    let deployment = json!({
        "path": "app", "environment": "dev", "source": "declared", "workspace": "app-dev",
        "init_args": r"'-backend-config=key=it'\''s dev'",
        "plan_args": "'-var-file=../my values/dev.tfvars' -var-file=dev.tfvars",
        "env": {"STAGE": "dev", "TF_VAR_tags": "[\"dev\"]", "TF_WORKSPACE": "app-dev"},
        "meta": {"role": {"name": "dev"}}, "tool": "terraform", "version": "1.9.8",
    });
    assert_eq!(entries.as_array().unwrap().len(), 1);
    let entry = entries[0].take();
    assert_eq!(entry["name"], "app:dev");
    assert_eq!(entry["deployments"], json!([deployment]));
    for (key, value) in deployment.as_object().unwrap() {
        assert_eq!(entry[key], *value, "{key}");
    }

    let released = json!([{
        "name": "app", "roots": ["app"], "working_directory": "app", "terragrunt_flags": "--filter=./__none__",
        "path": "app", "kind": "terraform", "wave": 1,
    }]);
    assert_eq!(matrix(&repo, &[]), released);
}

#[test]
fn environments_that_may_share_a_state_come_with_a_note() {
    let repo = one_backend();
    let says_so = |command: [&str; 3]| {
        let outcome = repo.run(&[&command[..], &["--each-environment"]].concat());
        outcome
            .ok()
            .stderr
            .contains("other environments: app:dev, app:prod")
    };
    let commands = [
        ["list", "--all", "-f=matrix"],
        ["triggers", "app", "-f=atlantis"],
    ];
    assert_eq!(commands.map(says_so), [true; 2]);
    declare(&repo, "workspace = name");
    assert_eq!(commands.map(says_so), [false; 2]);
}

#[test]
fn shards_keep_an_environment_with_those_that_it_reads() {
    let repo = two_stages();
    repo.edit("net/main.tf");
    let entries = matrix(&repo, &["--each-environment", "--shards=2"]);
    for (entry, stage) in [(&entries[0], "dev"), (&entries[1], "prod")] {
        assert_eq!(entry["environment"], stage);
        assert_eq!(entry["roots"], json!(["net", "app"]));
        assert_eq!(
            entry["deployments"][1]["plan_args"],
            format!("-var-file=env/{stage}.tfvars")
        );
    }

    let only = &matrix(&repo, &["--each-environment", "--shards=1"])[0];
    assert_eq!(only["roots"], json!(["net", "app"]));
    assert_eq!(only["deployments"].as_array().unwrap().len(), 4);
    assert!(only.get("environment").is_none());
}

#[test]
fn the_nearest_version_file_names_the_tool_and_its_version() {
    let repo = Repo::new();
    repo.commit();
    for root in ["asdf", "locked", "mise", "near/tofu", "none"] {
        repo.backend(root);
    }
    repo.write(
        "asdf/.tool-versions",
        "nodejs 22\nterraform 1.8.0 1.7.0 # both\n",
    )
    .write(
        "locked/.terraform.lock.hcl",
        "provider \"registry.opentofu.org/a/b\" {}\n",
    )
    .write(
        "mise/mise.toml",
        "[tools]\n\"aqua:hashicorp/terraform\" = { version = \"1.10\" }\n",
    )
    .write("near/.terraform-version", "1.5.7\n")
    .write("near/tofu/.opentofu-version", "\u{feff}1.9.0\n")
    .write("near/unit/terragrunt.hcl", "")
    .write("near/unit/main.tf", "")
    .write("near/.terragrunt-version", "0.85.0\n");
    let entries = matrix(&repo, &["--each-environment"]);
    let tools = entries.as_array().unwrap().iter();
    assert_eq!(
        Value::from_iter(tools.map(|entry| json!([
            entry["path"],
            entry["tool"],
            entry["version"]
        ]))),
        json!([
            ["asdf", "terraform", "1.8.0"],
            ["locked", "tofu", null],
            ["mise", "terraform", "1.10"],
            ["near/tofu", "tofu", "1.9.0"],
            ["near/unit", "terragrunt", "0.85.0"],
            ["none", "terraform", null],
        ])
    );
}

#[test]
fn targets_and_flags_name_a_root_once() {
    let repo = Repo::new();
    repo.commit();
    repo.write("app/terragrunt.hcl", "")
        .write("app/main.tf", "");
    declare(&repo, "env = { STAGE = name }");
    assert_eq!(affected(&repo), ["app dev", "app prod"]);
    assert_eq!(
        list(&repo, &["--each-environment", "-f=targets"]),
        "[\"app\"]\n"
    );
    assert_eq!(
        list(
            &repo,
            &[
                "--each-environment",
                "-f=terragrunt",
                "--terragrunt-style=filter"
            ]
        ),
        "--filter=./app\n"
    );
}

#[test]
fn the_precise_comment_counts_each_environment_as_a_plan() {
    let repo = two_stages();
    repo.write("net/env/dev.tfvars", "# Reviewed.\nstage = \"dev\"\n")
        .write("net/env/prod.tfvars", "# Reviewed.\nstage = \"prod\"\n")
        .write("app/extra.tf", "resource \"terraform_data\" \"new\" {}\n");
    let outcome = repo.run(&["--base=HEAD", "--precise", "-f=markdown"]).ok();
    let lines = outcome.lines();
    for line in [
        "### 2 to plan, 2 skipped",
        "<details><summary>2 skipped plans</summary>",
    ] {
        assert!(lines.contains(&line), "{lines:#?}");
    }
}
