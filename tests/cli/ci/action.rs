//! action.yml and its scripts.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use yaml_rust2::{Yaml, YamlLoader};

use super::runner::{Journal, act, add_action};
use super::{change, checkout, four_roots, project_file, step_outputs, trial_merge};
use crate::support::{Repo, Run, Tool, path_with};

/// The action's step as a runner starts it, with action.yml's own defaults and `env:`.
fn step(repo: &Repo, with: &[(&str, &str)]) -> Command {
    let action =
        YamlLoader::load_from_str(&fs::read_to_string(project_file("action.yml")).unwrap())
            .unwrap()
            .remove(0);
    let text = |yaml: &Yaml| yaml.as_str().unwrap_or_default().to_owned();
    let step = &action["runs"]["steps"][0];
    let mut command = repo.command("bash");
    command.args(["-ec", &text(&step["run"])]);
    for (name, expression) in step["env"].as_hash().unwrap() {
        let expression = text(expression);
        let input = expression
            .trim_start_matches("${{ inputs.")
            .trim_end_matches(" }}");
        let given = with
            .iter()
            .find(|(name, _)| *name == input)
            .map(|(_, value)| (*value).to_owned());
        command.env(
            text(name),
            given.unwrap_or_else(|| text(&action["inputs"][input]["default"])),
        );
    }
    command
        .env("ACTION_PATH", project_file(""))
        .env("RUNNER_TEMP", repo.home());
    command.envs(["GITHUB_OUTPUT", "GITHUB_PATH"].map(|name| (name, repo.home().join(name))));
    command
}

fn outputs(repo: &Repo) -> BTreeMap<String, String> {
    step_outputs(&repo.home().join("GITHUB_OUTPUT"))
}

#[test]
#[ignore = "needs act, terragrunt and terraform"]
fn a_step_with_a_search_path_plans_its_environment_or_nothing() {
    let origin = Repo::new();
    let journal = Journal::new(&origin);
    add_action(&origin, ".github/actions/list-target");
    for environment in ["staging", "production"] {
        journal.unit(
            &origin,
            &format!("terraform/env/{environment}/network"),
            &[],
        );
        journal.unit(
            &origin,
            &format!("terraform/env/{environment}/app_1"),
            &["../network"],
        );
    }
    origin.write(
        "terraform/env/staging/app_1/app.tf",
        "module \"app\" { source = \"../../../modules/app_1\" }\n",
    );
    origin.write("terraform/modules/app_1/main.tf", "").commit();
    origin.git(&["checkout", "-qb", "feature"]);
    let head = origin.edit("terraform/modules/app_1/main.tf").commit();

    let clone = checkout(&origin, &trial_merge(&origin, "feature"));
    let payload =
        json!({"number": 1, "pull_request": {"base": {"ref": "main"}, "head": {"sha": head}}});
    let workflow = project_file("fixtures/workflows/search-path.yaml");
    let log = act(
        &clone,
        &workflow,
        "pull_request",
        &payload,
        &[Tool::Terragrunt067, Tool::Terraform],
    )
    .ok()
    .stdout;
    assert!(
        log.contains(r#"targets=["app_1"]"#) && log.contains("targets=[]"),
        "{log}"
    );
    assert_eq!(journal.take(), ["terraform/env/staging/app_1"]);
}

#[test]
fn the_input_precise_overrides_the_configuration_file_only_when_it_is_given() {
    let repo = Repo::new();
    repo.backend("app")
        .write(".tfaffected.hcl", "precise = true\n")
        .commit();
    repo.write("app/notes.tf", "# A comment.\n").commit();
    repo.write("app/notes.tf", "# Another.\n").commit();
    for (precise, targets) in [(None, "[]"), (Some("false"), r#"["app"]"#)] {
        let mut with = vec![("base_branch", "HEAD~1")];
        with.extend(precise.map(|value| ("precise", value)));
        step(&repo, &with).run().ok();
        assert_eq!(outputs(&repo)["targets"], targets);
    }
}

#[test]
fn every_input_reaches_the_program_as_text() {
    let origin = four_roots();
    origin
        .backend("-env $(x)/one")
        .backend("-env $(x)/two")
        .backend("-env $(x)/old")
        .commit();
    origin.write("versions", "").commit();
    let clone = checkout(&origin, "main");
    let with = [
        ("base_branch", "HEAD~1"),
        ("base_dir", clone.top().to_str().unwrap()),
        ("search_path", "-env $(x)"),
        ("exact", "true"),
        ("fallback_all", "true"),
        ("dependents", "direct"),
        ("dependencies", "true"),
        ("watch", "other\r\n\r\n  versions\r\n"),
        ("exclude", "*/old"),
        ("group_by", "-env*"),
        ("shards", "1"),
        ("ignore_cosmetic", "true"),
        ("precise", "false"),
        ("terragrunt_style", "queue"),
        ("strict", "true"),
        ("each_environment", "true"),
        ("environment", "def*\n"),
    ];
    step(&clone, &with).current_dir(clone.home()).run().ok();
    let outputs = outputs(&clone);
    assert_eq!(
        (&*outputs["targets"], &*outputs["groups"]),
        (r#"["one","two"]"#, r#"["-env $(x)"]"#)
    );
    assert!(
        outputs["matrix"].contains(r#""name":"shard-1","roots":["-env $(x)/one","-env $(x)/two"]"#),
        "{outputs:?}"
    );
    assert!(outputs["terragrunt_flags"].starts_with("--queue-strict-include"));
}

#[test]
fn after_any_failure_the_flags_stop_terragrunt() {
    for input in [
        ("exact", "yes"),
        ("shards", "many"),
        ("environment", "nowhere"),
        ("base_branch", "nowhere"),
        ("search_path", "nowhere"),
    ] {
        let repo = four_roots();
        step(&repo, &[input]).run().exits(2);
        assert_eq!(
            outputs(&repo)["terragrunt_flags"],
            "--terragrunt-parallelism=tfaffected-failed",
            "{input:?}"
        );
    }
}

/// A release of the binary under test, laid out as a server has it, made from the commit `released`.
fn publish(repo: &Repo) -> PathBuf {
    let release = repo.home().join(format!(
        "server/owner/name/releases/download/v{}",
        env!("CARGO_PKG_VERSION")
    ));
    let mut package = repo.command(project_file(".ci/package"));
    package
        .args([
            env!("CARGO_BIN_EXE_tfaffected"),
            "x86_64-unknown-linux-musl",
        ])
        .arg(&release)
        .run()
        .ok();
    let publish = "echo released >COMMIT && sha256sum -- *.tar.gz >SHA256SUMS";
    repo.command("sh")
        .args(["-c", publish])
        .current_dir(&release)
        .run()
        .ok();
    release
}

#[test]
#[cfg(target_os = "linux")]
fn without_the_program_the_action_installs_its_own_release_if_the_checksum_holds() {
    let repo = four_roots();
    change(&repo, "a");
    let release = publish(&repo);
    let tag = release.file_name().unwrap().to_str().unwrap();
    let has = |dir: &PathBuf| {
        ["tfaffected", "cargo"]
            .iter()
            .any(|name| dir.join(name).exists())
    };
    let path = std::env::join_paths(std::env::split_paths(&path_with(&[])).filter(|dir| !has(dir)))
        .unwrap();
    let run = |reference: &str| {
        fs::remove_dir_all(repo.home().join("tfaffected")).ok();
        let mut step = step(&repo, &[("base_branch", "HEAD~1")]);
        step.env("PATH", &path).env(
            "GITHUB_SERVER_URL",
            format!("file://{}/server", repo.home().display()),
        );
        step.envs([
            ("ACTION_REPOSITORY", "owner/name"),
            ("ACTION_REF", reference),
        ]);
        step.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64")])
            .run()
    };

    for reference in [tag, "released"] {
        assert_eq!(run(reference).ok().lines().last(), Some(&r#"["a"]"#));
    }
    let added_to_path = fs::read_to_string(repo.home().join("GITHUB_PATH")).unwrap();
    assert!(
        PathBuf::from(added_to_path.lines().next().unwrap())
            .join("tfaffected")
            .is_file()
    );
    assert!(
        run("main")
            .exits(2)
            .stdout
            .contains("no cargo to build one")
    );

    fs::write(
        release.join("tfaffected-x86_64-unknown-linux-musl.tar.gz"),
        "something else",
    )
    .unwrap();
    assert!(
        run(tag)
            .exits(2)
            .stdout
            .contains("does not match its checksum")
    );
}

#[test]
#[ignore = "needs root or sudo, to give a repository away"]
fn in_a_container_the_checkout_in_the_workspace_is_trusted_and_no_other() {
    let origin = four_roots();
    change(&origin, "b");
    let clone = checkout(&origin, "main");
    // The user's own settings must go on to hold: only they lead to the remote.
    let url = format!("url.file://{}.insteadOf", origin.top().display());
    clone.git(&["config", "--global", &url, "alias:infra"]);
    clone.git(&["remote", "set-url", "origin", "alias:infra"]);
    let give_away = "chown 12345 . .git || { chmod a+w . .git && sudo -n chown 12345 . .git; }";
    clone.command("sh").args(["-c", give_away]).run().ok();

    let in_workspace = |workspace: &std::path::Path| {
        let mut step = step(&clone, &[("base_branch", "HEAD~1")]);
        step.env("GITHUB_WORKSPACE", workspace).run()
    };
    in_workspace(&clone.home()).exits(2).says("another user");
    in_workspace(&clone.top().join("a"))
        .exits(2)
        .says("another user");
    for workspace in [clone.top(), clone.top().parent().unwrap()] {
        in_workspace(workspace).ok();
        assert_eq!(outputs(&clone)["targets"], r#"["b"]"#);
    }
    // Later steps trust no more than before.
    clone.run(&[]).exits(2).says("another user");
}
