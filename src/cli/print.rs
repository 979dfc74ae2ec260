//! Prints a report in the format that the user chose.

use std::cell::LazyCell;
use std::fs;
use std::io::{self, Write};
use std::num::NonZeroU8;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};

use super::console::Console;
use super::formats::ListFormat;
use super::github_step::StepOutputs;
use super::options::{FailureOptions, OnWarning, PrintOptions, RelativeTo, Terminator};
use super::safeguards::note_doubtful_environments;
use super::working_dir::WorkingDir;
use crate::output::matrix::{Matrix, Note};
use crate::output::terragrunt::{self, Style, Terragrunt};
use crate::output::{json, markdown, text};
use crate::repo::RepoPath;
use crate::select::{Report, distinct_roots};
use crate::warning::some_of;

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

    let read = |file: &RepoPath| read_from_checkout(file, dir);
    let terragrunt = || Terragrunt {
        style: *style,
        read: &read,
    };

    let is_on_disk = |unit: &RepoPath| unit.to_host(&dir.top).exists();
    if options.format == ListFormat::Terragrunt {
        let entries = report.in_entries();
        let roots = distinct_roots(&entries.roots);
        let is_substituted = !ends_with_nul;
        let mut warnings = terragrunt::warnings(&roots, &start, is_substituted);
        warnings.extend(terragrunt::not_generated(&roots, is_on_disk, *style));
        warnings.extend(terragrunt::not_generated_outside(
            &roots,
            &entries.graph,
            &start,
            is_on_disk,
        ));
        warnings.extend(terragrunt().exclusions(&roots, &start));
        report.add_warnings(warnings);
    }
    if let Some(step) = &options.github_step {
        let flags_start = start_directory(&step.terragrunt_flags, &report, dir)?;
        let roots = distinct_roots(&report.roots);
        let mut warnings = terragrunt().exclusions(&roots, &flags_start);
        warnings.extend(terragrunt::not_generated_outside(
            &roots,
            &report.graph,
            &flags_start,
            is_on_disk,
        ));
        report.add_warnings(warnings);
    }
    console.warn_or_fail(&report.warnings, on_warning)?;
    if !matches!(options.format, ListFormat::Json | ListFormat::Markdown) {
        note_removed(&report, console);
        if console.is_terminal() {
            note_skipped(&report, console);
        }
    }

    let entries = report.in_entries();
    if let Some(step) = &options.github_step {
        let flags_start = start_directory(&step.terragrunt_flags, &report, dir)?;
        // The matrix is for other jobs, which start at the top.
        let matrix = Matrix::new(&entries, &RepoPath::top(), terragrunt(), options.shards);
        let waves = match step.waves {
            Some(count) => Some(wave_matrices(&report, count, terragrunt(), options)?),
            None => None,
        };
        if options.format != ListFormat::Matrix {
            explain_matrix(&matrix, &entries, options, console);
        }
        let outputs = StepOutputs {
            report: &report,
            entries: &entries,
            start: &start_directory(&step.targets, &report, dir)?,
            terragrunt_flags: &terragrunt_flags(&entries, &flags_start, terragrunt()),
            matrix: &matrix,
            waves: waves.as_deref(),
        };
        outputs.write()?;
    }

    match options.format {
        ListFormat::Text if console.is_terminal() && !ends_with_nul => {
            if !entries.has_effect() && entries.roots.is_empty() {
                console.note("no root is affected");
            }
            console.print_styled(|out| text::table(out, &entries, &start))
        }
        ListFormat::Text => console.print(|out| text::paths(out, &entries, &start, ends_with_nul)),
        ListFormat::Json => {
            console.print(|out| json::write(out, &json::Report::new(&report, &start)))
        }
        ListFormat::Targets => {
            console.print(|out| writeln!(out, "{}", json::targets(&entries, &start)))
        }
        ListFormat::Markdown => {
            let comment = markdown::report(&report, &start, markdown::COMMENT_BYTES);
            console.print(|out| out.write_all(comment.as_bytes()))
        }
        ListFormat::Matrix => {
            let matrix = Matrix::new(&entries, &start, terragrunt(), options.shards);
            explain_matrix(&matrix, &entries, options, console);
            let line = json::for_log(serde_json::to_string(&matrix)?);
            console.print(|out| writeln!(out, "{line}"))
        }
        ListFormat::Terragrunt => {
            let flags = terragrunt_flags(&entries, &start, terragrunt());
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

fn note_skipped(report: &Report, console: &Console) {
    let roots = report.skipped_roots();
    let paths: Vec<&RepoPath> = roots
        .iter()
        .filter_map(|of_root| Some(&of_root.first()?.deployment.path))
        .collect();
    if !paths.is_empty() {
        console.note(&format!(
            "skipped, since no plan can differ: {}",
            some_of(paths)
        ));
    }
}

/// Names the removed roots on stderr, for the formats that have no place for them.
///
/// An environment that is removed on its own has a warning, unless it has only been renamed.
pub(super) fn note_removed(report: &Report, console: &Console) {
    for root in &report.removed {
        let path = &root.path;
        if let Some(new) = &root.moved_to {
            console.note(&format!("{path} has moved to {new}"));
            continue;
        }
        let mut what = format!("{path} was removed");
        if !root.environments.is_empty() {
            let names = some_of(root.environments.iter().map(|one| &one.name));
            what += &format!(", with its environments: {names}");
        }
        console.note(&format!(
            "{what}. Its resources stay until they are destroyed from the old commit"
        ));
    }
    for removed in &report.removed_environments {
        if let Some(new) = removed.successor() {
            console.note(&format!("{} has moved to {new}", removed.name()));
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

/// A matrix for each of `count` waves. The last ones may be empty, but no root may be left over.
fn wave_matrices(
    report: &Report,
    count: NonZeroU8,
    terragrunt: Terragrunt<'_>,
    options: &PrintOptions,
) -> Result<Vec<Matrix>> {
    let count = u32::from(count.get());
    let needed = report.in_entries().last_wave();
    if needed > count {
        bail!(
            "these roots need {needed} waves, and the workflow has jobs for {count}. Add jobs and raise `waves`, or apply them in one job with `tfaffected run`"
        );
    }
    let matrix = |wave| {
        Matrix::new(
            &report.only_wave(wave).in_entries(),
            &RepoPath::top(),
            terragrunt,
            options.shards,
        )
    };
    Ok((1..=count).map(matrix).collect())
}

fn explain_matrix(matrix: &Matrix, report: &Report, options: &PrintOptions, console: &Console) {
    let listed = report.roots.iter().map(|listed| &*listed.root);
    note_doubtful_environments(listed, &report.environments, console);
    match &matrix.note {
        Some(Note::Packed(note)) => console.note(note),
        Some(Note::OutOfOrder(note)) if options.order_matters => console.note(note),
        Some(Note::OutOfOrder(_)) | None => {}
    }
}

fn terragrunt_flags(report: &Report, start: &RepoPath, terragrunt: Terragrunt<'_>) -> Vec<String> {
    terragrunt.flags(&distinct_roots(&report.roots), &report.graph, start)
}

/// `None` also for a link that leads out of the repository, since parts of the text may be printed.
fn read_from_checkout(file: &RepoPath, dir: &WorkingDir) -> Option<String> {
    let real = file.to_host(&dir.top).canonicalize().ok()?;
    if !real.starts_with(dir.top.canonicalize().ok()?) {
        return None;
    }
    Some(String::from_utf8_lossy(&fs::read(real).ok()?).into_owned())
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
