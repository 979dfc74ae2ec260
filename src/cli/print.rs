//! Prints a report in the format that the user chose.

use std::cell::LazyCell;
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};

use super::args::at_least_one;
use super::console::Console;
use super::place::Place;
use super::session::heed_warnings;
use crate::ci::StepOutputs;
use crate::output::matrix::{Matrix, Note};
use crate::output::terragrunt::{self, Style};
use crate::output::{json, markdown, text};
use crate::repo::RepoPath;
use crate::select::Report;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub(super) struct PrintArgs {
    /// How to print the roots
    #[arg(short, long, value_enum, default_value_t)]
    pub(super) format: Format,
    /// Which flags `--format terragrunt` prints
    #[arg(long, value_name = "STYLE", value_enum, default_value_t)]
    pub(super) terragrunt_style: StyleChoice,
    /// Print paths relative to DIR
    #[arg(long, value_name = "DIR")]
    pub(super) relative_to: Option<PathBuf>,
    /// End each path or flag with NUL, for `xargs -0`
    #[arg(short = '0', long)]
    pub(super) null: bool,
    /// Make a matrix of at most N jobs; roots joined by dependencies share a job
    #[arg(long, value_name = "N", value_parser = at_least_one::<NonZeroUsize>)]
    pub(super) shards: Option<NonZeroUsize>,
    /// Also write GitHub's step outputs, job summary and annotations
    #[arg(long)]
    pub(super) github_output: bool,
    /// The roots will be planned and never applied.
    #[arg(skip)]
    pub(super) is_for_plans: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(super) enum Format {
    /// One path a line; on a terminal, a table with status and reason
    #[default]
    Text,
    /// The whole report, with reasons
    Json,
    /// A JSON array of paths on one line
    Targets,
    /// Flags that make Terragrunt run exactly the listed units
    Terragrunt,
    /// A GitHub job matrix on one line, with an entry for each root, group or shard
    Matrix,
    /// A pull-request comment
    Markdown,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum StyleChoice {
    /// Ask the `terragrunt` on PATH; `include-dir` without one
    #[default]
    Auto,
    /// Up to Terragrunt 0.84
    IncludeDir,
    /// From 0.73 until `--filter`
    Queue,
    /// From 0.97
    Filter,
}

impl StyleChoice {
    pub(super) fn resolve(self, place: &Place) -> Style {
        match self {
            Self::Auto => installed_style(place),
            Self::IncludeDir => Style::IncludeDir,
            Self::Queue => Style::Queue,
            Self::Filter => Style::Filter,
        }
    }
}

/// Some builds give no version, so this reads which flags the help names.
fn installed_style(place: &Place) -> Style {
    let help = Command::new("terragrunt")
        .args(["run", "--help"])
        .current_dir(&place.start)
        .stdin(Stdio::null())
        .output();
    let help = help
        .map(|help| String::from_utf8_lossy(&help.stdout).into_owned())
        .unwrap_or_default();
    let filter = help
        .lines()
        .find(|line| line.trim_start().starts_with("--filter "));
    match filter.is_some_and(|line| !line.contains("experiment")) {
        true => Style::Filter,
        false if help.contains("--queue-include-dir") => Style::Queue,
        false => Style::IncludeDir,
    }
}

impl PrintArgs {
    /// The directory that printed paths are relative to.
    pub(super) fn start(&self, place: &Place, report: &Report) -> Result<RepoPath> {
        let Some(typed) = &self.relative_to else {
            return Ok(
                if matches!(self.format, Format::Text | Format::Terragrunt) {
                    place.here()
                } else {
                    RepoPath::top()
                },
            );
        };
        let dir = place.repo_path(typed)?;
        // A mistyped directory would give flags that match nothing, and Terragrunt would run nothing in silence.
        let mut roots = report
            .graph
            .roots
            .iter()
            .map(|root| &root.path)
            .chain(report.removed.iter().map(|root| &root.path));
        if !dir.to_host(&place.top).is_dir() && !roots.any(|root| dir.contains(root)) {
            bail!(
                "there is no directory {} for --relative-to. Check its spelling",
                typed.display()
            );
        }
        Ok(dir)
    }
}

/// Prints the warnings and then the roots. Under `--strict`, a warning is an error and no root is printed.
pub(super) fn report(
    mut report: Report,
    args: &PrintArgs,
    is_strict: bool,
    place: &Place,
    console: &Console,
) -> Result<()> {
    if args.shards.is_some() && args.format != Format::Matrix && !args.github_output {
        bail!("--shards divides a matrix. Pass `--format matrix` or `--github-output` with it");
    }
    let start = args.start(place, &report)?;
    let style = LazyCell::new(|| args.terragrunt_style.resolve(place));
    if args.format == Format::Terragrunt {
        let roots = report.roots.iter().map(|listed| &*listed.root);
        let mut warnings = terragrunt::warnings(roots.clone(), &start, !args.null);
        let is_on_disk = |unit: &RepoPath| unit.to_host(&place.top).exists();
        warnings.extend(terragrunt::not_generated(roots, is_on_disk, *style));
        report.add_warnings(warnings);
    }
    heed_warnings(&report, is_strict, console)?;
    if !matches!(args.format, Format::Json | Format::Markdown) {
        name_removed(&report, console);
    }
    if args.github_output {
        write_step_outputs(&report, args, *style, place, console)?;
    }
    match args.format {
        Format::Text if console.is_terminal() && !args.null => {
            if !report.has_effect() && report.roots.is_empty() {
                console.note("no root is affected");
            }
            console.print_styled(|out| text::table(out, &report, &start))
        }
        Format::Text => console.print(|out| text::paths(out, &report, &start, args.null)),
        Format::Json => console.print(|out| json::write(out, &json::Report::new(&report, &start))),
        Format::Targets => console.print(|out| writeln!(out, "{}", json::targets(&report, &start))),
        Format::Markdown => console.print(|out| {
            out.write_all(markdown::report(&report, &start, markdown::COMMENT_BYTES).as_bytes())
        }),
        Format::Matrix => {
            let matrix = Matrix::new(&report, &start, *style, args.shards);
            explain_matrix(&matrix, args, console);
            console.print(|out| writeln!(out, "{}", json::for_log(serde_json::to_string(&matrix)?)))
        }
        Format::Terragrunt => {
            let flags = terragrunt::flags(
                report.roots.iter().map(|listed| &*listed.root),
                &start,
                *style,
            );
            console.print(|out| match args.null {
                true => flags.iter().try_for_each(|flag| write!(out, "{flag}\0")),
                false => writeln!(out, "{}", terragrunt::for_substitution(&flags, *style)),
            })
        }
    }
}

/// Each output starts where its format does, but the matrix is for other jobs and so ignores `--relative-to`.
fn write_step_outputs(
    report: &Report,
    args: &PrintArgs,
    style: Style,
    place: &Place,
    console: &Console,
) -> Result<()> {
    let start = |format| {
        PrintArgs {
            format,
            ..args.clone()
        }
        .start(place, report)
    };
    let flags = terragrunt::flags(
        report.roots.iter().map(|listed| &*listed.root),
        &start(Format::Terragrunt)?,
        style,
    );
    let matrix = Matrix::new(report, &RepoPath::top(), style, args.shards);
    if args.format != Format::Matrix {
        explain_matrix(&matrix, args, console);
    }
    StepOutputs {
        report,
        start: &start(Format::Targets)?,
        terragrunt_flags: &flags,
        matrix: &matrix,
    }
    .write()
}

fn explain_matrix(matrix: &Matrix, args: &PrintArgs, console: &Console) {
    match &matrix.note {
        Some(Note::OutOfOrder(_)) if args.is_for_plans => {}
        Some(Note::Packed(note) | Note::OutOfOrder(note)) => console.note(note),
        None => {}
    }
}

/// For the formats that have no place for them.
pub(super) fn name_removed(report: &Report, console: &Console) {
    for root in &report.removed {
        console.note(&match &root.moved_to {
            Some(new) => format!("{} has moved to {new}", root.path),
            None => {
                format!("{} was removed. Its resources stay until they are destroyed from the old commit", root.path)
            }
        });
    }
}

/// A command that fails inside `$(…)` does not stop the shell, so the output must stop Terragrunt.
pub(super) fn stop_terragrunt(args: &PrintArgs) {
    if args.format == Format::Terragrunt {
        write!(
            std::io::stdout(),
            "{}{}",
            terragrunt::STOP,
            if args.null { '\0' } else { '\n' }
        )
        .ok();
    }
}

/// The mistake may be in `--format terragrunt` itself, so any word like it counts.
pub(super) fn stop_terragrunt_after_usage_error(words: &[OsString]) {
    let words: Vec<_> = words
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy().to_lowercase())
        .collect();
    let is_like_it = |word: &str| {
        word.contains("terragrunt")
            || word == "tg"
            || strsim::damerau_levenshtein(word, "terragrunt") <= 3
    };
    if words
        .iter()
        .take_while(|word| *word != "--")
        .any(|word| is_like_it(word.rsplit('=').next().unwrap_or_default()))
    {
        let null = words.iter().any(|word| word == "-0" || word == "--null");
        stop_terragrunt(&PrintArgs {
            format: Format::Terragrunt,
            null,
            ..PrintArgs::default()
        });
    }
}
