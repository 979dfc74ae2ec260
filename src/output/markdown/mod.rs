//! `markdown`: a pull-request comment, with what needs a decision first.

mod escape;
mod list;
mod stacks;

pub(crate) use escape::{code, prose, row};
pub(crate) use list::List;

use super::text::describe;
use crate::repo::RepoPath;
use crate::select::{ListedRoot, RemovedRoot, Report, Status};
use crate::warning::Warning;

/// GitHub's limit of 65,536 characters, less some room for what a workflow adds.
pub(crate) const COMMENT_BYTES: usize = 64_000;

/// Under GitHub's limit of 1 MiB for a step's summary.
pub(crate) const SUMMARY_BYTES: usize = 1_000_000;

/// The report in at most `bytes`, with paths relative to `start`.
pub(crate) fn report(report: &Report, start: &RepoPath, bytes: usize) -> String {
    let path = |path: &RepoPath| code(&path.relative_to(start));
    let (moved, gone): (Vec<&RemovedRoot>, _) = report
        .removed
        .iter()
        .partition(|root| root.moved_to.is_some());
    let mut text = format!(
        "<!-- tfaffected -->\n### {}\n\n",
        headline(report, gone.len(), moved.len())
    );

    if !gone.is_empty() {
        text += "> [!CAUTION]\n> **Removed.** No plan covers these. \
                 Their resources stay until they are destroyed from the old commit, in this order.\n\n";
        let lines = gone
            .iter()
            .map(|root| format!("- **{}**", path(&root.path)))
            .collect();
        text += &List {
            noun: "removed root",
            head: "",
            lines,
        }
        .render(bytes / 4);
    }
    if !moved.is_empty() {
        text += "> [!IMPORTANT]\n> **Moved.** Do not destroy these.\n\n";
        let line = |root: &&RemovedRoot| {
            Some(format!(
                "- {} → {}",
                path(&root.path),
                path(root.moved_to.as_ref()?)
            ))
        };
        text += &List {
            noun: "moved root",
            head: "",
            lines: moved.iter().filter_map(line).collect(),
        }
        .render(bytes / 8);
    }
    if !report.warnings.is_empty() {
        text += "**Warnings**\n\n";
        let lines = report
            .warnings
            .iter()
            .map(|warning| warning_line(warning, start))
            .collect();
        text += &List {
            noun: "warning",
            head: "",
            lines,
        }
        .render(bytes / 8);
    }
    text += &stacks::section(report, start, bytes / 4);

    let footer = footer(report);
    let line = |root: &ListedRoot| {
        row(&[
            root.wave.to_string(),
            path(root.path()),
            root.status.name().into(),
            why(root),
        ])
    };
    let head = "| Wave | Root | Status | Why |\n| --: | --- | --- | --- |\n";
    let roots = List {
        noun: "root",
        head,
        lines: report.roots.iter().map(line).collect(),
    };
    text += &roots.render(bytes.saturating_sub(text.len() + footer.len()));
    text + &footer
}

/// Such as "1 root" or "2 roots".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn headline(report: &Report, gone: usize, moved: usize) -> String {
    let unchanged = report
        .roots
        .iter()
        .filter(|root| root.status == Status::Unchanged)
        .count();
    let affected = match report.roots.len() - unchanged {
        0 => "No root affected".to_owned(),
        number => format!("{} affected", count(number, "root")),
    };
    let others = [
        (gone, "removed"),
        (moved, "moved"),
        (unchanged, "unchanged"),
    ]
    .into_iter();
    others
        .filter(|(number, _)| *number > 0)
        .fold(affected, |text, (number, what)| {
            format!("{text}, {number} {what}")
        })
}

fn warning_line(warning: &Warning, start: &RepoPath) -> String {
    let line = warning
        .line
        .map(|line| format!(":{line}"))
        .unwrap_or_default();
    let place = warning
        .file
        .as_ref()
        .map(|file| format!(" in {}", code(&(file.relative_to(start) + &line))));
    format!(
        "- **{}**{}: {}",
        warning.code.name(),
        place.unwrap_or_default(),
        prose(&warning.message)
    )
}

fn why(root: &ListedRoot) -> String {
    let Some(reason) = root.reasons.first() else {
        return if root.status == Status::Assumed {
            "see the warnings"
        } else {
            ""
        }
        .to_owned();
    };
    match root.reasons.len() - 1 + root.more_reasons {
        0 => prose(&describe(reason)),
        more => format!("{} (and {more} more)", prose(&describe(reason))),
    }
}

fn footer(report: &Report) -> String {
    let has_waves = report.roots.last().is_some_and(|root| root.wave > 1);
    let sentences = [
        has_waves.then(|| "Apply the waves in order.".to_owned()),
        (!report.unmatched.is_empty()).then(|| {
            format!(
                "No root uses {}.",
                count(report.unmatched.len(), "changed file")
            )
        }),
        report
            .base
            .as_ref()
            .map(|base| format!("Compared with {base:.10}.")),
    ];
    match sentences
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
    {
        none if none.is_empty() => none,
        some => format!("<sub>{some}</sub>\n"),
    }
}
