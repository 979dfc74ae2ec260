//! Reads what `init` and `plan -json` print. Only addresses and actions are taken for the report, never a value.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Deserialize;

use super::{Change, Verdict};
use crate::run::child::Ending;

/// How much of the other output is kept to explain a failure.
const TAIL_LINES: usize = 60;
const TAIL_LINE_CHARS: usize = 1_000;

const MOST_ERRORS: usize = 10;

/// What Terragrunt logs for `skip` and for `exclude`. Either may depend on what only Terragrunt can evaluate.
const SKIP_NOTICES: [&str; 2] = ["due to skip = true", "due to exclude block"];

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Message {
    PlannedChange {
        change: PlannedChange,
    },
    Outputs {
        outputs: BTreeMap<String, OutputChange>,
    },
    ChangeSummary,
    Diagnostic {
        diagnostic: Diagnostic,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct PlannedChange {
    resource: Resource,
    action: String,
}

#[derive(Deserialize)]
struct Resource {
    addr: String,
}

#[derive(Deserialize)]
struct OutputChange {
    action: Option<String>,
}

#[derive(Deserialize)]
struct Diagnostic {
    severity: String,
    summary: String,
    #[serde(default)]
    detail: String,
    range: Option<Range>,
}

#[derive(Deserialize)]
struct Range {
    filename: String,
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: u64,
}

#[derive(Default)]
pub(super) struct Transcript {
    changes: BTreeSet<Change>,
    /// The plan reached its summary.
    completed: bool,
    has_error: bool,
    /// Terragrunt said that it skips the unit.
    is_skipped: bool,
    /// The heading of each error.
    errors: Vec<String>,
    tail: VecDeque<String>,
}

impl Transcript {
    /// Takes a line of stdout. Terragrunt's hooks print plain text among the messages.
    pub(super) fn read(&mut self, line: &[u8]) {
        match serde_json::from_slice(line) {
            Ok(Message::PlannedChange { change }) => self.add(Change {
                address: change.resource.addr,
                action: change.action,
                is_output: false,
            }),
            Ok(Message::Outputs { outputs }) => {
                for (name, output) in outputs {
                    if let Some(action) = output.action {
                        self.add(Change {
                            address: format!("output.{name}"),
                            action,
                            is_output: true,
                        });
                    }
                }
            }
            Ok(Message::ChangeSummary) => self.completed = true,
            Ok(Message::Diagnostic { diagnostic }) if diagnostic.severity == "error" => {
                self.keep_error(&diagnostic);
            }
            Ok(Message::Diagnostic { .. } | Message::Other) => {}
            Err(_) => self.keep(line),
        }
    }

    fn keep_error(&mut self, error: &Diagnostic) {
        self.has_error = true;
        let location = match &error.range {
            Some(range) => format!(" ({}:{})", range.filename, range.start.line),
            None => String::new(),
        };
        self.keep(format!("Error: {}{location}", error.summary).as_bytes());
        // Indented, so that no line of the details passes for a heading.
        for line in error.detail.lines() {
            self.keep(format!("  {line}").as_bytes());
        }
    }

    /// Takes a line that is only of use after a failure.
    pub(super) fn keep(&mut self, line: &[u8]) {
        let line = anstream::adapter::strip_str(&String::from_utf8_lossy(line)).to_string();
        if line.trim().is_empty() {
            return;
        }
        let line: String = line.trim_end().chars().take(TAIL_LINE_CHARS).collect();
        self.is_skipped |= SKIP_NOTICES.iter().any(|notice| line.contains(notice));
        if let Some(heading) = error_heading(&line)
            && self.errors.len() < MOST_ERRORS
            && !self.errors.iter().any(|earlier| earlier == heading)
        {
            self.errors.push(heading.to_owned());
        }
        if self.tail.len() == TAIL_LINES {
            self.tail.pop_front();
        }
        self.tail.push_back(line);
    }

    pub(super) fn into_errors(self) -> Vec<String> {
        self.errors
    }

    pub(super) fn tail(&self) -> impl Iterator<Item = &str> {
        self.tail.iter().map(String::as_str)
    }

    /// The exit code alone is not trusted: a crash also exits with 2, and some wrappers turn 2, or everything, into 0.
    pub(super) fn verdict(&self, ending: &Ending) -> Verdict {
        match ending.code() {
            Some(0 | 2) if self.has_error => Verdict::Failed("plan: reported an error".to_owned()),
            Some(0) if self.is_skipped && !self.completed => {
                Verdict::Skipped("Terragrunt is told to skip it".to_owned())
            }
            Some(0 | 2) if !self.completed => {
                Verdict::Failed(format!("plan: {ending} with no finished plan"))
            }
            Some(0) if self.changes.is_empty() => Verdict::Clean,
            Some(0 | 2) => Verdict::Changes(self.changes.iter().cloned().collect()),
            _ => Verdict::Failed(format!("plan: {ending}")),
        }
    }

    fn add(&mut self, change: Change) {
        if !matches!(change.action.as_str(), "noop" | "read") {
            self.changes.insert(change);
        }
    }
}

/// `Error: …`, at the start of `line` or after the prefix that Terragrunt puts before Terraform's lines.
fn error_heading(line: &str) -> Option<&str> {
    let (before, heading) = line.split_at(line.find("Error: ")?);
    let is_prefix = ["terraform: ", "tofu: "]
        .iter()
        .any(|prefix| before.ends_with(prefix));
    (before.is_empty() || is_prefix).then_some(heading)
}
