use super::{findings, finds, holds};
use crate::support::Repo;

const READS_NETWORK: &str = r#"data "terraform_remote_state" "network" {
  backend = "s3"
  config  = { bucket = "state", key = "network/state" }
}
"#;

fn unit(repo: &Repo, dir: &str, more: &str) {
    let include = "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
    repo.write(
        &format!("{dir}/terragrunt.hcl"),
        format!("{include}{more}\n"),
    );
}

/// The unit `app` reads the state of the unit `network`.
fn units() -> Repo {
    let repo = Repo::new();
    let state = "remote_state {\n  backend = \"s3\"\n  config = { bucket = \"state\", key = \"${path_relative_to_include()}/state\" }\n}\n";
    repo.write("root.hcl", state)
        .write("app/main.tf", READS_NETWORK);
    unit(&repo, "app", "");
    unit(&repo, "network", "");
    repo
}

#[test]
fn reading_a_unit_s_state_needs_a_dependency() {
    let repo = units();
    let cure = "dependencies { paths = [\"../network\"] }";
    holds(
        &finds(&repo, &["undeclared-dependency app/main.tf:1"]),
        cure,
    );
    unit(&repo, "app", cure);
    finds(&repo, &[]);
}

#[test]
fn an_order_through_another_unit_a_guessed_key_and_a_plain_root_are_fine() {
    let repo = units();
    unit(
        &repo,
        "app",
        "dependency \"db\" { config_path = \"../db\" }",
    );
    unit(
        &repo,
        "db",
        "dependency \"network\" { config_path = \"../network\" }",
    );
    finds(&repo, &[]);
    finds(
        units().write(
            "app/main.tf",
            READS_NETWORK.replace("network/", "net${var.x}/"),
        ),
        &[],
    );
    finds(units().delete("app/terragrunt.hcl").backend("app"), &[]);
}

fn two_roots(first: &str, second: &str) -> Repo {
    let repo = Repo::new();
    for (dir, settings) in [("a", first), ("b", second)] {
        repo.write(
            &format!("{dir}/main.tf"),
            format!("terraform {{\n  backend \"s3\" {{\n{settings}\n  }}\n}}\n"),
        );
    }
    repo
}

const STATE: &str = "bucket = \"vault\"\nkey = \"hush\"";

#[test]
fn two_roots_with_one_address_share_state() {
    let repo = two_roots(STATE, STATE);
    let message = finds(&repo, &["shared-state b/main.tf:2"]);
    holds(&message, ": a, b. ");
    assert!(!message.contains("hush"), "{message}");
    assert_eq!(findings(&repo, &["a"])[0].0, "shared-state a/main.tf:2");
    assert_eq!(findings(&repo, &["--exclude", "b"]), []);
}

#[test]
fn addresses_that_differ_or_are_not_wholly_known_are_not_shared() {
    let prefixed = |prefix: &str| format!("{STATE}\nworkspace_key_prefix = {prefix}");
    finds(&two_roots(STATE, &STATE.replace("vault", "other")), &[]);
    finds(&two_roots(&prefixed("\"a\""), &prefixed("\"b\"")), &[]);
    let either = STATE.replace("\"hush\"", "var.on ? \"x\" : \"y\"");
    for same in ["", "key = \"hush\"", &prefixed("var.prefix"), &either] {
        finds(&two_roots(same, same), &[]);
    }
    let repo = two_roots(STATE, STATE);
    repo.write(
        "templates/new/main.tf",
        std::fs::read(repo.top().join("b/main.tf")).unwrap(),
    );
    finds(repo.delete("b"), &[]);
}

#[test]
fn units_with_one_source_have_a_local_state_each() {
    let repo = Repo::new();
    repo.write("module/main.tf", "terraform {\n  backend \"local\" {}\n}\n");
    for dir in ["a", "b"] {
        repo.write(
            &format!("{dir}/terragrunt.hcl"),
            "terraform {\n  source = \"../module\"\n}\n",
        );
    }
    finds(&repo, &[]);
}
