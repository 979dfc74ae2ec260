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
    two_roots_with("backend \"s3\"", first, second)
}

fn two_roots_with(header: &str, first: &str, second: &str) -> Repo {
    let repo = Repo::new();
    for (dir, settings) in [("a", first), ("b", second)] {
        repo.write(
            &format!("{dir}/main.tf"),
            format!("terraform {{\n  {header} {{\n{settings}\n  }}\n}}\n"),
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

/// `settings` hold `SERVER` in the place of what tells two servers apart.
#[track_caller]
fn is_shared_only_on_one_known_server(header: &str, settings: &str) {
    let on = |server: &str| settings.replace("SERVER", server);
    let one = on("one");
    let unknown = on("${var.server}");
    finds(
        &two_roots_with(header, &one, &one),
        &["shared-state b/main.tf:2"],
    );
    finds(&two_roots_with(header, &one, &on("other")), &[]);
    finds(&two_roots_with(header, &unknown, &unknown), &[]);
}

#[test]
fn two_postgres_tables_hold_two_states() {
    is_shared_only_on_one_known_server(
        "backend \"pg\"",
        "conn_str = \"postgres://db.example.com/state\"\ntable_name = \"SERVER\"",
    );
}

#[test]
fn two_oci_namespaces_hold_two_states() {
    is_shared_only_on_one_known_server(
        "backend \"oci\"",
        &format!("{STATE}\nnamespace = \"SERVER\""),
    );
}

#[test]
fn two_s3_endpoints_hold_two_states() {
    is_shared_only_on_one_known_server(
        "backend \"s3\"",
        &format!("{STATE}\nendpoints = {{ s3 = \"https://SERVER.example.com\" }}"),
    );
}

#[test]
fn two_cloud_hostnames_hold_two_states() {
    is_shared_only_on_one_known_server(
        "cloud",
        "hostname = \"SERVER.example.com\"\norganization = \"us\"\nworkspaces {\n name = \"app\"\n}",
    );
}

#[test]
fn a_default_server_is_the_same_when_it_is_written_out() {
    let implied = "organization = \"us\"\nworkspaces {\n name = \"app\"\n}";
    let written = format!("hostname = \"app.terraform.io\"\n{implied}");
    finds(
        &two_roots_with("cloud", implied, &written),
        &["shared-state b/main.tf:2"],
    );
}
