//! What cannot be read is an error that names its cause, and never a removed root.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use super::origin;
use crate::support::{Outcome, Repo, Run};

/// Removes the loose object that `revision` names, and gives the place where it was.
fn remove_object(repo: &Repo, revision: &str) -> PathBuf {
    let id = repo.git(&["rev-parse", revision]);
    repo.fresh(&format!(".git/objects/{}/{}", &id[..2], &id[2..]))
}

#[test]
fn a_corrupt_or_lost_object_of_either_side() {
    let objects = [
        "HEAD:live/b/backend.tf",
        "HEAD:live/b",
        "HEAD~1:live/gone/backend.tf",
        "HEAD~1:live/gone",
        "HEAD~1",
        "HEAD",
    ];
    for object in objects {
        let repo = origin();
        let file = remove_object(&repo, object);
        let run = || {
            let outcome = repo.run(&["--base", "HEAD~1", "--head", "HEAD", "--fallback-all"]);
            assert!(!outcome.stderr.contains("partial"), "{}", outcome.stderr);
            outcome
        };
        // A commit that is not there is unknown, as in a shallow clone.
        if object.contains(':') {
            run().exits(2).says("is missing").says("git fsck");
        }
        fs::write(file, "garbage").unwrap();
        run().exits(2).says("is corrupt").says("git fsck");
    }
}

#[test]
fn a_corrupt_object_in_a_partial_clone_is_not_blamed_on_that() {
    let clone = origin().clone_with(&["--filter=blob:none"]);
    clone.edit("live/b/backend.tf").commit();
    fs::write(remove_object(&clone, "HEAD:live/b/backend.tf"), "garbage").unwrap();
    clone
        .run(&["--base", "HEAD~1", "--head", "HEAD"])
        .exits(2)
        .says("is corrupt");
}

/// Runs the binary while `path` has `mode`. Permissions do not bind root, who therefore hands over to nobody.
fn run_with_mode(repo: &Repo, path: &str, mode: u32) -> Outcome {
    const NOBODY: u32 = 65534;
    let scratch = repo.top().parent().unwrap();
    let binary = scratch.join("tfaffected");
    repo.command("cp")
        .arg(env!("CARGO_BIN_EXE_tfaffected"))
        .arg(&binary)
        .run()
        .ok();
    let mut command = repo.command(binary);
    if scratch.metadata().unwrap().uid() == 0 {
        let owner = format!("{NOBODY}:{NOBODY}");
        repo.command("chown")
            .args(["-R", &owner])
            .arg(scratch)
            .run()
            .ok();
        command.uid(NOBODY).gid(NOBODY);
    }
    let path = repo.top().join(path);
    fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
    let outcome = command.args(["--base", "HEAD", "-f", "json"]).run();
    fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    outcome
}

#[test]
fn a_directory_that_cannot_be_opened_or_searched() {
    for mode in [0o000, 0o111, 0o444] {
        run_with_mode(&origin(), "live/b", mode)
            .exits(2)
            .says("cannot read live/b")
            .says("Permission denied");
    }
}

#[test]
fn an_untracked_directory_may_hide_a_new_root_unless_it_is_ignored() {
    let with_new_root = || {
        let repo = origin();
        repo.backend("new/deep");
        repo
    };
    run_with_mode(&with_new_root(), "new/deep", 0)
        .exits(2)
        .says("cannot read new/deep");
    run_with_mode(with_new_root().write(".gitignore", "deep/"), "new/deep", 0).ok();
    let cache = "live/a/.terraform";
    run_with_mode(origin().write(&format!("{cache}/x"), ""), cache, 0).ok();
}

#[test]
fn a_file_that_cannot_be_read_removes_no_root() {
    for file in ["live/b/backend.tf", "unit/terragrunt.hcl"] {
        let repo = origin();
        repo.write(
            "unit/terragrunt.hcl",
            "terraform {\n  source = \"../modules/m\"\n}\n",
        )
        .commit();
        let outcome = run_with_mode(repo.edit(file), file, 0).ok();
        let report = outcome.says("Permission denied").json();
        assert!(!report.to_string().contains("state-changed"), "{report}");
        assert_eq!(report["removed"], serde_json::json!([]), "{file}");
    }
}
