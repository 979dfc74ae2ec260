//! `markdown`: a pull-request comment, with what needs a decision first.

mod escape;
mod list;
mod stacks;

pub(super) use escape::{code, prose};
pub(super) use list::shortened;

use self::escape::row;
use self::list::List;
use super::precise;
use super::text::{describe, first_reason};
use super::words::count;
use crate::repo::RepoPath;
use crate::select::{ListedRoot, Report, Skipped, Status};
use crate::warning::{Warning, some_of};

/// GitHub's limit of 65,536 characters, less some room for what a workflow adds.
pub(crate) const COMMENT_BYTES: usize = 64_000;

/// Under GitHub's limit of 1 MiB for a step's summary.
pub(crate) const SUMMARY_BYTES: usize = 1_000_000;

/// The report in at most `bytes`, with paths relative to `start`.
pub(crate) fn report(report: &Report, start: &RepoPath, bytes: usize) -> String {
    let path = |path: &RepoPath| code(&path.relative_to(start));
    let mut gone = Vec::new();
    let mut moved = Vec::new();
    for root in &report.removed {
        match &root.moved_to {
            Some(new) => moved.push(format!("- {} → {}", path(&root.path), path(new))),
            None if root.environments.is_empty() => {
                gone.push(format!("- **{}**", path(&root.path)));
            }
            None => {
                let names = some_of(root.environments.iter().map(|one| code(&one.name)));
                gone.push(format!("- **{}**, in {names}", path(&root.path)));
            }
        }
    }
    for removed in &report.removed_environments {
        let old = code(&removed.name().relative_to(start));
        match removed.successor() {
            Some(new) => moved.push(format!("- {old} → {}", code(&new.relative_to(start)))),
            None => gone.push(format!("- **{old}**, an environment")),
        }
    }

    let headline = headline(report, gone.len(), moved.len());
    let mut text = format!("<!-- tfaffected -->\n### {headline}\n\n");

    // Each section has a share of the size, and the table of roots takes what they leave.
    if !gone.is_empty() {
        text += "> [!CAUTION]\n> **Removed.** No plan covers these. \
                 Their resources stay until they are destroyed from the old commit, in this order.\n\n";
        text += &List::bullets("removed root", gone).render(bytes / 4);
    }
    if !moved.is_empty() {
        text += "> [!IMPORTANT]\n> **Moved.** Do not destroy these.\n\n";
        text += &List::bullets("moved root", moved).render(bytes / 8);
    }
    if !report.warnings.is_empty() {
        let lines = report
            .warnings
            .iter()
            .map(|warning| warning_line(warning, start));
        text += "**Warnings**\n\n";
        text += &List::bullets("warning", lines.collect()).render(bytes / 8);
    }
    text += &stacks::section(report, start, bytes / 4);

    let footer = skipped_section(report, start, bytes / 8) + &footer(report);
    let bytes_left = bytes.saturating_sub(text.len() + footer.len());
    let has_environments = report
        .roots
        .iter()
        .any(|root| !root.environments.is_empty());
    let head = if has_environments {
        "| Wave | Root | Environments | Status | Why |\n| --: | --- | --- | --- | --- |\n"
    } else {
        "| Wave | Root | Status | Why |\n| --: | --- | --- | --- |\n"
    };
    let rows = report.roots.iter().map(|root| {
        let [wave, path, status, why] = root_cells(root, start);
        if has_environments {
            row(&[&wave, &path, &environments_cell(root), &status, &why])
        } else {
            row(&[&wave, &path, &status, &why])
        }
    });
    text += &List::table("root", head, rows.collect()).render(bytes_left);
    text + &footer
}

fn headline(report: &Report, gone: usize, moved: usize) -> String {
    let unchanged = report
        .roots
        .iter()
        .filter(|root| root.status == Status::Unchanged)
        .count();
    let mut text = match report.roots.len() - unchanged {
        _ if let Some(skipped) = &report.skipped => {
            let needed: usize = report.roots.iter().map(needed_plans).sum();
            format!("{needed} to plan, {} skipped", skipped.len())
        }
        0 => "No root affected".to_owned(),
        number => format!("{} affected", count(number, "root")),
    };
    for (number, what) in [
        (gone, "removed"),
        (moved, "moved"),
        (unchanged, "unchanged"),
    ] {
        if number > 0 {
            text += &format!(", {number} {what}");
        }
    }
    text
}

/// One for each affected environment or unit, or for the root if it has neither.
fn needed_plans(root: &ListedRoot) -> usize {
    let is_affected = |listed: &&ListedRoot| listed.status != Status::Unchanged;
    if let Some(units) = &root.units {
        return units.iter().filter(is_affected).count();
    }
    let environments = root.environments.iter().filter(is_affected).count();
    environments.max(usize::from(is_affected(&root)))
}

/// Always folded, since it asks nothing of the reader.
fn skipped_section(report: &Report, start: &RepoPath, bytes: usize) -> String {
    let line = |skipped: &Skipped| {
        let name = skipped.deployment.name().relative_to(start);
        format!("- {}: {}", code(&name), prose(&precise::reason(skipped)))
    };
    let lines = report.skipped.iter().flatten().map(line).collect();
    List::bullets("skipped plan", lines).folded().render(bytes)
}

fn warning_line(warning: &Warning, start: &RepoPath) -> String {
    let mut text = format!("- **{}**", warning.code.name());
    if let Some(file) = &warning.file {
        let mut location = file.relative_to(start);
        if let Some(line) = warning.line {
            location += &format!(":{line}");
        }
        text += &format!(" in {}", code(&location));
    }
    format!("{text}: {}", prose(&warning.message()))
}

/// Each listed environment, with its status if that is not the root's.
fn environments_cell(root: &ListedRoot) -> String {
    some_of(root.environments.iter().map(|listed| {
        let name = code(listed.root.name().environment_or_default());
        if listed.status == root.status {
            name
        } else {
            format!("{name} ({})", listed.status.name())
        }
    }))
}

/// The wave, the root, the status and the reason.
fn root_cells(root: &ListedRoot, start: &RepoPath) -> [String; 4] {
    let mut path = code(&root.root.name().relative_to(start));
    if let Some(units) = root.units.as_ref().filter(|units| !units.is_empty()) {
        let name = |unit: &ListedRoot| code(&unit.root.name().relative_to(root.path()));
        path += &format!(", with {}", some_of(units.iter().map(name)));
    }
    let why = match first_reason(root, |reason| prose(&describe(reason))) {
        Some(reason) => reason,
        None if root.status == Status::Assumed => "see the warnings".to_owned(),
        None => String::new(),
    };
    [
        root.wave.to_string(),
        path,
        root.status.name().to_owned(),
        why,
    ]
}

fn footer(report: &Report) -> String {
    let mut sentences = Vec::new();
    if report.roots.last().is_some_and(|root| root.wave > 1) {
        sentences.push("Apply the waves in order.".to_owned());
    }
    if !report.unmatched.is_empty() {
        let files = count(report.unmatched.len(), "changed file");
        sentences.push(format!("No root uses {files}."));
    }
    if let Some(base) = &report.base {
        sentences.push(format!("Compared with {base:.10}."));
    }
    if sentences.is_empty() {
        return String::new();
    }
    format!("<sub>{}</sub>\n", sentences.join(" "))
}
