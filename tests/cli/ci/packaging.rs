//! What a release holds beside the program.

use std::fs;

use serde_json::{Value, json};

use super::{four_roots, project_file, unit};
use crate::support::{Outcome, Repo, Run, Tool, path_with};

fn validate(schema: &Value, report: &Value) -> Outcome {
    let scratch = Repo::without_git();
    scratch
        .write("schema.json", schema.to_string())
        .write("report.json", report.to_string());
    let mut check = scratch.command("check-jsonschema");
    check
        .env("PATH", path_with(&[Tool::CheckJsonSchema]))
        .args(["--schemafile", "schema.json", "report.json"])
        .run()
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_schema_accepts_real_reports_and_refuses_altered_ones() {
    let repo = four_roots();
    unit(&repo, "network", &[]);
    unit(&repo, "app", &["../network"]);
    repo.write("a/main.tf", "module \"m\" { source = \"../module\" }\n")
        .write("module/main.tf", "")
        .commit();
    repo.edit("module/main.tf")
        .edit("network/main.tf")
        .delete("b")
        .write("c/broken.tf", "{{")
        .write("notes.txt", "");
    repo.git(&["mv", "d", "moved"]);

    let schema = repo.run(&["schema"]).ok().json();
    let report = repo
        .run(&["--base", "HEAD", "-f", "json", "--group-by", "*"])
        .ok()
        .json();
    for list in ["roots", "removed", "unmatched", "warnings"] {
        assert_ne!(report[list], json!([]), "{list}");
    }
    validate(&schema, &report).ok();
    validate(&schema, &repo.run(&["--all", "-f", "json"]).ok().json()).ok();

    for (pointer, value) in [
        ("/roots/0/status", json!("other")),
        ("/roots/0/wave", json!("1")),
        ("/removed/0", json!({})),
    ] {
        let mut altered = report.clone();
        *altered.pointer_mut(pointer).unwrap() = value;
        validate(&schema, &altered).exits(1);
    }
}

#[test]
fn the_archive_holds_working_completions_and_man_pages() {
    let repo = Repo::without_git();
    repo.command(project_file(".ci/package"))
        .args([env!("CARGO_BIN_EXE_tfaffected"), "any", "."])
        .run()
        .ok();
    repo.command("tar")
        .args(["-xzf", "tfaffected-any.tar.gz", "--strip-components=1"])
        .run()
        .ok();

    let complete = "source share/bash-completion/completions/tfaffected
        COMP_WORDS=(tfaffected --fall) COMP_CWORD=1
        _tfaffected tfaffected --fall tfaffected
        echo \"${COMPREPLY[@]}\"";
    assert_eq!(
        repo.command("bash")
            .args(["-c", complete])
            .run()
            .ok()
            .lines(),
        ["--fallback-all"]
    );
    for page in ["tfaffected.1", "tfaffected-list.1"] {
        let text = fs::read_to_string(repo.top().join("share/man/man1").join(page)).unwrap();
        assert!(
            text.contains(".TH ") && text.contains(r"\-\-fallback\-all"),
            "{text}"
        );
    }
}
