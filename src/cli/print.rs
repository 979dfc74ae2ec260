//! Prints a report in the format that the user chose.

use std::cell::LazyCell;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

use super::console::Console;
use super::formats::ListFormat;
use super::github_step::StepOutputs;
use super::options::{FailureOptions, OnWarning, PrintOptions, RelativeTo, Terminator};
use super::working_dir::WorkingDir;
use crate::output::matrix::{Matrix, Note};
use crate::output::terragrunt::{self, Style};
use crate::output::{json, markdown, text};
use crate::repo::RepoPath;
use crate::select::Report;

/// Prints the warnings and then the roots. Under `--strict`, a warning is an error and no root is printed.
pub(super) fn report(
    mut report: Report,
    options: &PrintOptions,
    on_warning: OnWarning,
    dir: &WorkingDir,
    console: &Console,
) -> Result<()> {
    let start = start_directory(&options.relative_to, &report, dir)?;
    let ends_with_nul = options.terminator == Terminator::Nul;
    // Asking Terragrunt takes time, and most formats do not need the answer.
    let style = LazyCell::new(|| match options.terragrunt_style {
        Some(style) => style,
        None => installed_style(dir),
    });

    if options.format == ListFormat::Terragrunt {
        let roots = report.roots.iter().map(|listed| &*listed.root);
        let is_substituted = !ends_with_nul;
        let mut warnings = terragrunt::warnings(roots.clone(), &start, is_substituted);
        let is_on_disk = |unit: &RepoPath| unit.to_host(&dir.top).exists();
        warnings.extend(terragrunt::not_generated(roots, is_on_disk, *style));
        report.add_warnings(warnings);
    }
    console.warn_or_fail(&report.warnings, on_warning)?;
    if !matches!(options.format, ListFormat::Json | ListFormat::Markdown) {
        note_removed(&report, console);
    }

    if let Some(step) = &options.github_step {
        let flags_start = start_directory(&step.terragrunt_flags, &report, dir)?;
        // The matrix is for other jobs, which start at the top.
        let matrix = Matrix::new(&report, &RepoPath::top(), *style, options.shards);
        if options.format != ListFormat::Matrix {
            explain_matrix(&matrix, options, console);
        }
        let outputs = StepOutputs {
            report: &report,
            start: &start_directory(&step.targets, &report, dir)?,
            terragrunt_flags: &terragrunt_flags(&report, &flags_start, *style),
            matrix: &matrix,
        };
        outputs.write()?;
    }

    match options.format {
        ListFormat::Text if console.is_terminal() && !ends_with_nul => {
            if !report.has_effect() && report.roots.is_empty() {
                console.note("no root is affected");
            }
            console.print_styled(|out| text::table(out, &report, &start))
        }
        ListFormat::Text => console.print(|out| text::paths(out, &report, &start, ends_with_nul)),
        ListFormat::Json => {
            console.print(|out| json::write(out, &json::Report::new(&report, &start)))
        }
        ListFormat::Targets => {
            console.print(|out| writeln!(out, "{}", json::targets(&report, &start)))
        }
        ListFormat::Markdown => {
            let comment = markdown::report(&report, &start, markdown::COMMENT_BYTES);
            console.print(|out| out.write_all(comment.as_bytes()))
        }
        ListFormat::Matrix => {
            let matrix = Matrix::new(&report, &start, *style, options.shards);
            explain_matrix(&matrix, options, console);
            let line = json::for_log(serde_json::to_string(&matrix)?);
            console.print(|out| writeln!(out, "{line}"))
        }
        ListFormat::Terragrunt => {
            let flags = terragrunt_flags(&report, &start, *style);
            console.print(|out| write_flags(out, &flags, *style, options.terminator))
        }
    }
}

/// The directory that printed paths are relative to.
pub(super) fn start_directory(
    relative_to: &RelativeTo,
    report: &Report,
    dir: &WorkingDir,
) -> Result<RepoPath> {
    let typed = match relative_to {
        RelativeTo::CurrentDirectory => return Ok(dir.here()),
        RelativeTo::Top => return Ok(RepoPath::top()),
        RelativeTo::Typed(typed) => typed,
    };
    let start = dir.repo_path(typed)?;
    // A mistyped directory would give flags that match nothing, and Terragrunt would run nothing in silence.
    let present = report.graph.root_paths();
    let removed = report.removed.iter().map(|root| &root.path);
    let holds_root = present.chain(removed).any(|root| start.contains(root));
    if !holds_root && !start.to_host(&dir.top).is_dir() {
        bail!(
            "there is no directory {} for --relative-to. Check its spelling",
            typed.display()
        );
    }
    Ok(start)
}

/// Names the removed roots on stderr, for the formats that have no place for them.
pub(super) fn note_removed(report: &Report, console: &Console) {
    for root in &report.removed {
        let path = &root.path;
        match &root.moved_to {
            Some(new) => console.note(&format!("{path} has moved to {new}")),
            None => console.note(&format!(
                "{path} was removed. Its resources stay until they are destroyed from the old commit"
            )),
        }
    }
}

/// A command that fails inside `$(…)` does not stop the shell, so the output must stop Terragrunt.
pub(super) fn stop_terragrunt(options: &FailureOptions) {
    let end = match options.terragrunt_flags {
        Some(Terminator::Newline) => '\n',
        Some(Terminator::Nul) => '\0',
        None => return,
    };
    write!(io::stdout(), "{}{end}", terragrunt::STOP).ok();
}

fn explain_matrix(matrix: &Matrix, options: &PrintOptions, console: &Console) {
    match &matrix.note {
        Some(Note::Packed(note)) => console.note(note),
        Some(Note::OutOfOrder(note)) if options.order_matters => console.note(note),
        Some(Note::OutOfOrder(_)) | None => {}
    }
}

fn terragrunt_flags(report: &Report, start: &RepoPath, style: Style) -> Vec<String> {
    let roots = report.roots.iter().map(|listed| &*listed.root);
    terragrunt::flags(roots, start, style)
}

fn write_flags(
    out: &mut dyn Write,
    flags: &[String],
    style: Style,
    terminator: Terminator,
) -> io::Result<()> {
    if terminator == Terminator::Newline {
        return writeln!(out, "{}", terragrunt::for_substitution(flags, style));
    }
    for flag in flags {
        write!(out, "{flag}\0")?;
    }
    Ok(())
}

/// Some builds of Terragrunt give no version, so this reads which flags the help names.
fn installed_style(dir: &WorkingDir) -> Style {
    let output = Command::new("terragrunt")
        .args(["run", "--help"])
        .current_dir(&dir.start)
        .stdin(Stdio::null())
        .output();
    let Ok(output) = output else {
        return Style::IncludeDir;
    };
    let help = String::from_utf8_lossy(&output.stdout);
    let filter = help
        .lines()
        .find(|line| line.trim_start().starts_with("--filter "));
    if filter.is_some_and(|line| !line.contains("experiment")) {
        Style::Filter
    } else if help.contains("--queue-include-dir") {
        Style::Queue
    } else {
        Style::IncludeDir
    }
}
