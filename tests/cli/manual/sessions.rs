//! Types each page's `console` blocks into a terminal, in order, in a demo repository of the page's own.
//!
//! - In the output that a page shows, a line of `…` stands for any lines, and one duration for any other.
//! - `<!-- $ COMMAND -->` above a `json` block says that the command prints that value.
//! - `<!-- needs terraform -->` above a block says that it and those after it need the real tools.
//! - With the real tools, the `sh` blocks run too, and must succeed. `<!-- not run: WHY -->` above one exempts it.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::assert_none;
use super::demo::Demo;
use super::pages::{self, Block};
use crate::support::{Run, Tool};

const ANY_LINES: &str = "…";

#[test]
fn the_sessions_show_what_bash_shows() {
    let mut faults = Vec::new();
    for page in pages::all() {
        let end = page.blocks.iter().position(needs_terraform);
        let mut blocks = page.blocks;
        blocks.truncate(end.unwrap_or(blocks.len()));
        blocks.retain(|block| block.language != "sh");
        faults.extend(follow(&blocks, "bash", &[]));
    }
    assert_none(&faults);
}

#[test]
#[ignore = "needs zsh, terraform and terragrunt"]
fn the_whole_sessions_show_what_zsh_shows() {
    let tools = [Tool::Zsh, Tool::Terraform, Tool::Terragrunt10];
    let mut faults = Vec::new();
    for page in pages::all() {
        faults.extend(follow(&page.blocks, "zsh", &tools));
    }
    assert_none(&faults);
}

fn needs_terraform(block: &Block) -> bool {
    block.comments.iter().any(|text| text == "needs terraform")
}

fn is_script_for_the_demo(block: &Block) -> bool {
    let mut comments = block.comments.iter();
    block.language == "sh"
        && !block.is_for_contributors()
        && !comments.any(|text| text.starts_with("not run: "))
}

/// Gives each difference between the blocks and what happens.
fn follow(blocks: &[Block], shell: &str, tools: &[Tool]) -> Vec<String> {
    let demo = LazyLock::new(|| Demo::new(tools));
    let mut faults = Vec::new();
    for block in blocks {
        if block.language == "console" {
            for step in steps(block) {
                if let Some(fault) = step.fault(&demo, shell) {
                    faults.push(format!("{}: $ {}\n{fault}", block.place, step.command));
                }
            }
        }
        if is_script_for_the_demo(block) {
            // Whoever pastes an apply answers its question.
            let screen = demo.type_into(shell, &format!("yes yes | (set -e\n{})", block.text));
            if screen.code != Some(0) {
                faults.push(format!("{}:\n{}", block.place, screen.text));
            }
        }
        for comment in &block.comments {
            if let Some(command) = comment.strip_prefix("$ ") {
                let printed = demo.shell(shell, command).run().json();
                let shown = serde_json::from_str(&block.text).unwrap();
                if without_durations(printed.clone()) != without_durations(shown) {
                    faults.push(format!("{}: $ {command}\n{printed}", block.place));
                }
            }
        }
    }
    faults
}

/// A command, and the output that the page shows for it.
struct Step {
    command: String,
    output: String,
}

fn steps(block: &Block) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for line in block.text.lines() {
        if let Some(command) = line.strip_prefix("$ ") {
            steps.push(Step {
                command: command.to_owned(),
                output: String::new(),
            });
            continue;
        }
        let Some(step) = steps.last_mut() else {
            panic!("{}: a console block must start with `$ `", block.place);
        };
        if step.command.ends_with('\\') {
            step.command += &format!("\n{line}");
        } else {
            step.output += &format!("{line}\n");
        }
    }
    steps
}

impl Step {
    fn fault(&self, demo: &Demo, shell: &str) -> Option<String> {
        if self.command.contains(" #") {
            return Some("At its prompt, zsh does not take `#` for a comment".to_owned());
        }
        let screen = demo.type_into(shell, &self.command);
        if !fits(&comparable(&self.output), &comparable(&screen.text)) {
            return Some(screen.text);
        }
        // An error at the end would otherwise pass for the lines that are left out.
        if self.output.trim_end().ends_with(ANY_LINES) && screen.code != Some(0) {
            return Some(format!("{}exit code {:?}", screen.text, screen.code));
        }
        None
    }
}

/// The lines of `text`, without what differs between runs or cannot be seen.
fn comparable(text: &str) -> Vec<String> {
    static DURATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" +\d+\.\ds\b").unwrap());
    let lines = text.trim_end().lines();
    lines
        .map(|line| DURATION.replace_all(line.trim_end(), " TIME").into_owned())
        .collect()
}

fn fits(shown: &[String], printed: &[String]) -> bool {
    match shown.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if line == ANY_LINES => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        Some((line, rest)) => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

fn without_durations(mut report: Value) -> Value {
    if let Some(Value::Array(roots)) = report.get_mut("roots") {
        for root in roots {
            if let Some(seconds) = root.get_mut("seconds") {
                *seconds = Value::Null;
            }
        }
    }
    report
}

#[test]
fn only_an_ellipsis_stands_for_other_lines() {
    let passes = |shown, printed| fits(&comparable(shown), &comparable(printed));
    assert!(passes("a\n…\nd  1.0s", "a\nb\nc\nd 12.5s"));
    assert!(!passes("a\n…\nd", "a\nd\ne"));
    assert!(!passes("a", "a\nb"));
    assert!(!passes("a\nb", "a"));
}
