//! The formats, and the ways to allow a code.

use serde_json::json;

use super::{calls, findings, finds, holds};
use crate::support::Repo;

fn dangling(dir: &str) -> Repo {
    let repo = Repo::new();
    repo.backend(dir)
        .write(&format!("{dir}/main.tf"), calls("../gone"));
    repo
}

#[test]
fn text_shows_the_line_and_the_fix_however_the_file_is_saved() {
    let expected = "\
error[dangling]: the source \"../gone\" holds no configuration
 --> app/main.tf:2:3
  |
2 |   source = \"../gone\"
  |   ^^^^^^^^^^^^^^^^^^
  |
  = help: Correct the path or restore the module

";
    let repo = dangling("app");
    assert_eq!(
        repo.run(&["check"]).exits(1).says("1 error").stdout,
        expected
    );
    repo.write(
        "app/main.tf",
        format!("\u{feff}{}", calls("../gone").replace('\n', "\r\n")),
    );
    assert_eq!(repo.run(&["check"]).exits(1).stdout, expected);
    assert_eq!(
        repo.delete("app/main.tf")
            .run(&["check"])
            .ok()
            .says("no findings")
            .stdout,
        ""
    );
}

#[test]
fn json_and_sarif_hold_the_same_finding() {
    let repo = dangling("my app");
    let message =
        "the source \"../gone\" holds no configuration. Correct the path or restore the module";
    let finding = json!({"code": "dangling", "severity": "error", "message": message, "file": "my app/main.tf", "line": 2});
    assert_eq!(
        repo.run(&["check", "-f", "json"]).exits(1).json(),
        json!({"schema": 1, "findings": [finding]})
    );

    let sarif = repo.run(&["check", "-f", "sarif"]).exits(1).json();
    let run = &sarif["runs"][0];
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        [
            &sarif["version"],
            &result["ruleId"],
            &result["message"]["text"]
        ],
        ["2.1.0", "dangling", message]
    );
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20app/main.tf");
    assert_eq!(place["region"]["startLine"], 2);
    assert!(
        run["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .any(|rule| rule["id"] == "dangling")
    );
}

#[test]
fn odd_names_stay_text() {
    let repo = dangling("a,b::c%\n\x1b[2J");
    let annotations = repo.run(&["check", "-f", "github"]).exits(1);
    assert_eq!(annotations.lines().len(), 1);
    holds(
        &annotations.stdout,
        "::error title=dangling,file=a%2Cb%3A%3Ac%25\\n\\u{1b}[2J/main.tf,line=2::the source",
    );
    assert!(
        !repo
            .run(&["check", "--color", "always"])
            .exits(1)
            .stdout
            .contains("\x1b[2J")
    );
}

#[test]
fn a_code_is_allowed_by_an_option_or_the_configuration_file() {
    let repo = dangling("app");
    assert_eq!(findings(&repo, &["--allow", "cycle"]).len(), 1);
    assert_eq!(findings(&repo, &["--allow", "cycle,dangling"]), []);
    repo.run(&["check", "--allow", "dangeling"])
        .exits(2)
        .says("'dangling'");
    finds(
        repo.write(".tfaffected.hcl", "allow = [\"dangling\"]\n"),
        &[],
    );
    repo.write(".tfaffected.hcl", "allow = [\"dangeling\"]\n");
    repo.run(&["check"])
        .exits(2)
        .says(".tfaffected.hcl:1:11")
        .says("Did you mean `dangling`?");
}

#[test]
fn a_comment_allows_its_codes_at_its_place_only() {
    let repo = dangling("app");
    let call = calls("../gone");
    for text in [
        call.replace("gone\"", "gone\" # tfaffected:allow dangling"),
        call.replace(
            "  source",
            "  // tfaffected:allow cycle, dangling: the build makes it\n  source",
        ),
        format!("# tfaffected:allow dangling\n# The build makes it.\n{call}"),
    ] {
        finds(repo.write("app/main.tf", text), &[]);
    }
    for before in [
        "# tfaffected:allow cycle not dangling\n",
        "# tfaffected:allow dangling\nlocals {}\n",
    ] {
        assert_eq!(
            findings(repo.write("app/main.tf", format!("{before}{call}")), &[]).len(),
            1
        );
    }
}

#[test]
fn a_commit_can_be_checked_and_a_mistyped_path_cannot() {
    let repo = dangling("app");
    repo.commit();
    assert_eq!(
        findings(repo.delete("app/main.tf"), &["--head", "HEAD"]).len(),
        1
    );
    repo.run(&["check", "ap"])
        .exits(2)
        .says("Did you mean app?");
}
