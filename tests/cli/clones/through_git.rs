//! The repositories that only the `git` program reads correctly.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use super::{assert_last_commit, fill, origin};
use crate::support::{Repo, Run};

/// The binary, left to choose its back end.
fn choosing(repo: &Repo, arguments: &[&str]) -> Command {
    let mut command = repo.tfaffected(arguments);
    command.env_remove("TFAFFECTED_USE_GIT");
    command
}

/// The answer is right, `-v` gives `reason` for the back end, and without git the error asks for it.
#[track_caller]
fn assert_read_through_git(repo: &Repo, reason: &str) {
    assert_last_commit(choosing(repo, &[]));
    let log = format!("reading with the git program: {reason}");
    choosing(repo, &["-v", "--base", "HEAD~1"])
        .run()
        .ok()
        .says(&log);
    choosing(repo, &["--base", "HEAD~1"])
        .env("PATH", "")
        .run()
        .exits(2)
        .says(reason)
        .says("Install git");
}

fn initialised_with(option: &str) -> Repo {
    let repo = Repo::without_git();
    repo.git(&["init", "-qb", "main", option]);
    fill(&repo);
    repo
}

#[test]
fn an_ordinary_clone_needs_no_git() {
    let repo = origin();
    repo.write(".gitignore", "*.log\n")
        .write("live/b/x.log", "");
    let mut command = choosing(&repo, &[]);
    command.env("PATH", "");
    assert_last_commit(command);
    let log = choosing(&repo, &["-v"])
        .run()
        .ok()
        .says("reading with libgit2");
    assert!(!log.stderr.contains("git program"), "{}", log.stderr);
}

#[test]
fn many_objects_are_read_in_batches_with_the_same_result() {
    let repo = origin();
    for number in 0..250 {
        repo.backend(&format!("many/{number}"));
    }
    repo.write("many/7/large.tf", "# a line\n".repeat(20_000))
        .commit();
    let arguments = ["list", "--base", "HEAD~1", "--head", "HEAD", "-f", "json"];
    let expected = choosing(&repo, &arguments).run().ok().json();
    assert_eq!(expected["roots"].as_array().unwrap().len(), 250);
    let mut through_git = repo.tfaffected(&arguments);
    through_git.env("TFAFFECTED_USE_GIT", "1");
    assert_eq!(through_git.run().ok().json(), expected);

    let id = repo.git(&["rev-parse", "HEAD:many/100/backend.tf"]);
    repo.write(
        &format!(".git/objects/{}/{}", &id[..2], &id[2..]),
        "garbage",
    );
    through_git.run().exits(2).says(&id).says("is corrupt");
}

#[test]
fn a_large_work_tree_is_read_through_git_if_it_is_there_with_the_same_result() {
    let repo = origin();
    let long_dir = ["a", "b", "c"].map(|name| name.repeat(250)).join("/");
    for number in 0..1_400 {
        repo.write(&format!("{long_dir}/{number}"), "");
    }
    for root in ["staged", "edited", "deleted", "replaced", "untouched"] {
        repo.backend(root);
    }
    repo.commit();
    repo.edit("staged/backend.tf").backend("announced");
    repo.git(&["add", "staged"]);
    repo.git(&["add", "--intent-to-add", "announced"]);
    repo.edit("edited/backend.tf")
        .delete("deleted")
        .backend("untracked");
    repo.delete("replaced").write("replaced", "now a file");

    let arguments = ["-v", "--base", "HEAD", "-f", "json"];
    let through_git = choosing(&repo, &arguments)
        .run()
        .ok()
        .says("reading with the git program: this clone has a large index")
        .json();
    let paths = |key: &str| -> Vec<_> {
        let roots = through_git[key].as_array().unwrap().iter();
        roots.map(|root| root["path"].as_str().unwrap()).collect()
    };
    assert_eq!(
        paths("roots"),
        ["announced", "edited", "staged", "untracked"]
    );
    assert_eq!(paths("removed"), ["deleted", "replaced"]);
    let without_git = choosing(&repo, &arguments).env("PATH", "").run().ok();
    assert_eq!(without_git.json(), through_git);
}

#[test]
fn a_sparse_index() {
    let clone = origin().clone_with(&[]);
    clone.git(&["sparse-checkout", "set", "--sparse-index", "modules"]);
    assert_read_through_git(&clone, "this clone has a sparse index");
    choosing(&clone, &["check"]).run().ok();
}

#[test]
fn a_split_index() {
    let repo = origin();
    repo.git(&["update-index", "--split-index"]);
    assert_read_through_git(&repo, "this clone has a split index");
}

#[test]
#[ignore = "needs git 2.45"]
fn reftable() {
    let repo = initialised_with("--ref-format=reftable");
    assert_read_through_git(&repo, "this repository keeps its refs in a reftable");
}

#[test]
fn sha256() {
    let repo = initialised_with("--object-format=sha256");
    assert_read_through_git(&repo, "this repository uses SHA-256 ids");

    // A file on disk gets the id that git gives it.
    let on_disk = repo.edit("live/b/backend.tf").run(&["hash"]).ok().stdout;
    let before = repo.git(&["rev-parse", "HEAD"]);
    repo.commit();
    assert_eq!(repo.run(&["hash", "--head", "HEAD"]).ok().stdout, on_disk);

    let shallow = repo.clone_with(&["--depth=1"]);
    let variables = [
        ("CI_PIPELINE_SOURCE", "push"),
        ("CI_COMMIT_BEFORE_SHA", &before),
    ];
    let outcome = shallow.tfaffected(&["--fetch"]).envs(variables).run().ok();
    assert_eq!(outcome.lines(), ["live/b"]);
}

#[test]
fn replace_refs_join_two_histories() {
    let repo = origin();
    repo.git(&["checkout", "-q", "--orphan", "topic"]);
    repo.commit();
    repo.edit("live/b/backend.tf").commit();
    repo.run(&["--base", "main"])
        .exits(2)
        .says("no history in common");
    repo.git(&["replace", "--graft", "HEAD~1", "main"]);
    let outcome = choosing(&repo, &["-v", "--base", "main"]).run().ok();
    assert_eq!(outcome.says("has replace refs").lines(), ["live/b"]);
}

#[test]
fn objects_in_quarantine_as_a_receiving_hook_sees_them() {
    let repo = origin();
    let objects = repo.top().join(".git/objects");
    let incoming = repo.top().join(".git/incoming");
    fs::rename(&objects, &incoming).unwrap();
    fs::create_dir(&objects).unwrap();
    let mut command = choosing(&repo, &["--head", "main"]);
    command
        .env("GIT_OBJECT_DIRECTORY", incoming)
        .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects);
    assert_last_commit(command);
}

#[test]
fn a_negated_ignore_rule() {
    let repo = origin();
    repo.write(".gitignore", "*.md\n")
        .write("docs/.gitignore", "!index.md\n")
        .write("docs/index.md", "");
    assert_read_through_git(&repo, "docs/.gitignore has a rule with `!`");
}

#[test]
fn safecrlf_and_a_latin1_name_give_the_digest_of_the_commit() {
    let repo = origin();
    repo.git(&["config", "core.autocrlf", "input"]);
    repo.git(&["config", "core.safecrlf", "true"]);
    repo.write("modules/m/main.tf", "# other\r\n");
    let name = OsStr::from_bytes(b"live/b/caf\xe9.txt");
    fs::write(repo.top().join(name), "1").unwrap();
    let on_disk = repo.run(&["hash"]).ok().stdout;
    repo.git(&["config", "core.safecrlf", "false"]);
    repo.commit();
    assert_eq!(repo.run(&["hash", "--head", "HEAD"]).ok().stdout, on_disk);
}

#[test]
fn a_submodule_with_changes_and_a_repository_in_the_work_tree() {
    let library = origin();
    let repo = Repo::new();
    repo.add_submodule("vendor", &library);
    repo.backend("app")
        .write(
            "app/main.tf",
            "module \"m\" { source = \"../vendor/modules/m\" }\n",
        )
        .commit();
    repo.backend("nested/root").git(&["init", "-q", "nested"]);
    assert_eq!(repo.run(&["--base", "HEAD"]).ok().stdout, "");
    repo.edit("vendor/modules/m/main.tf");
    assert_eq!(repo.run(&["--base", "HEAD"]).ok().lines(), ["app"]);
}

#[test]
fn a_revision_is_never_an_option_and_may_search_messages() {
    let repo = origin();
    repo.git(&["commit", "-q", "--allow-empty", "-m", "landmark"]);
    repo.edit("live/b/backend.tf").commit();
    assert_eq!(repo.run(&["--base", ":/landmark"]).ok().lines(), ["live/b"]);
    repo.run(&["--base=--all"])
        .exits(2)
        .says("not a known revision");
}
