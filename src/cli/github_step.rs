//! What a step of a GitHub workflow hands on: outputs, a summary and annotations.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::ci::variable;
use crate::output::annotation::Annotation;
use crate::output::matrix::{self, Matrix};
use crate::output::{json, markdown, terragrunt};
use crate::repo::RepoPath;
use crate::select::Report;
use crate::shell;

/// The outputs that depend on where the next step runs, or on which Terragrunt it has.
pub(super) struct StepOutputs<'a> {
    pub(super) report: &'a Report,
    /// See [`Report::in_entries`].
    pub(super) entries: &'a Report,
    /// What `targets` and `removed` are relative to.
    pub(super) start: &'a RepoPath,
    pub(super) terragrunt_flags: &'a [String],
    pub(super) matrix: &'a Matrix,
    /// A matrix for each wave, if they are asked for.
    pub(super) waves: Option<&'a [Matrix]>,
}

impl StepOutputs<'_> {
    pub(super) fn write(&self) -> Result<()> {
        let file = variable("GITHUB_OUTPUT").context(
            "--github-output needs GITHUB_OUTPUT, which GitHub Actions sets. Elsewhere, use --format",
        )?;
        let lines = self.lines()?;
        if let Some(summary_file) = variable("GITHUB_STEP_SUMMARY") {
            let summary = markdown::report(self.report, &RepoPath::top(), markdown::SUMMARY_BYTES);
            append(&summary_file, &summary)?;
        }
        append(&file, &lines)?;
        annotate_report(self.report);
        Ok(())
    }

    /// The outputs as `name=value` lines. The two that may be large are saved as files, and give their paths.
    fn lines(&self) -> Result<String> {
        let report = self.report;
        let top = RepoPath::top();
        let mut json = Vec::new();
        json::write(&mut json, &json::Report::new(report, &top))?;
        let report_file = save(&json, "json")?;
        let comment = markdown::report(report, &top, markdown::COMMENT_BYTES);
        let comment_file = save(comment.as_bytes(), "md")?;
        let removed = report
            .removed
            .iter()
            .map(|root| root.path.relative_to(self.start));

        let mut orphans = report.orphans();
        orphans.retain(|name| name.environment.is_some());
        let removed_environments = orphans.into_iter().map(|name| {
            serde_json::json!({
                "path": name.root.relative_to(self.start),
                "environment": name.environment_or_default(),
            })
        });

        // Each value is one line, so none can pass for another output.
        let outputs = [
            ("any", (!self.entries.roots.is_empty()).to_string()),
            ("targets", json::targets(self.entries, self.start)),
            ("removed", Value::from_iter(removed).to_string()),
            (
                "removed_environments",
                Value::from_iter(removed_environments).to_string(),
            ),
            (
                "groups",
                Value::from(matrix::groups(self.entries)).to_string(),
            ),
            ("matrix", serde_json::to_string(self.matrix)?),
            ("terragrunt_flags", shell::join(self.terragrunt_flags)),
            ("report", report_file.display().to_string()),
            ("comment", comment_file.display().to_string()),
        ];
        let mut lines = outputs
            .map(|(name, value)| format!("{name}={value}\n"))
            .concat();
        if let Some(waves) = self.waves {
            lines += &format!("waves={}\n", serde_json::to_string(waves)?);
        }
        Ok(lines)
    }
}

fn annotate_report(report: &Report) {
    // Removed roots go first, since GitHub shows only ten warnings of a step.
    for root in report.removed.iter().filter(|root| root.moved_to.is_none()) {
        let message = format!(
            "{} is gone. Its resources stay until they are destroyed",
            root.path
        );
        annotate(&Annotation {
            level: "warning",
            title: "Root removed",
            file: None,
            line: None,
            message: &message,
        });
    }
    for warning in &report.warnings {
        annotate(&Annotation {
            level: "warning",
            title: warning.code.name(),
            file: warning.file.as_ref(),
            line: warning.line,
            message: &warning.message(),
        });
    }
}

/// A later step may run despite the failure, and with no flags its Terragrunt would run everything.
pub(super) fn fail(error: &anyhow::Error) {
    let Some(file) = variable("GITHUB_OUTPUT") else {
        return;
    };
    // The error in hand matters more than one in reporting it.
    append(&file, &format!("terragrunt_flags={}\n", terragrunt::STOP)).ok();
    let message = &format!("{error:#}");
    annotate(&Annotation {
        level: "error",
        title: "tfaffected",
        file: None,
        line: None,
        message,
    });
}

/// The runner reads commands from stderr too, which keeps stdout for the result.
fn annotate(annotation: &Annotation<'_>) {
    writeln!(io::stderr(), "{annotation}").ok();
}

/// Named after its content, so that two steps of a job do not overwrite each other's.
fn save(content: &[u8], extension: &str) -> Result<PathBuf> {
    let digest: String = Sha256::digest(content)
        .iter()
        .take(8)
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let folder = variable("RUNNER_TEMP").map_or_else(std::env::temp_dir, PathBuf::from);
    let path = folder.join(format!("tfaffected-{digest}.{extension}"));
    fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}

fn append(file: &str, text: &str) -> Result<()> {
    let opened = OpenOptions::new().append(true).create(true).open(file);
    opened
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {file}"))
}
