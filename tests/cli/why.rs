//! `tfaffected why`.

use serde_json::json;

use crate::support::{Outcome, Repo, Run};

/// Three lines for each call, with `source` on the second.
pub fn calls(sources: &[&str]) -> String {
    let call =
        |(index, source)| format!("module \"m{index}\" {{\n  source = {}\n}}\n", json!(source));
    sources.iter().enumerate().map(call).collect()
}

/// A Terragrunt unit, with three lines for each dependency.
pub fn unit(dependencies: &[&str]) -> String {
    dependencies
        .iter()
        .map(|name| format!("dependency \"{name}\" {{\n  config_path = \"../{name}\"\n}}\n"))
        .collect()
}

/// `app` calls `modules/left` and `modules/right`, which both call `modules/base`, which reads `data/x.json`.
pub fn diamond() -> Repo {
    let repo = Repo::new();
    repo.backend("app").write(
        "app/main.tf",
        calls(&["../modules/left", "../modules/right"]),
    );
    repo.write("modules/left/main.tf", calls(&["../base"]))
        .write("modules/right/main.tf", calls(&["../base"]));
    repo.write(
        "modules/base/main.tf",
        "locals {\n  x = file(\"${path.module}/../../data/x.json\")\n}\n",
    );
    repo.write("data/x.json", "{}").backend("other").commit();
    repo
}

/// A name that means something to a shell, a terminal, a CI runner, Markdown, DOT and Mermaid.
pub const ODD_NAME: &str = "::a\n::error::\"q\" `t` $(s) | \u{1b}[31m<b>&amp; ]} end";

/// A root, a module and a changed file that all have [`ODD_NAME`] in their names.
pub fn oddly_named() -> Repo {
    let repo = Repo::new();
    let file = format!("{ODD_NAME}.m/{ODD_NAME}.txt");
    repo.backend(ODD_NAME).write(
        &format!("{ODD_NAME}/main.tf"),
        calls(&[&format!("../{ODD_NAME}.m")]),
    );
    repo.write(&format!("{ODD_NAME}.m/main.tf"), "")
        .write(&file, "")
        .commit();
    repo.edit(&file);
    repo
}

#[track_caller]
pub fn assert_inert(text: &str) {
    assert!(
        !text.contains(|c: char| c.is_control() && c != '\n'),
        "{text:?}"
    );
    assert!(
        !text.lines().any(|line| line.trim_start().starts_with("::")),
        "{text}"
    );
}

fn why(repo: &Repo, arguments: &[&str]) -> Outcome {
    repo.run(&[&["why"], arguments].concat())
}

#[test]
fn a_module_reached_twice_is_shown_once() {
    let repo = diamond();
    repo.edit("app/main.tf")
        .edit("modules/base/main.tf")
        .edit("data/x.json");
    let expected = [
        "app is changed",
        "├─ app/main.tf is modified",
        "├─ calls modules/left  (app/main.tf:2)",
        "│  └─ calls modules/base  (modules/left/main.tf:2)",
        "│     ├─ modules/base/main.tf is modified",
        "│     └─ reads data/x.json, modified  (modules/base/main.tf:2)",
        "└─ calls modules/right  (app/main.tf:5)",
        "   └─ calls modules/base, shown above  (modules/right/main.tf:2)",
    ];
    assert_eq!(why(&repo, &["app"]).ok().lines(), expected);

    let answer = why(&repo, &["app", "-f", "json"]).ok().json();
    assert_eq!(
        answer["changes"],
        json!([{"file": "app/main.tf", "change": "modified"}])
    );
    let last = json!({
        "id": 4, "parent": 3, "kind": "module", "file": "modules/right/main.tf", "line": 2, "target": "modules/base",
        "guess": null, "status": null, "state_moved": false, "changes": [], "same_as": 1,
    });
    assert_eq!(answer["steps"][4], last);
}

#[test]
fn stacked_diamonds_stay_linear() {
    let repo = Repo::new();
    repo.backend("app")
        .write("app/main.tf", calls(&["../m0"]))
        .write("m40/main.tf", "");
    for level in 0..40 {
        let next = format!("../m{}", level + 1);
        repo.write(&format!("m{level}/main.tf"), calls(&[&next, &next]));
    }
    repo.commit();
    let answer = why(repo.edit("m40/main.tf"), &["app"]).ok();
    assert_eq!(answer.lines().len(), 83);
    assert!(
        answer
            .stdout
            .contains("└─ [level 42] m40/main.tf is modified"),
        "{}",
        answer.stdout
    );
}

#[test]
fn only_the_instance_that_reads_the_file_is_a_chain() {
    let repo = Repo::new();
    let call = |name| {
        format!("module \"{name}\" {{\n  source = \"../m\"\n  path = \"../data/{name}\"\n}}\n")
    };
    repo.backend("app")
        .write("app/main.tf", call("a") + &call("b"))
        .write("data/a", "")
        .write("data/b", "");
    repo.write(
        "m/main.tf",
        "variable \"path\" {}\nlocals { x = file(var.path) }\n",
    )
    .commit();
    let expected = [
        "app is changed",
        "└─ calls m  (app/main.tf:6)",
        "   └─ reads data/b, modified  (m/main.tf:2)",
    ];
    assert_eq!(why(repo.edit("data/b"), &["app"]).ok().lines(), expected);
}

#[test]
fn chains_go_through_dependencies_as_far_as_list_does() {
    let repo = Repo::new();
    repo.write("app/terragrunt.hcl", unit(&["db", "idle"]))
        .write("db/terragrunt.hcl", unit(&["net"]));
    repo.write("net/terragrunt.hcl", unit(&["app"]))
        .write("idle/terragrunt.hcl", "")
        .commit();
    repo.edit("net/terragrunt.hcl");
    let expected = [
        "app is dependent",
        "└─ depends on db, which is dependent  (app/terragrunt.hcl:2)",
        "   └─ depends on net, which is changed  (db/terragrunt.hcl:2)",
        "      └─ net/terragrunt.hcl is modified",
    ];
    assert_eq!(
        why(&repo, &["app"]).ok().says("warning[cycle]").lines(),
        expected
    );
    // The way round the cycle leads to no other change.
    assert_eq!(
        why(&repo, &["net"]).ok().lines(),
        ["net is changed", "└─ net/terragrunt.hcl is modified"]
    );
    for how_far in ["all", "direct", "none"] {
        for root in repo
            .run(&["--all", "--dependents", how_far, "-f", "json"])
            .ok()
            .json()["roots"]
            .as_array()
            .unwrap()
        {
            let path = root["path"].as_str().unwrap();
            assert_eq!(
                why(&repo, &[path, "--dependents", how_far, "-f", "json"]).json()["status"],
                root["status"]
            );
        }
    }
}

#[test]
fn an_unchanged_root_shows_what_it_depends_on() {
    let repo = diamond();
    repo.write(
        "app/key.tf",
        "variable \"key\" {}\nlocals { key = file(var.key) }\n",
    )
    .commit();
    repo.write("app/README.md", "").edit("modules/left/main.tf");
    let answer = why(&repo, &["app", "--ignore-cosmetic", "--watch", "ci/*"]).ok();
    let expected = [
        "app is unchanged. It depends on its own files, and:",
        "├─ calls modules/left  (app/main.tf:2)",
        "│  └─ calls modules/base  (modules/left/main.tf:2)",
        "│     └─ reads data/x.json  (modules/base/main.tf:2)",
        "├─ calls modules/right  (app/main.tf:5)",
        "│  └─ calls modules/base, shown above  (modules/right/main.tf:2)",
        "└─ watches ci/*  (--watch)",
        "note: app/README.md is added, but it counts only when read, and this root does not read it",
        "note: modules/left/main.tf is modified, but only its comments or layout differ",
    ];
    assert_eq!(answer.lines()[..9], expected);
    assert!(
        answer.lines()[9].starts_with("note[unknown-path]: app/key.tf:2: "),
        "{}",
        answer.stdout
    );
    assert_eq!(
        why(&repo, &["app", "-f", "json"]).json()["notes"][0]["code"],
        "unknown-path"
    );
}

#[test]
fn each_guess_is_named() {
    let repo = Repo::new();
    repo.backend("wild").write(
        "wild/main.tf",
        "variable \"n\" {}\nlocals { x = file(\"../data/${var.n}.json\") }\n",
    );
    repo.backend("loose")
        .write("loose/main.tf", "variable \"size\" {}\n");
    repo.backend("lost").write(
        "lost/main.tf",
        "locals { x = file(\"${mystery()}/a.json\") }\n",
    );
    repo.backend("maybe").write(
        "maybe/main.tf",
        "locals { x = mystery(\"../data/a.json\") }\n",
    );
    repo.backend("deep")
        .write("deep/main.tf", calls(&["../m/0"]));
    for level in 0..210 {
        repo.write(
            &format!("m/{level}/main.tf"),
            calls(&[&format!("../{}", level + 1)]),
        );
    }
    repo.commit();
    repo.write("data/a.json", "")
        .write("vars/x.tfvars", "size = 31415\n");
    for (root, status, guess, words) in [
        (
            "wild",
            "changed",
            "wildcard",
            "(wild/main.tf:2)  [guess: a part of the path is unknown]",
        ),
        (
            "loose",
            "assumed",
            "loose-file",
            "vars/x.tfvars, added  (loose/main.tf:1)  [guess: no root owns",
        ),
        (
            "deep",
            "assumed",
            "limit",
            "[guess: analysis passed a limit here]",
        ),
        (
            "lost",
            "assumed",
            "unevaluated",
            "(lost/main.tf:1)  [guess: a path could not be worked out here]",
        ),
        (
            "maybe",
            "assumed",
            "possible",
            "data/a.json, added  (maybe/main.tf:1)  [guess: it may not be used]",
        ),
    ] {
        let text = why(&repo, &[root]).ok().stdout;
        let answer = why(&repo, &[root, "-f", "json"]).ok().json();
        assert!(text.contains(words) && !text.contains("31415"), "{text}");
        assert_eq!(
            (&answer["status"], &answer["steps"][0]["guess"]),
            (&json!(status), &json!(guess))
        );
    }
}

#[test]
fn removed_moved_and_excluded_roots_say_so() {
    let repo = Repo::new();
    repo.backend("old")
        .write("gone/terragrunt.hcl", "")
        .write("app/terragrunt.hcl", unit(&["gone"]))
        .commit();
    repo.delete("gone").git(&["mv", "old", "new"]);
    let first = |arguments: &[&str]| why(&repo, arguments).ok().lines()[0].to_owned();
    assert!(first(&["gone"]).starts_with("gone is removed. "));
    assert_eq!(first(&["old"]), "old is moved to new");
    assert_eq!(first(&["new"]), "new is added, moved from old");
    let expected = [
        "app is dependent, but is excluded and so never listed",
        "└─ depends on gone, which is removed  (app/terragrunt.hcl:2)",
        "   └─ gone/terragrunt.hcl is deleted",
    ];
    assert_eq!(
        why(&repo, &["app", "--exclude", "app"]).ok().lines(),
        expected
    );
    let old = why(&repo, &["old", "-f", "json"]).json();
    assert_eq!(
        (&old["status"], &old["moved_to"], &old["excluded"]),
        (&json!("removed"), &json!("new"), &json!(false))
    );
}

#[test]
fn a_reader_of_a_moved_state_is_told_so() {
    let repo = Repo::new();
    let reader = "data \"terraform_remote_state\" \"net\" {\n  backend = \"s3\"\n  \
                  config = { bucket = \"state\", key = \"net.tfstate\" }\n}\n";
    repo.backend("net")
        .backend("app")
        .write("app/main.tf", reader)
        .commit();
    repo.write(
        "net/backend.tf",
        "terraform {\n  backend \"s3\" {\n    bucket = \"state\"\n    key = \"b\"\n  }\n}\n",
    );
    let text = why(&repo, &["app"]).ok().stdout;
    assert!(
        text.contains("reads the state of net, whose state has moved")
            && text.contains("net/backend.tf"),
        "{text}"
    );
}

#[test]
fn what_is_no_root_is_an_error_that_says_what_it_is() {
    let repo = diamond();
    repo.write("live/terragrunt.hcl", "")
        .write("modules/unused/main.tf", "")
        .backend("envs/prod");
    repo.write(
        "live/db/terragrunt.hcl",
        "include {\n  path = find_in_parent_folders()\n}\n",
    );
    repo.write(
        "stack/terragrunt.stack.hcl",
        "unit \"a\" {\n  source = \"../template\"\n  path = \"a\"\n}\n\
         stack \"inner\" {\n  source = \"../nested\"\n  path = \"inner\"\n}\n",
    );
    repo.write("template/terragrunt.hcl", "")
        .write("nested/terragrunt.stack.hcl", "");
    for (path, words) in [
        (
            "modules/base",
            "a module, called at modules/left/main.tf:2, modules/right/main.tf:2. Ask about app",
        ),
        (
            "live",
            "a parent configuration, used at live/db/terragrunt.hcl:2. Ask about live/db",
        ),
        (
            "template",
            "template, used at stack/terragrunt.stack.hcl:2. Ask about stack",
        ),
        (
            "stack/.terragrunt-stack/inner",
            "generates. Ask about stack",
        ),
        ("modules/unused", "name it under `roots`"),
        ("envs", "roots beneath it. Ask about envs/prod"),
        ("data/x.json", "it is a file. Ask about app"),
        ("envs/prdo", "Did you mean envs/prod?"),
        ("prod", "Did you mean envs/prod?"),
        ("zzzzzzzz", "`tfaffected --all`"),
        ("..", "outside the repository"),
    ] {
        assert_eq!(why(&repo, &[path]).exits(2).says(words).stdout, "");
    }
    why(&repo, &["-C", "data", "app"])
        .exits(2)
        .says("Did you mean ../app?");
    assert_eq!(
        why(&repo, &["-C", "app", ".", "-f", "json"]).ok().json()["path"],
        "app"
    );
}

#[test]
fn listed_changes_need_no_git() {
    let repo = Repo::without_git();
    let mut command = repo
        .backend("app")
        .tfaffected(&["why", "app", "--changed-files", "-"]);
    assert_eq!(
        command.run_with_input(b"app/backend.tf\n").ok().lines()[0],
        "app is changed"
    );
}

#[test]
fn names_stay_text() {
    let repo = oddly_named();
    let text = why(&repo, &[ODD_NAME, "--color", "always"]).ok();
    assert_eq!(
        (
            text.lines().len(),
            text.stdout.matches("\\u{1b}[31m").count()
        ),
        (3, 5)
    );
    assert_inert(&why(&repo, &[ODD_NAME]).ok().stdout);
    assert_inert(&why(&repo, &[&format!("{ODD_NAME}.m")]).exits(2).stderr);
    let answer = why(&repo, &[ODD_NAME, "-f", "json"]).ok();
    assert_inert(&answer.stdout);
    assert_eq!(answer.json()["steps"][0]["target"], format!("{ODD_NAME}.m"));
}
