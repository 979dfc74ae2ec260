//! The `hcl`, `json` and `yaml` blocks are valid, and those that are meant for us are accepted.

use std::fs;

use regex::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::assert_none;
use super::demo::Demo;
use super::pages::{self, project};
use crate::support::{Repo, Run, Tool, path_with};

#[test]
fn every_block_is_in_a_language_that_some_test_reads() {
    // `text` and a bare block are for what is neither pasted nor printed, such as a diagram.
    let known = ["console", "sh", "hcl", "json", "yaml", "text", ""];
    let mut faults = Vec::new();
    for block in pages::all().into_iter().flat_map(|page| page.blocks) {
        if !known.contains(&block.language.as_str()) {
            faults.push(format!("{}: {}", block.place, block.language));
        }
    }
    assert_none(&faults);
}

#[test]
fn the_hcl_parses_and_our_configuration_fits_the_demo() {
    let demo = Demo::new(&[]);
    let mut loaded = 0;
    let mut faults = Vec::new();
    for block in pages::blocks("hcl") {
        let body = match hcl::parse(&block.text) {
            Ok(body) => body,
            Err(error) => {
                faults.push(format!("{}: {error}", block.place));
                continue;
            }
        };
        let own_blocks = ["watch", "depends", "independent", "environments"];
        let is_ours = block.text.starts_with("# .tfaffected.hcl")
            || body
                .blocks()
                .any(|one| own_blocks.contains(&one.identifier()));
        if is_ours {
            loaded += 1;
            fs::write(demo.top().join(".tfaffected.hcl"), &block.text).unwrap();
            let outcome = demo.shell("bash", "tfaffected --all --strict").run();
            if outcome.code != Some(0) {
                faults.push(format!("{}: {}", block.place, outcome.stderr));
            }
        }
    }
    assert!(loaded > 0);
    assert_none(&faults);
}

#[test]
fn the_json_parses() {
    let mut faults = Vec::new();
    for block in pages::blocks("json") {
        if let Err(error) = serde_json::from_str::<serde_json::Value>(&block.text) {
            faults.push(format!("{}: {error}", block.place));
        }
    }
    assert_none(&faults);
}

#[test]
fn the_yaml_names_only_inputs_and_outputs_that_the_action_has() {
    let action = fs::read_to_string(project().join("action.yml")).unwrap();
    let action = YamlLoader::load_from_str(&action).unwrap().remove(0);
    let output = Regex::new(r"steps\.affected\.outputs\.(\w+)").unwrap();
    let mut faults = Vec::new();
    for block in pages::blocks("yaml") {
        let documents = YamlLoader::load_from_str(&block.text)
            .unwrap_or_else(|error| panic!("{}: {error}", block.place));
        for name in documents.iter().flat_map(inputs_of_the_action) {
            if action["inputs"][name].is_badvalue() {
                faults.push(format!("{}: no input {name}", block.place));
            }
        }
        for found in output.captures_iter(&block.text) {
            if action["outputs"][&found[1]].is_badvalue() {
                faults.push(format!("{}: no output {}", block.place, &found[1]));
            }
        }
    }
    assert_none(&faults);
}

#[test]
#[ignore = "needs actionlint and shellcheck"]
fn the_whole_workflows_pass_actionlint() {
    let repo = Repo::new();
    let action = fs::read(project().join("action.yml")).unwrap();
    repo.write(".github/actions/tfaffected/action.yml", action);
    for (index, block) in pages::blocks("yaml").into_iter().enumerate() {
        let documents = YamlLoader::load_from_str(&block.text).unwrap();
        if !documents[0]["jobs"].is_badvalue() {
            repo.write(&format!(".github/workflows/{index}.yaml"), block.text);
        }
    }
    // It also fails when it finds no workflow.
    let path = path_with(&[Tool::Actions, Tool::ShellCheck]);
    repo.command("actionlint").env("PATH", path).run().ok();
}

/// The names that steps at any depth pass to our action.
fn inputs_of_the_action(node: &Yaml) -> Vec<&str> {
    if node["uses"].as_str() == Some("./.github/actions/tfaffected")
        && let Some(inputs) = node["with"].as_hash()
    {
        return inputs.keys().filter_map(Yaml::as_str).collect();
    }
    match node {
        Yaml::Array(items) => items.iter().flat_map(inputs_of_the_action).collect(),
        Yaml::Hash(entries) => entries.values().flat_map(inputs_of_the_action).collect(),
        _ => Vec::new(),
    }
}
