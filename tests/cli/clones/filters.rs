//! Files that git stores in another form than Terraform reads, and the programs that git would run for them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Repo, Run, Tool, path_with};

/// `a` calls `m` in a secret file. `b` reads the file that a secret variable names. `c` has secrets that name no file.
fn with_secrets(repo: &Repo, filter: &str) {
    let attributes = format!("secret*.tf filter={filter}\n*.tfvars filter={filter}\n");
    repo.write(".gitattributes", attributes)
        .backend("a")
        .backend("b")
        .backend("c")
        .write("m/main.tf", "# m\n")
        .write("p/prod.json", "1")
        .write("a/secret.tf", "module \"m\" {\n  source = \"../m\"\n}\n")
        .write(
            "b/main.tf",
            "variable \"env\" {\n  default = \"dev\"\n}\nlocals {\n  x = file(\"../p/${var.env}.json\")\n}\n",
        )
        .write("b/terraform.tfvars", "env = \"prod\"\n")
        .write(
            "c/main.tf",
            "variable \"password\" {}\nresource \"db\" \"x\" {\n  password = var.password\n}\n",
        )
        .write("c/terraform.tfvars", "password = \"hunter2\"\n");
}

fn script(repo: &Repo, name: &str, text: &str) -> String {
    let path = repo.fresh(name);
    fs::write(&path, format!("#!/bin/sh\n{text}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.to_str().unwrap().to_owned()
}

/// Configures the filter `crypt`, whose stored form starts as git-crypt's does.
fn configure_crypt(repo: &Repo) {
    let clean = script(
        repo,
        "../home/clean",
        "printf '\\000GITCRYPT\\000'; tr a-z b-za",
    );
    let smudge = script(repo, "../home/smudge", "tail -c +11 | tr b-za a-z");
    repo.git(&["config", "filter.crypt.clean", &clean]);
    repo.git(&["config", "filter.crypt.smudge", &smudge]);
    repo.git(&["config", "filter.crypt.required", "true"]);
}

fn unlocked() -> Repo {
    let repo = Repo::new();
    configure_crypt(&repo);
    with_secrets(&repo, "crypt");
    repo.commit();
    repo
}

/// Gives the file another time, so that git has to compare its content.
fn touch(repo: &Repo, name: &str) {
    let file = fs::File::open(repo.top().join(name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600))
        .unwrap();
}

#[track_caller]
fn assert_clear_text_counts(repo: &Repo, tools: &[Tool]) {
    let listed = |arguments: &[&str]| {
        let mut command = repo.tfaffected(arguments);
        command.env("PATH", path_with(tools)).run().ok().stdout
    };
    touch(repo, "a/secret.tf");
    assert_eq!(listed(&["--base", "HEAD"]), "");
    for (file, root) in [
        ("m/main.tf", "a\n"),
        ("p/prod.json", "b\n"),
        ("c/terraform.tfvars", "c\n"),
    ] {
        repo.edit(file);
        assert_eq!(listed(&["--base", "HEAD", "--strict"]), root);
        let digests = listed(&["hash"]);
        git_with(repo, tools, &["commit", "-qam", "step"]);
        assert_eq!(
            listed(&["--base", "HEAD~1", "--head", "HEAD", "--strict"]),
            root
        );
        assert_eq!(listed(&["hash", "--head", "HEAD"]), digests);
    }
}

#[test]
fn in_an_unlocked_clone_the_clear_text_counts() {
    let repo = unlocked();
    assert_clear_text_counts(&repo, &[]);
}

fn git_with(repo: &Repo, tools: &[Tool], arguments: &[&str]) {
    let mut git = repo.command("git");
    git.env("PATH", path_with(tools)).args(arguments).run().ok();
}

#[test]
#[ignore = "needs git-lfs"]
fn real_git_lfs() {
    let tools = &[Tool::GitLfs];
    let repo = Repo::new();
    git_with(&repo, tools, &["lfs", "install", "--local"]);
    with_secrets(&repo, "lfs");
    git_with(&repo, tools, &["add", "-A"]);
    git_with(&repo, tools, &["commit", "-qm", "step"]);
    assert!(
        !repo
            .git(&["cat-file", "blob", "HEAD:a/secret.tf"])
            .contains("module")
    );
    assert_clear_text_counts(&repo, tools);
}

#[test]
fn on_the_work_tree_the_clear_text_of_any_filter_counts() {
    let repo = Repo::new();
    repo.git(&["config", "filter.rot.clean", "tr a-z b-za"]);
    repo.git(&["config", "filter.rot.smudge", "tr b-za a-z"]);
    with_secrets(&repo, "rot");
    for file in ["a/secret.tf", "b/terraform.tfvars", "c/terraform.tfvars"] {
        touch(&repo, file);
    }
    repo.commit();
    repo.edit("m/main.tf").edit("p/prod.json");
    assert_eq!(
        repo.run(&["--base", "HEAD", "--strict"]).ok().lines(),
        ["a", "b"]
    );
}

fn statuses(report: &Value) -> Value {
    let roots = report["roots"].as_array().unwrap().iter();
    roots
        .map(|root| json!([root["path"], root["status"]]))
        .collect()
}

#[test]
fn in_a_locked_clone_the_answer_widens_where_the_secret_matters() {
    let clone = unlocked().clone_with(&[]);
    let outcome = clone
        .edit("p/prod.json")
        .run(&["--base", "HEAD", "-f", "json"])
        .ok();
    let report = outcome
        .says("a/secret.tf:1")
        .says("b/terraform.tfvars:1")
        .says("is encrypted")
        .says("unlock")
        .json();
    assert_eq!(
        statuses(&report),
        json!([["a", "assumed"], ["b", "assumed"]])
    );
}

#[test]
fn a_locked_variable_file_widens_however_it_is_passed() {
    let unit = "terraform {\n  extra_arguments \"v\" {\n    commands = [\"plan\"]\n    \
        required_var_files = [\"../vars/prod.tfvars\"]\n  }\n}\n";
    for (file, wrapper) in [
        ("app/prod.tfvars", None),
        ("vars/prod.tfvars", None),
        ("vars/prod.tfvars", Some(unit)),
    ] {
        for (expression, expected) in [
            (
                "file(\"../p/${var.env}.json\")",
                json!([["app", "assumed"]]),
            ),
            ("upper(var.env)", json!([])),
        ] {
            let repo = Repo::new();
            let main = format!(
                "variable \"env\" {{\n  default = \"dev\"\n}}\nlocals {{\n  x = {expression}\n}}\n"
            );
            repo.backend("app")
                .write("app/main.tf", main)
                .write(file, b"\0GITCRYPT\0x")
                .write("p/prod.json", "1");
            if let Some(unit) = wrapper {
                repo.write("app/terragrunt.hcl", unit);
            }
            repo.commit();
            let report = repo
                .edit("p/prod.json")
                .run(&["--base", "HEAD", "-f", "json"])
                .ok()
                .json();
            assert_eq!(statuses(&report), expected, "{file}, {expression}");
        }
    }
}

#[test]
fn a_pointer_widens_only_where_its_content_would_name_a_file() {
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n",
        "0".repeat(64)
    );
    let repo = Repo::new();
    repo.backend("names")
        .backend("passes")
        .write("data/big.json", pointer)
        .write("other/x", "")
        .write(
            "names/main.tf",
            "locals {\n  x = file(jsondecode(file(\"../data/big.json\")).path)\n}\n",
        )
        .write(
            "passes/main.tf",
            "resource \"r\" \"x\" {\n  body = file(\"../data/big.json\")\n}\n",
        )
        .commit();
    let outcome = repo
        .edit("other/x")
        .run(&["--base", "HEAD", "-f", "json"])
        .ok();
    let report = outcome.says("Git LFS pointer").says("git lfs pull").json();
    assert_eq!(statuses(&report), json!([["names", "assumed"]]));
}

#[test]
fn an_old_version_that_is_only_ciphertext_makes_no_root_removed_or_added() {
    let repo = unlocked();
    repo.write("lib/secret.tf", "# no root\n")
        .write("d/secret.tf", "terraform {\n  backend \"local\" {}\n}\n")
        .commit();
    repo.edit("lib/secret.tf").edit("d/secret.tf");
    let report = repo
        .run(&["--base", "HEAD", "-f", "json"])
        .ok()
        .says("no-base")
        .json();
    assert_eq!(statuses(&report), json!([["d", "changed"]]));
    assert_eq!(report["removed"], json!([]));
}

#[test]
fn no_filter_that_a_change_names_is_run_nor_a_monitor() {
    let repo = Repo::new();
    let library = Repo::new();
    library.write("x", "1\r\n").commit();
    repo.add_submodule("vendor", &library);
    repo.backend("a")
        .write("a/forged.tf", b"\0GITCRYPT\0x")
        .write("a/plain.tf", "# 1\n")
        .commit();

    let witness = repo.home().join("ran");
    let program = script(
        &repo,
        "../home/program",
        &format!("touch {}; cat", witness.display()),
    );
    for key in [
        "filter.one.clean",
        "filter.one.smudge",
        "filter.a.b.process",
        "core.fsmonitor",
    ] {
        repo.git(&["config", key, &program]);
    }
    repo.git(&["-C", "vendor", "config", "filter.inner.clean", &program]);
    repo.write(".gitattributes", "*.tf filter=one\nbackend.tf filter=a.b\n")
        .write("vendor/.gitattributes", "* filter=inner\n")
        .write("a/plain.tf", "# \r\n");
    for file in ["a/backend.tf", "a/forged.tf", "vendor/x"] {
        touch(&repo, file);
    }
    assert_eq!(repo.run(&["--base", "HEAD"]).ok().lines(), ["a"]);
    repo.run(&["hash", "--head", "HEAD"]).ok();
    assert!(!witness.exists());

    // Git itself would have run it.
    repo.command("git")
        .args(["hash-object", "a/plain.tf"])
        .run();
    assert!(witness.exists());
}

#[test]
fn a_filter_that_is_a_file_of_the_repository_is_not_run() {
    let repo = unlocked();
    let witness = repo.home().join("ran");
    script(&repo, "clean.sh", &format!("touch {}", witness.display()));
    repo.git(&["config", "filter.crypt.clean", "./clean.sh"]);
    repo.edit("a/secret.tf");
    let listed = repo.run(&["--base", "HEAD"]).ok();
    assert!(listed.lines().contains(&"a"));
    assert!(!witness.exists());
}
