//! Adds up the trials.

use std::collections::BTreeSet;
use std::fmt;

use super::trial::Trial;

/// A heading, and what one trial adds beneath it.
type Column = (&'static str, fn(&Trial) -> usize);

const COLUMNS: [Column; 10] = [
    ("edits", |_| 1),
    ("undone", |trial| usize::from(trial.repair.is_some())),
    ("differed", |trial| trial.differing.len()),
    ("failed", |trial| trial.failing.len()),
    ("missed", |trial| {
        trial.missing_from(&trial.answers.by_default).len()
    }),
    ("empty", |trial| {
        trial.empty_among(&trial.answers.by_default).len()
    }),
    ("missed*", |trial| {
        trial.missing_from(&trial.answers.precise).len()
    }),
    ("empty*", |trial| trial.empty.len()),
    ("checks*", |trial| trial.text_checks),
    ("blocked*", |trial| trial.blocked),
];

pub struct Tally(pub Vec<Trial>);

impl Tally {
    pub fn misses(&self) -> Vec<String> {
        self.0.iter().flat_map(Trial::misses).collect()
    }

    pub fn missed_without(&self, kind: &str) -> usize {
        let mut missed = 0;
        for trial in &self.0 {
            let differing = trial.differing.iter();
            missed += differing
                .filter(|it| trial.answers.rests_on(&it.root, kind))
                .count();
        }
        missed
    }

    /// The share of empty plans in what `--precise` lists. Left out are checks of a text, blocked dependents, and roots
    /// that come or go.
    pub fn empty_percent(&self) -> f64 {
        let empty: usize = self.0.iter().map(|trial| trial.empty.len()).sum();
        let differing: usize = self.0.iter().map(|trial| trial.differing.len()).sum();
        100.0 * empty as f64 / (empty + differing) as f64
    }

    fn write_row(
        &self,
        out: &mut fmt::Formatter<'_>,
        label: &str,
        counts: impl Fn(&Trial) -> bool,
    ) -> fmt::Result {
        write!(out, "{label:<12}")?;
        for (_, count) in COLUMNS {
            let sum: usize = self.0.iter().filter(|trial| counts(trial)).map(count).sum();
            write!(out, "{sum:>9}")?;
        }
        writeln!(out)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for trial in &self.0 {
            for (deployment, reason) in &trial.empty {
                writeln!(out, "{}: empty {deployment}: {reason}", trial.title())?;
            }
        }

        let headings = COLUMNS.map(|(heading, _)| format!("{heading:>9}")).concat();
        writeln!(out, "\n{:<12}{headings}", "edit")?;
        for kind in BTreeSet::from_iter(self.0.iter().map(|trial| trial.edit.kind)) {
            self.write_row(out, kind, |trial| trial.edit.kind == kind)?;
        }
        self.write_row(out, "all", |_| true)?;
        writeln!(
            out,
            "* with --precise. Of its plans {:.1}% were empty.",
            self.empty_percent()
        )?;

        writeln!(out, "\nwithout edges of a kind   missed")?;
        for kind in BTreeSet::from_iter(self.0.iter().flat_map(|trial| trial.answers.edge_kinds()))
        {
            writeln!(out, "{kind:<24}{:>8}", self.missed_without(kind))?;
        }
        Ok(())
    }
}
