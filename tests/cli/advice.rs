//! What is said of a mistake, and that its cure can be followed.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::{Repo, Run};

fn repository() -> Repo {
    let repo = Repo::new();
    repo.backend("live/app").backend("live/old");
    repo.write("modules/net/main.tf", "");
    repo.write("ci/versions.txt", "").write("ci/old.txt", "");
    repo.commit();
    repo.edit("live/app/backend.tf");
    repo.delete("ci/old.txt").delete("live/old").commit();
    repo
}

#[test]
fn a_mistyped_command_is_pointed_out() {
    let repo = repository();
    for (words, meant) in [
        (&["chek"][..], "check"),
        (&["-q", "-C", "live", "chek"], "check"),
        (&["chek", "--allow", "cycle"], "check"),
        (&["replya", "-n", "3"], "replay"),
        (&["rnu", "--", "true"], "run"),
    ] {
        repo.run(words)
            .exits(2)
            .says(&format!("Did you mean `tfaffected {meant}`?"));
    }

    // `live` is like `list`, and is a directory.
    for words in [&["live", "--base=nope"][..], &["hash", "chek"]] {
        let stderr = repo.run(words).exits(2).stderr;
        assert!(!stderr.contains("is no command"), "{stderr}");
    }
}

#[test]
fn a_glob_that_matches_nothing_is_pointed_out() {
    let repo = repository();
    for command in [&["--base=HEAD~1", "--strict"][..], &["hash"], &["replay"]] {
        let mistakes = ["--watch=ci/*.yaml", "--watch=ci", "--exclude=lve/*"];
        let outcome = repo.run(&[command, &mistakes].concat()).ok();
        assert_eq!(outcome.stderr.matches("matches no").count(), 2);
        outcome
            .says("--watch \"ci/*.yaml\" matches no file")
            .says("--exclude \"lve/*\" matches no root");
    }
    let sound = [
        "--base=HEAD~1",
        "--watch=**/versions.txt",
        "--watch=ci/old.txt",
        "--exclude=modules/**",
        "--exclude=live/old",
        "--exclude=live",
    ];
    assert_eq!(repo.run(&sound).ok().stderr, "");
}

/// Every command that reads a repository, and every option that makes one refuse other options.
const COMMANDS: [&[&str]; 20] = [
    &["list"],
    &["list", "--since-applied"],
    &["list", "--pre-push"],
    &["why", "live/app"],
    &["replay"],
    &["graph", "--affected"],
    &["environments"],
    &["hash"],
    &["check"],
    &["triggers"],
    &["run", "--dry-run"],
    &["run", "--dry-run", "--record"],
    &["run", "--dry-run", "--removed"],
    &["plan", "modules"],
    &["drift", "--list"],
    &["record", "init"],
    &["record", "show"],
    &["record", "start", "live/app"],
    &["record", "done", "live/app"],
    &["record", "forget", "live/gone"],
];

/// Something is amiss, in the repository or in the options.
struct Trouble {
    repo: Repo,
    options: &'static [&'static str],
    variables: &'static [(&'static str, &'static str)],
}

impl Trouble {
    fn of(repo: Repo) -> Self {
        Self {
            repo,
            options: &[],
            variables: &[],
        }
    }

    fn with(repo: Repo, options: &'static [&'static str]) -> Self {
        Self {
            options,
            ..Self::of(repo)
        }
    }

    fn command(&self, words: &[&str], more: &[&str]) -> Command {
        let mut command = self.repo.tfaffected(words);
        command.args(self.options).args(more);
        command.envs(self.variables.iter().copied());
        if words[0] == "run" {
            command.args(["--", "true"]);
        }
        command
    }

    /// The start in a directory that is not there fails only after the command line has been parsed.
    fn takes(&self, words: &[&str], more: &[&str]) -> bool {
        let mut command = self.command(words, &[more, &["-C", "absent"]].concat());
        command.run().stderr.contains("cannot start in absent")
    }
}

/// The options that `message` names, apart from those in another command that it quotes whole.
fn options_in(message: &str) -> BTreeSet<&str> {
    static OPTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"`(?:git|tfaffected|run) [^`]*`|--[a-z][a-z-]*").unwrap());
    let found = OPTION.find_iter(message).map(|found| found.as_str());
    found.filter(|text| text.starts_with("--")).collect()
}

fn troubles(origin: &Repo) -> Vec<Trouble> {
    let noisy = origin.clone_with(&[]);
    noisy.write(".tfaffected.hcl", "group_by = \"nowhere/*\"\n");
    for number in 0..60 {
        noisy.write(&format!("live/app/broken{number}.tf"), "locals {");
    }
    let spoiled = origin.clone_with(&[]);
    fs::write(spoiled.top().join(".git/index"), "no index").unwrap();
    vec![
        Trouble::of(Repo::without_git()),
        Trouble::of(Repo::new()),
        Trouble::of(noisy),
        Trouble::of(spoiled),
        Trouble::of(origin.clone_with(&["--bare"])),
        Trouble::with(origin.clone_with(&[]), &["--head=a..b"]),
        Trouble::with(origin.clone_with(&[]), &["--base=a..b"]),
        Trouble::with(origin.clone_with(&[]), &["--rollback"]),
        Trouble::with(origin.clone_with(&[]), &["--base=gone", "--fetch"]),
        Trouble::with(origin.clone_with(&["--depth=1"]), &["--base=HEAD~1"]),
        Trouble::with(origin.clone_with(&["--depth=1"]), &["--head=HEAD~1"]),
        Trouble::with(
            origin.clone_with(&["--filter=blob:none"]),
            &["--head=HEAD~1"],
        ),
        Trouble {
            variables: &[
                ("CI", "true"),
                ("GITLAB_CI", "true"),
                ("CI_PIPELINE_SOURCE", "schedule"),
                ("CI_DEFAULT_BRANCH", "main"),
                ("CI_COMMIT_BRANCH", "main"),
            ],
            ..Trouble::of(origin.clone_with(&[]))
        },
    ]
}

#[test]
fn no_message_advises_an_option_that_the_command_refuses() {
    let origin = repository();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    origin.clone_with(&[]).run(&["record", "init"]).ok();

    let mut advised = BTreeSet::new();
    let mut faults = Vec::new();
    for trouble in troubles(&origin) {
        for words in COMMANDS {
            let stderr = trouble.command(words, &[]).run().stderr;
            if stderr.contains("Usage:") {
                continue;
            }
            for option in options_in(&stderr) {
                advised.insert(option.to_owned());
                if !trouble.takes(words, &[option]) && !trouble.takes(words, &[option, "json"]) {
                    faults.push(format!("{words:?} refuses {option}, and says: {stderr}"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    // The troubles must go on drawing the advice that only some commands can follow.
    for option in [
        "--base",
        "--changed-files",
        "--fallback-all",
        "--fetch",
        "--head",
        "--verbose",
    ] {
        assert!(advised.contains(option), "nothing advised {option}");
    }
}
