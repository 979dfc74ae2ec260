//! The `sh` blocks and the steps of workflows. Some install, push or comment, so all run here with stand-ins for
//! their programs. What they pass to `tfaffected` then goes to the real argument parser.

use std::fs;

use regex::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::assert_none;
use super::pages::{self, project};
use crate::support::{Repo, Run, Tool, path_with};

/// A script finds no other program.
const STAND_INS: &[&str] = &[
    "bin/cargo",
    "bin/date",
    "bin/diff",
    "bin/dot",
    "bin/gh",
    "bin/git",
    "bin/jq",
    "bin/mkdir",
    "bin/sha256sum",
    "bin/tar",
    "bin/terraform",
    "bin/terragrunt",
    "bin/tfaffected",
    "bin/xargs",
    "fixtures/make-demo",
];

/// Notes its name and arguments. `tfaffected` prints two words, which shells may or may not split.
const STAND_IN: &str = r#"#!/bin/sh
printf '%s\0' "${0##*/}" "$@" >"$HOME/calls/$$"
case ${0##*/} in
  tfaffected) echo --one --two ;;
  date) echo 0 ;;
  make-demo) echo . ;;
esac
"#;

struct Script {
    place: String,
    text: String,
}

/// A program's name and its arguments.
type Call = Vec<String>;

struct Stage(Repo);

impl Stage {
    fn new() -> Self {
        let scratch = Repo::without_git();
        scratch.write("stand-in", STAND_IN);
        for name in STAND_INS {
            // Copied by another process: a file that one of our threads has open while another forks cannot be executed.
            let mut install = scratch.command("install");
            install.arg("stand-in").arg(scratch.fresh(name)).run().ok();
        }
        Self(scratch)
    }

    /// The calls that `script` makes, sorted, since those of a pipe have no order.
    fn calls(&self, shell: &str, tools: &[Tool], script: &Script) -> Vec<Call> {
        let home = self.0.home();
        let notes = home.join("calls");
        fs::create_dir(&notes).unwrap();
        let program = which::which_in(shell, Some(path_with(tools)), ".").unwrap();
        let outcome = self
            .0
            .command(program)
            .args(["-ec", &script.text, shell, "origin"])
            .env("PATH", self.0.top().join("bin"))
            .env("RUNNER_TEMP", &home)
            .envs(["GITHUB_ENV", "GITHUB_PATH"].map(|name| (name, home.join(name))))
            .envs([("ROOT", "app"), ("NAME", "staging")])
            .run();
        assert!(
            outcome.code == Some(0) && outcome.stderr.is_empty(),
            "{} fails in {shell}: {outcome:?}",
            script.place
        );

        let mut calls = Vec::new();
        for note in fs::read_dir(&notes).unwrap() {
            let words = fs::read_to_string(note.unwrap().path()).unwrap();
            calls.push(words.split_terminator('\0').map(str::to_owned).collect());
        }
        fs::remove_dir_all(&notes).unwrap();
        calls.sort();
        calls
    }
}

fn shell_blocks() -> Vec<Script> {
    let mut scripts = Vec::new();
    for block in pages::blocks("sh") {
        if !block.is_for_contributors() {
            scripts.push(Script {
                place: block.place,
                text: block.text,
            });
        }
    }
    scripts
}

/// The steps that name `tfaffected`, from the `yaml` blocks and the recipes.
fn workflow_steps() -> Vec<Script> {
    let mut workflows = Vec::new();
    for block in pages::blocks("yaml") {
        workflows.push((block.place, block.text));
    }
    for path in pages::documents(&["yaml", "yml"]) {
        let text = fs::read_to_string(project().join(&path)).unwrap();
        workflows.push((path.display().to_string(), text));
    }

    let expression = Regex::new(r"\$\{\{.*?\}\}").unwrap();
    let mut scripts = Vec::new();
    for (place, text) in workflows {
        for document in YamlLoader::load_from_str(&text).unwrap() {
            for step in commands_in(&document) {
                if step.contains("tfaffected ") {
                    scripts.push(Script {
                        place: place.clone(),
                        text: expression.replace_all(step, "1").into_owned(),
                    });
                }
            }
        }
    }
    scripts
}

/// What GitHub's `run`, Azure's `bash` and GitLab's `script` hold, at any depth.
fn commands_in(node: &Yaml) -> Vec<&str> {
    let mut commands = Vec::new();
    commands.extend(node["run"].as_str());
    commands.extend(node["bash"].as_str());
    if let Some(lines) = node["script"].as_vec() {
        commands.extend(lines.iter().filter_map(Yaml::as_str));
    }
    match node {
        Yaml::Array(items) => commands.extend(items.iter().flat_map(commands_in)),
        Yaml::Hash(entries) => commands.extend(entries.values().flat_map(commands_in)),
        _ => {}
    }
    commands
}

/// Arguments that parse get as far as the directory, which is not there, so nothing is run.
fn usage_error(arguments: &[String]) -> Option<String> {
    let outcome = Repo::without_git()
        .tfaffected(&["-C", "no-such-directory"])
        .args(arguments)
        .run();
    if outcome.code == Some(0) || outcome.stderr.contains("no-such-directory") {
        return None;
    }
    Some(outcome.stderr)
}

#[test]
fn tfaffected_accepts_the_arguments_of_every_script() {
    assert!(usage_error(&["--no-such-option".to_owned()]).is_some());

    let stage = Stage::new();
    let mut checked = 0;
    let mut faults = Vec::new();
    for script in shell_blocks().into_iter().chain(workflow_steps()) {
        for call in stage.calls("bash", &[], &script) {
            if call[0] != "tfaffected" {
                continue;
            }
            checked += 1;
            if let Some(error) = usage_error(&call[1..]) {
                faults.push(format!("{}: {}\n{error}", script.place, call.join(" ")));
            }
        }
    }
    assert!(checked > 0);
    assert_none(&faults);
}

/// At its prompt, zsh passes a `#` and the words after it to the command.
#[test]
fn no_script_that_is_pasted_has_a_comment() {
    let mut faults = Vec::new();
    for block in pages::blocks("sh") {
        let is_file = block.text.starts_with("#!");
        let mut words = block.text.split_whitespace();
        if !is_file && words.any(|word| word.starts_with('#')) {
            faults.push(block.place);
        }
    }
    assert_none(&faults);
}

#[test]
#[ignore = "needs zsh"]
fn zsh_makes_the_same_calls_as_bash() {
    let stage = Stage::new();
    for script in shell_blocks() {
        assert_eq!(
            stage.calls("zsh", &[Tool::Zsh], &script),
            stage.calls("bash", &[], &script),
            "{}",
            script.place
        );
    }
}
