//! The units of a Terragrunt stack in `why`, `run` and the record, with a script in place of Terragrunt.

use std::process::Command;

use serde_json::json;

use crate::run::harness::{Running, noted, result_of, shell, write_script};
use crate::run::record::{outstanding, start_record, take_ran};
use crate::support::{Repo, Run};

const DB: &str = "live/.terragrunt-stack/db";
const WEB: &str = "live/.terragrunt-stack/web";
const CACHE: &str = "live/.terragrunt-stack/cache";

fn stack_of(units: &[&str]) -> String {
    let block = |name| {
        format!("unit \"{name}\" {{\n  source = \"../catalog/{name}\"\n  path = \"{name}\"\n}}\n")
    };
    units.iter().map(block).collect()
}

/// `web` depends on `db`, and so does `reader`, which is no part of the stack.
fn repository() -> Repo {
    let repo = Repo::new();
    let on = |path: &str| format!("dependency \"db\" {{\n  config_path = \"{path}\"\n}}\n");
    repo.write(".gitignore", ".terragrunt-stack\n")
        .write(
            "live/terragrunt.stack.hcl",
            stack_of(&["db", "web", "cache"]),
        )
        .write("catalog/db/terragrunt.hcl", "")
        .write("catalog/cache/terragrunt.hcl", "")
        .write("catalog/web/terragrunt.hcl", on("../db"))
        .write("reader/terragrunt.hcl", on(&format!("../{DB}")));
    for dir in ["catalog/db", "catalog/web", "catalog/cache", "reader"] {
        repo.write(&format!("{dir}/main.tf"), "");
    }
    repo.commit();
    repo
}

/// `run`, with a command that notes where it is, and a `terragrunt` that ends in `generating`.
fn run_noting(repo: &Repo, options: &[&str], generating: &str) -> Command {
    let bin = repo.home().join("bin");
    let script = format!("echo \"$* in ${{PWD##*/}}\" >>\"$HOME/ran\"; {generating}");
    write_script(&bin.join("terragrunt"), &script);
    let note =
        r#"echo "$TFAFFECTED_ROOT $TFAFFECTED_UNIT in $(basename "$(pwd -P)")" >>"$HOME/ran""#;
    let mut command = shell(repo, options, note);
    let path = std::env::var("PATH").unwrap();
    command.env("PATH", format!("{}:{path}", bin.display()));
    command
}

const GENERATE: &str =
    "mkdir -p .terragrunt-stack/db .terragrunt-stack/web .terragrunt-stack/cache";

#[test]
fn why_explains_one_unit() {
    let repo = repository();
    repo.edit("catalog/db/main.tf");
    let why = |path| repo.run(&["why", "--base=HEAD", path]).ok().stdout;

    let web = why(WEB);
    assert!(web.starts_with(&format!("{WEB} is dependent\n")), "{web}");
    assert!(
        web.contains(&format!("depends on {DB}, which is changed")),
        "{web}"
    );
    assert!(web.contains("catalog/db/main.tf is modified"), "{web}");
    assert!(why(CACHE).starts_with(&format!("{CACHE} is unchanged")));
    assert!(why("live").ends_with(&format!(
        "units:\n  {CACHE} is unchanged\n  {DB} is changed\n  {WEB} is dependent\n"
    )));

    let json = repo
        .run(&["why", "--base=HEAD", "-fjson", "--exclude", DB, DB])
        .ok()
        .json();
    assert_eq!(
        json!([json["path"], json["unit"], json["status"], json["excluded"]]),
        json!(["live", DB, "changed", true])
    );
}

#[test]
fn why_says_what_precise_has_found_in_each_unit() {
    let repo = repository();
    repo.write("catalog/cache/main.tf", "resource \"a\" \"b\" {}\n")
        .edit("catalog/web/main.tf");
    let findings = |path| {
        let json = repo
            .run(&["why", "--base=HEAD", "--precise", "-fjson", path])
            .ok()
            .json();
        let each = json["precise"].as_array().unwrap().iter();
        Vec::from_iter(each.map(|finding| json!([finding["unit"], finding["outcome"]])))
    };
    let (cache, web) = (json!([CACHE, "differs"]), json!([WEB, "skipped"]));
    assert_eq!(findings(WEB), std::slice::from_ref(&web));
    assert_eq!(findings("live"), [cache, web]);
}

#[test]
fn the_precise_comment_counts_and_names_units() {
    let repo = repository();
    repo.write("catalog/cache/main.tf", "resource \"a\" \"b\" {}\n")
        .write("catalog/web/main.tf", "# A comment.\n");
    let arguments = ["--base=HEAD", "--precise", "--format=markdown"];
    let comment = repo.run(&arguments).ok().stdout;
    for part in [
        "### 1 to plan, 1 skipped",
        "| `live`, with `.terragrunt-stack/cache` |",
        &format!("- `{WEB}`: "),
    ] {
        assert!(comment.contains(part), "{comment}");
    }
}

#[test]
fn a_root_between_two_units_of_a_stack_is_a_cycle_only_for_waves() {
    let repo = repository();
    let on_reader = "dependency \"reader\" {\n  config_path = \"../../../reader\"\n}\n";
    repo.write("catalog/cache/terragrunt.hcl", on_reader);
    repo.commit();
    repo.edit("catalog/db/main.tf");

    let warnings = repo.run(&["--base=HEAD"]).ok().stderr;
    assert!(warnings.contains("warning[cycle]"), "{warnings}");
    assert!(warnings.contains("`run --each-unit`"), "{warnings}");

    let by_unit = ["--base=HEAD", "--each-unit", "--jobs=1"];
    run_noting(&repo, &by_unit, GENERATE).run().ok();
    let places = take_places(&repo);
    let at = |name: &str| places.iter().position(|place| place == name).unwrap();
    assert!(at("db") < at("reader"), "{places:?}");
    assert!(at("reader") < at("cache"), "{places:?}");
}

#[test]
fn why_explains_a_unit_that_has_left_its_stack() {
    let repo = repository();
    repo.write("live/terragrunt.stack.hcl", stack_of(&["web", "cache"]));
    let why = |path| repo.run(&["why", "--base=HEAD", path]).ok().stdout;
    assert!(why(DB).starts_with(&format!("{DB} is removed. Its resources stay")));
    assert!(why(WEB).contains(&format!("depends on {DB}, which is removed")));
}

#[test]
fn each_unit_is_run_in_order_once_its_stack_is_generated() {
    let repo = repository();
    repo.edit("catalog/db/main.tf");
    let options = ["--base=HEAD", "--each-unit", "-fjson"];
    let results = run_noting(&repo, &options, GENERATE).run().ok().json();
    assert_eq!(
        noted(&repo, "ran"),
        format!("stack generate in live\nlive {DB} in db\nlive {WEB} in web\nreader  in reader\n")
    );
    assert_eq!(results["roots"][0]["unit"], DB);
}

#[test]
fn a_stack_is_generated_for_a_root_that_depends_on_it() {
    let repo = repository();
    repo.edit("reader/main.tf");
    for options in [&["--base=HEAD", "--each-unit"][..], &["--base=HEAD"]] {
        run_noting(&repo, options, GENERATE).run().ok();
        assert_eq!(
            take_ran(&repo),
            "stack generate in live\nreader  in reader\n"
        );
    }
}

#[test]
fn a_stack_is_generated_for_a_removed_root_that_depends_on_it() {
    let repo = repository();
    start_record(&repo);
    repo.delete("reader").commit();
    run_noting(&repo, &["--removed"], GENERATE).run().ok();
    assert_eq!(
        take_ran(&repo),
        "stack generate in live\nreader  in reader\n"
    );
}

#[test]
fn a_stack_is_generated_with_the_variables_of_each_environment_that_needs_it() {
    let repo = repository();
    let block = "environments {\n  roots = [\"reader\"]\n  names = [\"a\", \"b\"]\n  workspace = name\n  env = { STAGE = name }\n}\n";
    repo.write(".tfaffected.hcl", block).commit();
    let options = ["--all", "--each-environment", "reader"];
    run_noting(&repo, &options, r#"echo "$STAGE" >>"$HOME/stages""#)
        .run()
        .ok();
    assert_eq!(noted(&repo, "stages"), "a\nb\n");
}

/// Another root that depends on the unit `db`.
fn add_reader(repo: &Repo, dir: &str) {
    let on_db = format!("dependency \"db\" {{\n  config_path = \"../{DB}\"\n}}\n");
    repo.write(&format!("{dir}/terragrunt.hcl"), on_db)
        .write(&format!("{dir}/main.tf"), "");
}

fn environment(root: &str, name: &str, stage: &str) -> String {
    format!(
        "environments {{\n  roots = [\"{root}\"]\n  names = [\"{name}\"]\n  workspace = name\n  env = {{ STAGE = \"{stage}\" }}\n}}\n"
    )
}

#[test]
fn a_stack_is_generated_again_for_an_environment_that_only_shares_its_name() {
    let repo = repository();
    add_reader(&repo, "other");
    let blocks = environment("other", "prod", "a") + &environment("reader", "prod", "b");
    repo.write(".tfaffected.hcl", blocks).commit();
    let options = ["--all", "--each-environment", "other", "reader"];
    run_noting(&repo, &options, r#"echo "$STAGE" >>"$HOME/stages""#)
        .run()
        .ok();
    assert_eq!(noted(&repo, "stages"), "a\nb\n");
}

#[test]
fn a_stack_is_generated_again_after_it_has_run_as_a_whole() {
    let repo = repository();
    add_reader(&repo, "early");
    let unchanged = ["early", "live", "reader"].map(|root| environment(root, "a", "a"));
    let blocks = |stage| unchanged.concat() + &environment("live", "b", stage);
    repo.write(".tfaffected.hcl", blocks("old")).commit();
    repo.write(".tfaffected.hcl", blocks("new"))
        .edit("early/main.tf")
        .edit("reader/main.tf");
    run_noting(&repo, &["--base=HEAD", "--each-environment"], GENERATE)
        .run()
        .ok();
    assert_eq!(
        take_ran(&repo),
        "stack generate in live\nearly  in early\nlive  in live\nstack generate in live\nreader  in reader\n"
    );
}

#[test]
fn a_stack_is_generated_in_the_checkout_of_each_removed_root() {
    let repo = repository();
    add_reader(&repo, "other");
    repo.commit();
    start_record(&repo);
    repo.edit("other/main.tf").commit();
    repo.run(&["record", "done", "other"]).ok();
    repo.delete("reader").delete("other").commit();
    run_noting(&repo, &["--removed"], GENERATE).run().ok();
    assert_eq!(
        take_ran(&repo),
        "stack generate in live\nreader  in reader\nstack generate in live\nother  in other\n"
    );
}

#[test]
fn flags_that_cannot_have_a_needed_stack_generated_say_so() {
    let repo = repository();
    repo.edit("reader/main.tf");
    let flags = |start| {
        let options = ["-fterragrunt", "--terragrunt-style=filter", "--strict"];
        repo.run(&[&["-C", start, "--base=HEAD"], &options[..]].concat())
    };
    flags(".").ok();
    flags("reader")
        .exits(2)
        .says("not-generated")
        .says("need these: live");
    for unit in [DB, WEB, CACHE] {
        repo.write(&format!("{unit}/terragrunt.hcl"), "");
    }
    flags("reader").ok();
}

#[test]
fn a_job_of_a_matrix_names_the_stacks_that_lie_outside_its_directory() {
    let repo = repository();
    repo.edit("catalog/db/main.tf");
    let matrix = repo.run(&["--base=HEAD", "-fmatrix"]).ok().json();
    let jobs = matrix["include"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(jobs.map(|job| json!([job["name"], job["terragrunt_stacks"]]))),
        [json!(["live", null]), json!(["reader", "live"])]
    );
}

#[test]
fn the_table_shows_the_listed_units_and_a_pipe_only_their_stack() {
    let repo = repository();
    repo.edit("catalog/cache/main.tf");
    let table = Running::on_terminal(repo.tfaffected(&["--base=HEAD"])).exits(0);
    assert!(
        table.contains("  .terragrunt-stack/cache  changed"),
        "{table}"
    );
    assert!(!table.contains(".terragrunt-stack/db"), "{table}");
    assert_eq!(repo.run(&["--base=HEAD"]).ok().lines(), ["live"]);
}

#[test]
fn a_stack_whose_units_cannot_be_told_apart_is_pointed_out() {
    let repo = repository();
    let unknown_path = stack_of(&["db"]).replace("path = \"db\"", "path = run_cmd(\"name\")");
    repo.write("live/terragrunt.stack.hcl", unknown_path);
    run_noting(&repo, &["--base=HEAD", "--each-unit", "live"], GENERATE)
        .run()
        .ok()
        .says("which are no units: live. Where it finds a terragrunt.stack.hcl");
    assert_eq!(take_ran(&repo), "live  in live\n");
}

#[test]
fn no_unit_is_run_from_an_old_copy_when_its_stack_cannot_be_generated() {
    let repo = repository();
    let options = ["--all", "--each-unit", "--keep-going"];
    let outcome = run_noting(&repo, &options, &format!("{GENERATE}; exit 3"))
        .run()
        .exits(1)
        .says("`terragrunt stack generate` in live: exit 3");
    assert_eq!(noted(&repo, "ran"), "stack generate in live\n");
    assert_eq!(result_of(&outcome.stderr, DB), "failed");
    assert_eq!(result_of(&outcome.stderr, "reader"), "skipped");
}

#[test]
fn without_the_option_a_stack_is_run_as_a_whole_and_that_is_said() {
    let repo = repository();
    repo.edit("catalog/cache/main.tf");
    run_noting(&repo, &["--base=HEAD"], GENERATE)
        .run()
        .ok()
        .says("Pass --each-unit");
    assert_eq!(noted(&repo, "ran"), "live  in live\n");
}

#[test]
fn a_stack_that_the_record_insists_on_leaves_out_its_excluded_units() {
    let repo = repository();
    start_record(&repo);
    repo.run(&["record", "start", "live"]).ok();
    let options = [
        "--since-applied",
        "--each-unit",
        "--dry-run",
        "--exclude",
        CACHE,
    ];
    assert_eq!(
        shell(&repo, &options, "true").run().ok().lines(),
        [DB, WEB, "reader"].map(|path| format!("{path}\tdefault"))
    );
}

const APPLY: [&str; 4] = ["--since-applied", "--record", "--each-unit", "--keep-going"];

/// The directories in which the command has run since the last call.
fn take_places(repo: &Repo) -> Vec<String> {
    let ran = take_ran(repo);
    let commands = ran
        .lines()
        .filter(|line| !line.starts_with("stack generate"));
    commands
        .map(|line| line.rsplit(' ').next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_stack_is_recorded_once_its_listed_units_have_succeeded() {
    let repo = repository();
    start_record(&repo);
    repo.edit("catalog/db/main.tf").commit();
    run_noting(&repo, &APPLY, GENERATE).run().ok();
    assert_eq!(take_places(&repo), ["db", "web", "reader"]);
    assert_eq!(outstanding(&repo), json!([]));
}

#[test]
fn a_stack_is_not_recorded_while_one_of_its_units_has_failed() {
    let repo = repository();
    start_record(&repo);
    repo.edit("catalog/db/main.tf")
        .edit("catalog/cache/main.tf")
        .commit();
    // The command cannot start in `cache`, which comes first.
    run_noting(
        &repo,
        &APPLY,
        "mkdir -p .terragrunt-stack/db .terragrunt-stack/web",
    )
    .run()
    .exits(1);
    assert_eq!(take_places(&repo), ["db", "web"]);
    assert_eq!(
        outstanding(&repo),
        json!([["live", "changed"], ["reader", "dependent"]])
    );

    run_noting(&repo, &APPLY, GENERATE).run().ok();
    assert_eq!(take_places(&repo), ["cache", "db", "web", "reader"]);
    assert_eq!(outstanding(&repo), json!([]));
}

/// `web` depends on `network` instead, which is no part of the stack.
fn with_network() -> Repo {
    let repo = repository();
    let on_network = "dependencies {\n  paths = [\"../../../network\"]\n}\n";
    repo.write("catalog/web/terragrunt.hcl", on_network)
        .write("network/terragrunt.hcl", "")
        .write("network/main.tf", "")
        .commit();
    repo
}

#[test]
fn a_recorded_stack_waits_for_all_that_any_of_its_units_depends_on() {
    let repo = with_network();
    start_record(&repo);
    repo.edit("catalog/cache/main.tf")
        .edit("network/main.tf")
        .commit();
    run_noting(&repo, &APPLY, GENERATE).run().ok();
    assert_eq!(take_places(&repo), ["network", "cache", "web"]);
    assert_eq!(outstanding(&repo), json!([]));
}

#[test]
fn every_unit_is_run_for_the_record_when_the_answer_may_lack_one() {
    for selection in [
        &["--base=HEAD~1"][..],
        &["--since-applied", "--dependents=none"],
    ] {
        let repo = repository();
        start_record(&repo);
        repo.edit("catalog/db/main.tf").commit();
        repo.edit("catalog/cache/main.tf").commit();
        let options = [selection, &["--record", "--each-unit", "live"]].concat();
        run_noting(&repo, &options, GENERATE).run().ok();
        assert_eq!(take_places(&repo), ["cache", "db", "web"], "{selection:?}");
    }
}

#[test]
fn a_stack_with_an_excluded_unit_is_never_recorded_by_unit() {
    let repo = repository();
    start_record(&repo);
    repo.edit("catalog/web/main.tf")
        .edit("catalog/cache/main.tf")
        .commit();
    let options = [&APPLY[..], &["--exclude", CACHE]].concat();
    run_noting(&repo, &options, GENERATE)
        .run()
        .exits(2)
        .says(&format!("excluded: {CACHE}"));
    assert_eq!(take_ran(&repo), "");
    assert_eq!(outstanding(&repo), json!([["live", "changed"]]));
}

#[test]
fn a_unit_that_was_applied_ahead_of_its_dependency_follows_it_although_another_unit_has_changed() {
    let repo = with_network();
    start_record(&repo);
    repo.edit("network/main.tf").commit();
    let only_stack = [&APPLY[..], &["live"]].concat();
    run_noting(&repo, &only_stack, GENERATE).run().ok();
    assert_eq!(take_places(&repo), ["web"]);

    repo.edit("catalog/cache/main.tf").commit();
    run_noting(&repo, &APPLY, GENERATE).run().ok();
    assert_eq!(take_places(&repo), ["network", "cache", "web", "reader"]);
    assert_eq!(outstanding(&repo), json!([]));
}

#[test]
fn options_that_add_roots_to_what_is_outstanding_add_units_too() {
    let repo = repository();
    start_record(&repo);
    repo.edit("catalog/web/main.tf").commit();
    let places = |option| {
        let options = ["--since-applied", "--each-unit", option, "live"];
        run_noting(&repo, &options, GENERATE).run().ok();
        take_places(&repo)
    };
    assert_eq!(places("--all"), ["cache", "db", "web"]);
    assert_eq!(places("--dependencies"), ["db", "web"]);
}

#[test]
fn a_stack_that_has_only_lost_a_unit_is_outstanding_until_the_user_records_it() {
    let repo = repository();
    start_record(&repo);
    repo.write("live/terragrunt.stack.hcl", stack_of(&["db", "web"]));
    repo.delete("catalog/cache").commit();
    run_noting(&repo, &APPLY, GENERATE)
        .run()
        .ok()
        .says(&format!("{CACHE} was removed"));
    assert_eq!(take_ran(&repo), "");
    assert_eq!(outstanding(&repo), json!([["live", "changed"]]));

    repo.run(&["record", "done", "live"]).ok();
    assert_eq!(outstanding(&repo), json!([]));
}
