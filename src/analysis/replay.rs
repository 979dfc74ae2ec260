//! A past change, answered both ways under today's configuration.

use std::sync::Arc;

use anyhow::Result;

use super::{Analysis, Comparison, Cosmetic};
use crate::graph::Rules;
use crate::repo::{Change, Snapshot};
use crate::select::{Answers, Selection, Tally};
use crate::warning::Warning;

impl Analysis {
    /// The rules and the configuration file are those of `self`, so that a user can try a rule on the past. The
    /// warnings are those of the default answer.
    pub(crate) fn replay(
        &self,
        base: Option<Arc<Snapshot>>,
        head: Arc<Snapshot>,
        changes: Vec<Change>,
        selection: &Selection,
        cosmetic: Cosmetic,
    ) -> Result<(Tally, Vec<Warning>)> {
        let rules = Rules {
            is_precise: true,
            ..self.rules.clone()
        };
        let then = Self::new(self.store.lending_configuration_to(head), rules)?;
        let mut comparison = Comparison::new(&then, base, changes, cosmetic);
        let precise = comparison.report(selection);
        comparison.evidence.precision = None;
        let default = comparison.report(selection);

        let is_reported = selection.reported_deployments(&then.deployments, &then.rules);
        let answers = Answers {
            default: &default,
            precise: &precise,
        };
        let tally = Tally::of_change(
            &then.deployments,
            &is_reported,
            &comparison.evidence,
            answers,
        );
        Ok((tally, default.warnings))
    }
}
