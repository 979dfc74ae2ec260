use super::{calls, findings, finds, holds};
use crate::support::Repo;

const MODULE: &str = r#"variable "workspaces" {
  type = map(object({
    working_directory     = optional(string)
    repository            = optional(string, "acme/infra")
    tags_regex            = optional(string)
    file_triggers_enabled = optional(bool, true)
    trigger_patterns      = optional(list(string), null)
    trigger_prefixes      = optional(list(string), null)
  }))
}

resource "tfe_workspace" "this" {
  for_each              = var.workspaces
  name                  = "ws-${each.key}"
  working_directory     = each.value.working_directory
  file_triggers_enabled = each.value.file_triggers_enabled
  trigger_patterns      = each.value.trigger_patterns
  trigger_prefixes      = each.value.trigger_prefixes

  dynamic "vcs_repo" {
    for_each = each.value.repository == "none" ? [] : [each.value.repository]
    content {
      identifier = vcs_repo.value
      tags_regex = each.value.tags_regex
    }
  }
}
"#;

const COMPLETE: &str = r#"trigger_patterns = ["/app/**/*", "modules/net/*.tf", "/data/*.json"]"#;

/// `app` calls `modules/net` and reads `data/size.json`. The root `hcp` hands `map` to the module above.
fn repository(map: &str) -> Repo {
    let repo = Repo::new();
    let app = calls("../modules/net") + "locals {\n  size = file(\"../data/size.json\")\n}\n";
    repo.backend("app")
        .write("app/main.tf", app)
        .write("data/size.json", "1");
    repo.write("modules/net/main.tf", "")
        .write("modules/net/notes.txt", "")
        .write("modules/ws/main.tf", MODULE);
    repo.backend("hcp").write(
        "hcp/main.tf",
        format!("module \"ws\" {{\n  source = \"../modules/ws\"\n  workspaces = {map}\n}}\n"),
    );
    repo
}

/// The workspace `app`, whose entry is on line 3, and any `others`.
fn with_workspaces(settings: &str, others: &str) -> Repo {
    let repo = repository("local.all");
    let entry =
        format!("    app = {{\n      working_directory = \"app\"\n      {settings}\n    }}\n");
    repo.write(
        "hcp/all.tf",
        format!("locals {{\n  all = {{\n{entry}    {others}\n  }}\n}}\n"),
    );
    repo
}

#[test]
fn an_empty_filter_is_found_at_its_entry_wherever_the_map_is_written() {
    let map = "{\n  off = { file_triggers_enabled = false }\n  app = {\n    working_directory = \"app\"\n  }\n}";
    for (argument, file, text, line) in [
        (
            "local.all",
            "hcp/all.tf",
            format!("locals {{\nall = {map}\n}}\n"),
            4,
        ),
        (
            "var.all",
            "hcp/all.tf",
            format!("variable \"all\" {{\ndefault = {map}\n}}\n"),
            4,
        ),
        (
            "var.given",
            "hcp/terraform.tfvars",
            format!("given = {map}\n"),
            3,
        ),
        (
            "var.given",
            "hcp/prod.tfvars",
            format!("given = {map}\n"),
            3,
        ),
        (
            "var.given",
            "vars/hcp.tfvars",
            format!("given = {map}\n"),
            3,
        ),
    ] {
        let repo = repository(argument);
        repo.write("hcp/variables.tf", "variable \"given\" {}\n")
            .write(file, text);
        let message = finds(&repo, &[&format!("trigger-empty {file}:{line}")]);
        holds(&message, "workspace \"ws-app\"");
        holds(
            &message,
            r#"["/app/**/*", "/data/size.json", "/modules/net/**/*"]"#,
        );
    }
    finds(
        &with_workspaces("trigger_patterns = []", ""),
        &["trigger-empty hcp/all.tf:3"],
    );
}

#[test]
fn a_workspace_that_does_not_filter_or_is_not_known_is_not_empty() {
    for settings in [
        COMPLETE,
        "file_triggers_enabled = false",
        "file_triggers_enabled = data.x.y.on",
        "trigger_patterns = data.x.y.patterns",
        "repository = \"none\"",
        "tags_regex = \"^v\"",
        "# tfaffected:allow trigger-empty nothing else may start it",
    ] {
        finds(&with_workspaces(settings, ""), &[]);
    }
}

#[test]
fn a_repository_s_one_plain_workspace_is_not_empty() {
    let repo = Repo::new();
    let workspace = |more| {
        format!(
            "resource \"tfe_workspace\" \"one\" {{\n  {more}\n  vcs_repo {{\n    identifier = \"a/b\"\n  }}\n}}\n"
        )
    };
    finds(repo.backend("hcp").write("hcp/main.tf", workspace("")), &[]);
    finds(
        repo.write("hcp/main.tf", workspace("working_directory = \"x\"")),
        &["trigger-empty hcp/main.tf:1"],
    );
}

#[test]
fn a_gap_names_the_input_and_a_list_that_closes_it() {
    for (settings, corrected) in [
        (
            r#"trigger_patterns = ["/app/**/*", "/data/*"]"#,
            r#"trigger_patterns = ["/app/**/*", "/data/*", "/modules/net/**/*"]"#,
        ),
        (
            r#"trigger_prefixes = ["/data"]"#,
            r#"trigger_prefixes = ["/data", "/modules/net"]"#,
        ),
    ] {
        let message = finds(
            &with_workspaces(settings, ""),
            &["trigger-gap hcp/all.tf:3"],
        );
        holds(&message, "inputs of app: modules/net/main.tf. ");
        holds(&message, corrected);
        finds(&with_workspaces(corrected, ""), &[]);
    }
}

#[test]
fn patterns_do_not_take_in_the_working_directory_even_when_it_is_no_root() {
    let repo = with_workspaces(r#"trigger_patterns = ["/modules/**/*", "/data/*"]"#, "");
    holds(
        &finds(repo.delete("app/backend.tf"), &["trigger-gap hcp/all.tf:3"]),
        "app/main.tf",
    );
}

#[test]
fn a_gap_is_reported_for_either_root_s_path() {
    let repo = with_workspaces(r#"trigger_patterns = ["/app/**/*"]"#, "");
    repo.backend("other");
    assert_eq!(
        ["app", "hcp", "other"].map(|path| findings(&repo, &[path]).len()),
        [1, 1, 0]
    );
}

#[test]
fn a_pattern_or_directory_that_matches_nothing_is_dead() {
    let repo = with_workspaces(&COMPLETE.replace(']', ", \"/moduels/**/*\"]"), "");
    holds(
        &finds(&repo, &["trigger-dead hcp/all.tf:3"]),
        "\"/moduels/**/*\"",
    );
    let repo = with_workspaces(
        COMPLETE,
        r#"old = { working_directory = "old", trigger_patterns = ["/old/**/*"] }"#,
    );
    holds(
        &finds(&repo, &["trigger-dead hcp/all.tf:7"]),
        "working directory old",
    );
}

#[test]
fn another_repository_s_workspace_and_an_awaited_file_are_not_dead() {
    let others = r#"site = { repository = "acme/site", working_directory = "tf", trigger_patterns = ["/tf/*"] }
    api = { repository = "acme/api", working_directory = "app", trigger_patterns = ["/src/*"] }
    web = { repository = "acme/api", working_directory = "web", trigger_patterns = ["/web/*"] }"#;
    finds(&with_workspaces(COMPLETE, others), &[]);
    let repo = with_workspaces(&COMPLETE.replace(']', ", \"/flags/*\"]"), "");
    finds(
        repo.write(
            "app/flag.tf",
            "locals {\n  on = fileexists(\"../flags/on\")\n}\n",
        ),
        &[],
    );
}

#[test]
fn calls_to_a_remote_module_count() {
    let repo = with_workspaces(COMPLETE, "");
    let call = |name: &str, patterns: &str| {
        format!(
            "module \"{name}\" {{\n  source = \"acme/workspace/tfe\"\n  workspace_name = \"{name}\"\n  \
             working_directory = \"/app/\"\n  {patterns}\n  vcs_repo = {{ identifier = \"acme/infra\" }}\n}}\n"
        )
    };
    let text = call("whole", COMPLETE) + &call("short", "trigger_patterns = [\"/app/*\"]");
    repo.write(
        "hcp/remote.tf",
        text + &call("bare", "trigger_patterns = []"),
    );
    holds(
        &finds(
            &repo,
            &[
                "trigger-gap hcp/remote.tf:8",
                "trigger-empty hcp/remote.tf:15",
            ],
        ),
        "workspace \"short\"",
    );
}

#[test]
fn a_module_for_one_workspace_is_reported_at_its_caller_s_entry() {
    let repo = with_workspaces(COMPLETE, "");
    let module = "variable \"dir\" {}\nresource \"tfe_workspace\" \"one\" {\n  working_directory = var.dir\n  \
                  vcs_repo {\n    identifier = \"acme/infra\"\n  }\n}\n";
    let call = "module \"one\" {\n  source = \"../modules/one\"\n  dir = each.value.dir\n  \
                for_each = {\n    a = { dir = \"app\" }\n    b = { dir = \"hcp\" }\n  }\n}\n";
    repo.write("modules/one/main.tf", module)
        .write("hcp/one.tf", call);
    finds(
        &repo,
        &["trigger-empty hcp/one.tf:5", "trigger-empty hcp/one.tf:6"],
    );
}

#[test]
fn an_excerpt_shows_no_value_from_a_variable_file() {
    let repo = repository("var.all");
    let map = "all = {\n  a = { working_directory = \"app\", token = \"hunter2\" }\n  b = {\n    working_directory = \"app\"\n  }\n}\n";
    repo.write("hcp/variables.tf", "variable \"all\" {}\n")
        .write("hcp/terraform.tfvars", map);
    let text = repo.run(&["check"]).exits(1).stdout;
    holds(&text, "hcp/terraform.tfvars:2");
    holds(&text, "3 |   b = {");
    assert!(!text.contains("hunter2"), "{text}");
}
