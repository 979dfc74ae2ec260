//! `markdown`: a pull-request comment, with what needs a decision first.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::results::{Name, Plan, Status, Warning};
use super::{Results, verb};
use crate::output::markdown::{COMMENT_BYTES, code, prose, shortened};
use crate::output::words::count;

/// How much of the results a comment shows.
#[derive(Clone, Copy)]
struct Detail {
    /// The most entries in a section.
    entries: usize,
    /// The most changes or errors for an entry.
    lines: usize,
}

/// From the fullest comment to the barest. The first that fits is printed, so changes are left out before any root is.
const DETAILS: [Detail; 8] = [
    Detail {
        entries: usize::MAX,
        lines: 500,
    },
    Detail {
        entries: usize::MAX,
        lines: 50,
    },
    Detail {
        entries: usize::MAX,
        lines: 10,
    },
    Detail {
        entries: usize::MAX,
        lines: 2,
    },
    Detail {
        entries: usize::MAX,
        lines: 0,
    },
    Detail {
        entries: 100,
        lines: 0,
    },
    Detail {
        entries: 10,
        lines: 0,
    },
    Detail {
        entries: 0,
        lines: 0,
    },
];

pub(crate) fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    for detail in DETAILS {
        let text = detail.render(results);
        if text.len() <= COMMENT_BYTES {
            return out.write_all(text.as_bytes());
        }
    }
    Ok(())
}

impl Detail {
    fn render(self, results: &Results) -> String {
        let mut text = format!("<!-- tfaffected plan -->\n### {}\n\n", results.headline());
        text += &caution(results);

        let removed = results
            .removed
            .iter()
            .map(|name| format!("- **{}**\n", spell(name)));
        text += &self.section(
            "Removed: no plan covers these, and their resources stay until they are destroyed",
            removed.collect(),
        );
        text += &self.section("Failed", self.entries(results.with_status(Status::Failed)));

        let mut changing: Vec<&Plan> = results.with_status(Status::Changes).collect();
        changing.sort_by_key(|plan| Reverse(plan.losses()));
        text += &self.section("Changes", self.entries(changing));
        text += &self.section(
            "Not planned",
            self.entries(results.with_status(Status::Skipped)),
        );

        let (settled, provisional): (Vec<&Plan>, Vec<&Plan>) = results
            .with_status(Status::Clean)
            .partition(|plan| plan.read_old_state_of.is_empty());
        text += &self.section("No changes yet", self.entries(provisional));
        text += &self.section(
            "Warnings",
            results.warnings.iter().map(warning_entry).collect(),
        );
        if !settled.is_empty() {
            text += &format!(
                "<details><summary>{} with no changes</summary>\n\n{}\n</details>\n",
                count(settled.len(), "plan"),
                shortened(self.entries(settled), self.entries, "")
            );
        }
        text
    }

    fn section(self, title: &str, entries: Vec<String>) -> String {
        if entries.is_empty() {
            return String::new();
        }
        format!("#### {title}\n\n{}\n", shortened(entries, self.entries, ""))
    }

    fn entries<'a>(self, plans: impl IntoIterator<Item = &'a Plan>) -> Vec<String> {
        plans.into_iter().map(|plan| self.entry(plan)).collect()
    }

    fn entry(self, plan: &Plan) -> String {
        let mut text = format!("- {}", spell(&plan.name));
        match &plan.reason {
            Some(reason) if plan.status == Status::Failed => text += &format!(": {}", code(reason)),
            Some(reason) => text += &format!(": {}", prose(reason)),
            None if plan.losses() > 0 => text += &format!(": **{}**", plan.tally()),
            None if !plan.changes.is_empty() => text += &format!(": {}", plan.tally()),
            None => {}
        }
        text += "\n";
        if let Some(caveat) = plan.caveat(spell) {
            text += &format!("  - {caveat}\n");
        }

        let mut lines = Vec::new();
        for error in &plan.errors {
            lines.push(format!("  - {}\n", code(error)));
        }
        for (position, change) in plan.changes.iter().enumerate() {
            let action = prose(verb(&change.action));
            let address = code(&change.address);
            if position < plan.losses() {
                lines.push(format!("  - **{action}** {address}\n"));
            } else {
                lines.push(format!("  - {action} {address}\n"));
            }
        }
        text + &shortened(lines, self.lines, "  ")
    }
}

fn spell(name: &Name) -> String {
    code(&name.to_string())
}

fn caution(results: &Results) -> String {
    let mut resources: usize = 0;
    let mut plans = 0;
    for plan in results.roots.iter().filter(|plan| plan.losses() > 0) {
        resources = resources.saturating_add(plan.losses());
        plans += 1;
    }
    if plans == 0 {
        return String::new();
    }
    format!(
        "> [!CAUTION]\n> **{} would be destroyed or replaced**, by {}.\n\n",
        count(resources, "resource"),
        count(plans, "plan")
    )
}

fn warning_entry(warning: &Warning) -> String {
    let place = match (&warning.file, warning.line) {
        (Some(file), Some(line)) => format!(" in {}", code(&format!("{file}:{line}"))),
        (Some(file), None) => format!(" in {}", code(file)),
        (None, _) => String::new(),
    };
    format!(
        "- {}{place}: {}\n",
        code(&warning.code),
        prose(&warning.message)
    )
}
