//! `hash` and `triggers` for each environment.

use serde_json::json;

use super::{declare, found, one_backend, two_stages};
use crate::support::Repo;

/// Whether `change` alters the digests of `app` in `dev`, in `prod` and as a whole.
fn alters(repo: &Repo, change: impl FnOnce()) -> Vec<bool> {
    let digests = || {
        let each = repo.run(&["hash", "app", "--each-environment"]).ok().stdout;
        each + &repo.run(&["hash", "app"]).ok().stdout
    };
    let before = digests();
    change();
    let after = digests();
    before
        .lines()
        .zip(after.lines())
        .map(|(old, new)| old != new)
        .collect()
}

#[test]
fn a_digest_follows_the_files_and_settings_of_its_environment_but_not_meta() {
    let repo = one_backend();
    let edit = || {
        repo.edit("app/dev.tfvars");
    };
    assert_eq!(alters(&repo, edit), [true, false, true]);

    declare(&repo, "workspace = name");
    let rename = "workspace = name == \"prod\" ? \"live\" : name";
    assert_eq!(
        alters(&repo, || declare(&repo, rename)),
        [false, true, true]
    );
    let with_meta = format!("{rename}\nmeta = {{ role = name }}");
    assert_eq!(alters(&repo, || declare(&repo, &with_meta)), [false; 3]);

    let line = repo.run(&["hash", "--environment=dev"]).ok().stdout;
    assert_eq!(&line[64..], "  app\tdev\n");
    let document = repo
        .run(&["hash", "--environment=dev", "-f=json"])
        .ok()
        .json();
    assert_eq!(document["roots"][0]["environment"], "dev");
}

#[test]
fn a_filter_covers_its_own_environment() {
    let repo = one_backend();
    repo.write("values/dev.tfvars", "size = 1\n")
        .write("values/prod.tfvars", "size = 1\n");
    declare(
        &repo,
        "var_files = [\"${name}.tfvars\", \"/values/${name}.tfvars\"]",
    );
    let document = repo.run(&["triggers", "--environment=dev"]).ok().json();
    let expected = json!([{
        "path": "app", "environment": "dev", "kind": "terraform", "group": "app", "wave": 1,
        "globs": [".tfaffected.hcl", "app/**", "values/dev.tfvars"], "except": ["app/prod.tfvars"],
    }]);
    assert_eq!(document["roots"], expected);

    for (format, key) in [
        ("hcp", "\"app:prod\" = ["),
        ("paths-filter", "\"app:prod\":"),
    ] {
        let text = repo
            .run(&["triggers", "--each-environment", "-f", format])
            .ok()
            .stdout;
        assert!(text.contains(key), "{text}");
    }
}

#[test]
fn atlantis_gets_a_project_and_a_workflow_for_each_environment() {
    let repo = two_stages();
    let expected = r#"version: 3
projects:
  - dir: "net"
    name: "net--dev"
    workflow: "net--dev"
    execution_order_group: 1
    autoplan:
      enabled: true
      when_modified:
        - "**"
        - "!env/prod.tfbackend"
        - "!env/prod.tfvars"
workflows:
  "net--dev":
    plan:
      steps:
        - init:
            extra_args:
              - "-reconfigure"
              - "-backend-config=env/dev.tfbackend"
        - plan:
            extra_args:
              - "-var-file=env/dev.tfvars"
    apply:
      steps:
        - apply
"#;
    let outcome = repo.run(&["triggers", "net", "--environment=dev", "-f=atlantis"]);
    assert_eq!(outcome.ok().stdout, expected);
}

#[test]
fn the_written_atlantis_file_gives_the_same_environments_and_so_itself() {
    let repo = two_stages();
    repo.backend("my db")
        .write("my db/main.tf", "variable \"size\" {}\n")
        .write("my db/my vars/dev.tfvars", "size = 1\n")
        .write("my db/my vars/prod.tfvars", "size = 2\n");
    let files = || -> Vec<_> {
        let all = found(&repo).into_iter();
        all.map(|one| {
            json!([
                one["path"],
                one["name"],
                one["var_files"],
                one["backend_config"]
            ])
        })
        .collect()
    };
    let write = || {
        repo.run(&["triggers", "--each-environment", "-f=atlantis"])
            .ok()
            .stdout
    };

    let before = files();
    let first = write();
    repo.write("atlantis.yaml", &first);
    assert!(found(&repo).iter().all(|one| one["source"] == "atlantis"));
    assert_eq!(files(), before);
    assert_eq!(write(), first);
}
