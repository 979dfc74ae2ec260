//! One wave of an answer.

use std::collections::BTreeSet;

use super::report::Report;
use super::selection::Entries;
use crate::graph::DeploymentName;

impl Report {
    /// The last wave of its roots; 0 when there is none.
    pub(crate) fn last_wave(&self) -> u32 {
        self.roots.iter().map(|root| root.wave).max().unwrap_or(0)
    }

    /// The same answer with only the [entries](Self::in_entries) of `wave`.
    pub(crate) fn only_wave(&self, wave: u32) -> Self {
        let entries = self.in_entries();
        let in_wave = entries.roots.iter().filter(|entry| entry.wave == wave);
        let names: BTreeSet<DeploymentName> = in_wave.map(|entry| entry.root.name()).collect();

        let mut report = self.clone();
        if self.entries == Entries::Environments {
            for root in &mut report.roots {
                root.environments
                    .retain(|one| names.contains(&one.root.name()));
            }
            report.earlier_waves = wave.saturating_sub(1);
        }
        report.roots.retain(|root| {
            let has_entry = self.entries == Entries::Environments && !root.environments.is_empty();
            has_entry || names.contains(&root.root.name())
        });
        report
    }
}
