//! Every kind of clone gives the right answer, or says why it cannot and what to do.

mod damage;
mod filters;
mod ignore_rules;
mod through_git;

use crate::support::{Repo, Run};

/// The last commit edits the module that `live/a` calls, and removes `live/gone`.
fn origin() -> Repo {
    let repo = Repo::new();
    repo.git(&["config", "uploadpack.allowFilter", "true"]);
    repo.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    fill(&repo);
    repo
}

fn fill(repo: &Repo) {
    repo.backend("live/a")
        .backend("live/b")
        .backend("live/gone")
        .write("modules/m/main.tf", "# m\n# more\n");
    repo.write(
        "live/a/main.tf",
        "module \"m\" {\n  source = \"../../modules/m\"\n}\n",
    )
    .commit();
    repo.edit("modules/m/main.tf").delete("live/gone").commit();
}

#[track_caller]
fn assert_last_commit(mut command: std::process::Command) {
    let report = command
        .args(["--base", "HEAD~1", "-f", "json", "--strict"])
        .run()
        .ok()
        .json();
    let paths = |key: &str| -> Vec<_> {
        report[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|root| root["path"].clone())
            .collect()
    };
    assert_eq!(
        (paths("roots"), paths("removed")),
        (vec!["live/a".into()], vec!["live/gone".into()])
    );
}

#[test]
fn shallow() {
    assert_last_commit(origin().clone_with(&["--depth=2"]).tfaffected(&[]));
    origin()
        .clone_with(&["--depth=1"])
        .run(&["--base", "HEAD~1"])
        .exits(2)
        .says("git fetch");
}

#[test]
fn blobless_answers_at_once_and_fetches_what_the_base_needs_on_request() {
    let origin = origin();
    let clone = origin.clone_with(&["--filter=blob:none"]);
    assert_eq!(
        clone
            .run(&["--base", "HEAD~1"])
            .ok()
            .says("no-base")
            .says("--fetch")
            .lines(),
        ["live/a"]
    );
    assert_last_commit(clone.tfaffected(&["--fetch"]));
    clone.git(&["config", "extensions.partialClone", "origin"]);
    assert_last_commit(clone.tfaffected(&[]));
}

#[test]
fn treeless_or_sparse_and_blobless_need_a_fetch() {
    let origin = origin();
    for options in [
        &["--filter=tree:0"][..],
        &["--filter=blob:none", "--sparse"],
    ] {
        let clone = origin.clone_with(options);
        clone
            .run(&["--base", "HEAD~1"])
            .exits(2)
            .says("partial clone")
            .says("--fetch");
        assert_last_commit(clone.tfaffected(&["--fetch"]));
    }
}

#[test]
fn a_sparse_checkout_is_no_mass_deletion() {
    let clone = origin().clone_with(&[]);
    clone.git(&["sparse-checkout", "set", "modules"]);
    assert!(!clone.top().join("live").exists());
    assert_last_commit(clone.tfaffected(&[]));
    assert_eq!(
        clone
            .edit("modules/m/main.tf")
            .run(&["live", "--strict"])
            .ok()
            .lines(),
        ["live/a"]
    );
}

#[test]
fn a_linked_work_tree() {
    let repo = origin();
    let linked = repo.home().join("linked");
    repo.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    repo.edit("live/b/backend.tf");
    assert_last_commit(repo.tfaffected(&["-C", linked.to_str().unwrap()]));
}

#[test]
fn bare_needs_a_head() {
    let clone = origin().clone_with(&["--bare"]);
    assert_last_commit(clone.tfaffected(&["--head", "main", "live"]));
    clone.run(&["--base", "HEAD~1"]).exits(2).says("--head");
}

#[test]
fn a_moved_submodule_changes_everything_beneath_it() {
    let library = origin();
    let repo = Repo::new();
    repo.add_submodule("vendor", &library);
    repo.backend("calls").backend("reads").backend("other");
    repo.write(
        "calls/main.tf",
        "module \"m\" { source = \"../vendor/modules/m\" }\n",
    );
    repo.write(
        "reads/main.tf",
        "output \"o\" { value = file(\"../vendor/data.txt\") }\n",
    )
    .commit();
    assert_eq!(
        repo.edit("other/backend.tf")
            .run(&["--strict"])
            .ok()
            .lines(),
        ["other"]
    );
    repo.commit();
    repo.git(&["-C", "vendor", "checkout", "-q", "HEAD~1"]);
    assert_eq!(repo.run(&["--strict"]).ok().lines(), ["calls", "reads"]);
    repo.commit();
    assert_eq!(
        repo.run(&["--base", "HEAD~1", "--head", "HEAD", "--strict"])
            .ok()
            .lines(),
        ["calls", "reads"]
    );
    // Not initialised, as in most pipelines.
    assert_eq!(
        repo.clone_with(&[])
            .run(&["--base", "HEAD~1", "--strict"])
            .ok()
            .lines(),
        ["calls", "reads"]
    );
}

#[test]
fn autocrlf_makes_no_changes_of_its_own() {
    let clone = origin().clone_with(&["--config", "core.autocrlf=true"]);
    assert!(
        std::fs::read_to_string(clone.top().join("live/b/backend.tf"))
            .unwrap()
            .contains("\r\n")
    );
    assert_last_commit(clone.tfaffected(&[]));
    // Back to what the base had, in the checkout's line endings.
    clone.write("modules/m/main.tf", "# m\r\n# more\r\n");
    assert_eq!(clone.run(&["--base", "HEAD~1"]).ok().stdout, "");
}

#[test]
fn before_the_first_commit_every_root_is_added() {
    let repo = Repo::new();
    assert_eq!(
        repo.backend("a").run(&["-f", "json"]).ok().json()["roots"][0]["status"],
        "added"
    );
    repo.git(&["add", "-N", "a"]);
    assert_eq!(repo.run(&["--base", "HEAD"]).ok().lines(), ["a"]);
}

#[test]
fn a_merge_in_progress() {
    let repo = origin();
    let call =
        |module: &str| format!("module \"m\" {{\n  source = \"../../modules/{module}\"\n}}\n");
    repo.git(&["checkout", "-qb", "topic"]);
    repo.write("live/a/main.tf", call("theirs"))
        .edit("live/b/backend.tf")
        .commit();
    repo.git(&["checkout", "-q", "main"]);
    repo.write("live/a/main.tf", call("ours")).commit();
    repo.command("git").args(["merge", "topic"]).run().exits(1);
    assert_eq!(
        repo.run(&["--base", "HEAD"])
            .ok()
            .says("live/a/main.tf:2")
            .lines(),
        ["live/a", "live/b"]
    );
    assert_eq!(
        repo.write("live/a/main.tf", call("ours"))
            .run(&["--base", "HEAD"])
            .ok()
            .lines(),
        ["live/b"]
    );
}

#[test]
#[ignore = "needs root or sudo, to give a repository away"]
fn another_owner_is_refused_until_trusted() {
    let repo = origin();
    repo.command("sh")
        .args(["-c", "chown 12345 . .git || sudo -n chown 12345 . .git"])
        .run()
        .ok();
    let cure = format!(
        "git config --global --add safe.directory {}",
        repo.top().display()
    );
    repo.run(&[]).exits(2).says(&cure);
    repo.command("sh").args(["-c", &cure]).run().ok();
    assert_last_commit(repo.tfaffected(&[]));
}

#[test]
fn git_dir_and_work_tree_as_hooks_set_them() {
    let repo = origin();
    let with = |variables: &[(&str, &std::path::Path)]| {
        let mut command = repo.tfaffected(&[]);
        command.envs(variables.iter().copied());
        command
    };
    assert_last_commit(with(&[("GIT_DIR", ".git".as_ref())]));
    assert_last_commit(with(&[
        ("GIT_DIR", ".git".as_ref()),
        ("GIT_WORK_TREE", ".".as_ref()),
    ]));
    let apart = repo.home().join("apart.git");
    std::fs::rename(repo.top().join(".git"), &apart).unwrap();
    assert_last_commit(with(&[("GIT_DIR", &apart)]));
    assert_last_commit(with(&[
        ("GIT_DIR", &apart),
        ("GIT_WORK_TREE", ".".as_ref()),
    ]));
    let mut from_elsewhere = with(&[("GIT_DIR", &apart), ("GIT_WORK_TREE", repo.top())]);
    from_elsewhere.current_dir(repo.home());
    assert_last_commit(from_elsewhere);
}
