//! Compares the answers with the plans.

use std::collections::BTreeSet;
use std::fmt;

use super::answer::Answer;
use super::edit::Edit;

pub struct Trial {
    pub seed: u64,
    pub edit: Edit,
    /// How many roots were planned.
    pub roots: usize,
    pub differing: BTreeSet<String>,
    pub answer: Answer,
}

impl Trial {
    fn missing_from(&self, listed: &BTreeSet<&str>) -> Vec<&str> {
        self.differing
            .iter()
            .map(String::as_str)
            .filter(|root| !listed.contains(root))
            .collect()
    }

    fn missed(&self) -> Vec<&str> {
        self.missing_from(&self.answer.listed())
    }

    fn missed_precisely(&self) -> Vec<&str> {
        self.missing_from(&self.answer.listed_precisely())
    }

    fn extra_in<'a>(&self, listed: BTreeSet<&'a str>) -> Vec<&'a str> {
        listed
            .into_iter()
            .filter(|root| !self.differing.contains(*root))
            .collect()
    }

    fn extra(&self) -> Vec<&str> {
        self.extra_in(self.answer.listed())
    }

    fn describe(&self, fault: &str, roots: &[&str]) -> Option<String> {
        let Self {
            seed,
            edit: Edit { kind, detail },
            ..
        } = self;
        (!roots.is_empty())
            .then(|| format!("seed {seed}, {kind} {detail}: {fault} {}", roots.join(" ")))
    }
}

pub struct Tally(pub Vec<Trial>);

impl Tally {
    pub fn misses(&self) -> Vec<String> {
        self.0
            .iter()
            .filter_map(|trial| {
                let by_default = trial.describe("missed", &trial.missed());
                by_default
                    .or_else(|| trial.describe("missed with --precise", &trial.missed_precisely()))
            })
            .collect()
    }

    pub fn missed_without(&self, kind: &str) -> usize {
        self.0
            .iter()
            .map(|trial| trial.missing_from(&trial.answer.listed_without(kind)).len())
            .sum()
    }

    fn write_row(
        &self,
        out: &mut fmt::Formatter<'_>,
        label: &str,
        counts: impl Fn(&str) -> bool,
    ) -> fmt::Result {
        let columns: [fn(&Trial) -> usize; 7] = [
            |_| 1,
            |it| it.roots,
            |it| it.differing.len(),
            |it| it.missed().len(),
            |it| it.extra().len(),
            |it| it.missed_precisely().len(),
            |it| it.extra_in(it.answer.listed_precisely()).len(),
        ];
        let sum = |column| {
            self.0
                .iter()
                .filter(|trial| counts(trial.edit.kind))
                .map(column)
                .sum::<usize>()
        };
        writeln!(
            out,
            "{label:<12}{}",
            columns.map(|column| format!("{:>8}", sum(column))).concat()
        )
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in self
            .0
            .iter()
            .filter_map(|trial| trial.describe("extra", &trial.extra()))
        {
            writeln!(out, "{line}")?;
        }
        writeln!(
            out,
            "\nedit           count   plans  differ  missed   extra  missed   extra (the last two with --precise)"
        )?;
        for kind in BTreeSet::from_iter(
            self.0
                .iter()
                .map(|trial| trial.edit.kind)
                .filter(|&kind| kind != Edit::UNDO),
        ) {
            self.write_row(out, kind, |other| other == kind)?;
        }
        self.write_row(out, "all edits", |kind| kind != Edit::UNDO)?;
        self.write_row(out, Edit::UNDO, |kind| kind == Edit::UNDO)?;
        writeln!(out, "\nwithout edges of a kind   missed")?;
        for kind in BTreeSet::from_iter(self.0.iter().flat_map(|trial| trial.answer.edge_kinds())) {
            writeln!(out, "{kind:<24}{:>8}", self.missed_without(kind))?;
        }
        Ok(())
    }
}
