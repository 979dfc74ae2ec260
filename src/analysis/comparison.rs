//! A change, seen against an analysis of its head.

use std::sync::Arc;

use super::base::Base;
use super::changed_files::{Cosmetic, Sides};
use super::precise::Refiner;
use super::{Analysis, environments, history, loose_changes};
use crate::load::Store;
use crate::repo::{Change, RepoPath, Snapshot};
use crate::select::{self, Entries, Evidence, History, Report, Selection};
use crate::warning::Warning;

pub(crate) struct Comparison<'a> {
    pub(crate) head: &'a Analysis,
    /// `None` when the user has listed the changes and named no base.
    pub(crate) base: Option<Store>,
    pub(crate) evidence: Evidence,
    /// What the base shows to be amiss, each with the root that it is about.
    pub(super) root_warnings: Vec<(RepoPath, Warning)>,
    /// The variable files that were loose before the change.
    pub(super) former_loose_files: Vec<RepoPath>,
    /// Freeing it takes a tenth of a large comparison's time, which a command that then ends can save.
    _discovered_base: Option<Base>,
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(
        head: &'a Analysis,
        base: Option<Arc<Snapshot>>,
        changes: Vec<Change>,
        cosmetic: Cosmetic,
    ) -> Self {
        let base = base.map(|snapshot| head.store.beside(snapshot));
        let sides = Sides {
            base: base.as_ref(),
            head: &head.store,
            rules: &head.rules,
        };
        let changes = sides.describe(changes, cosmetic);

        let mut history = History::default();
        let mut discovered_base = None;
        let mut root_warnings = Vec::new();
        let mut former_loose_files = Vec::new();
        match &base {
            _ if changes.files().is_empty() => {}
            Some(store) => {
                let before = Base::new(head, store, &changes);
                (history, root_warnings) = history::compare(head, &before, store, &changes);
                if before.has_unknown_declarations {
                    environments::add_possible_redefinitions(head, &mut history);
                }
                former_loose_files.clone_from(&before.loose_files);
                discovered_base = Some(before);
            }
            None => {
                former_loose_files = loose_changes::deleted_and_unseen(head, &changes);
                history.former_inputs = loose_changes::possible_inputs(head, &former_loose_files);
                environments::add_possible_redefinitions(head, &mut history);
            }
        }
        tracing::debug!("{} changed files compared", changes.files().len());
        let mut evidence = Evidence {
            changes,
            history,
            precision: None,
        };
        if head.rules.is_precise
            && let (Some(base), Some(base_store)) = (&discovered_base, &base)
        {
            let refiner = Refiner {
                head,
                base,
                base_store,
                evidence: &evidence,
            };
            evidence.precision = Some(refiner.refine());
            tracing::debug!("plans compared");
        }
        Self {
            head,
            base,
            evidence,
            root_warnings,
            former_loose_files,
            _discovered_base: discovered_base,
        }
    }

    pub(crate) fn report(&self, selection: &Selection) -> Report {
        let head = self.head;
        let mut report = select::select(&head.graphs(), &self.evidence, &head.rules, selection);
        tracing::debug!("{} roots selected", report.roots.len());
        self.describe_stacks(&mut report, selection);
        if selection.names_tools || selection.entries == Entries::Environments {
            head.name_tools(&mut report);
        }
        let warnings = self.warnings(&report, selection);
        report.add_warnings(warnings);
        report
    }
}
