//! The warnings about a change that need more than the graph.

use rayon::prelude::*;

use super::changed_files::document_at;
use super::{Comparison, loose_changes};
use crate::dialect;
use crate::eval::syntax::{Document, Item};
use crate::graph::ChangedFile;
use crate::names;
use crate::repo::{ChangeKind, RepoPath, Site, Unreadable};
use crate::select::{ListedRoot, Report, Selection, Status};
use crate::warning::{Code, Warning};

/// Past this many listed roots, only the blocks that loading has parsed are checked in unchanged files. To parse the
/// rest as well would double the time of a change that reaches every root.
const THOROUGHLY_CHECKED_ROOTS: usize = 100;

impl Comparison<'_> {
    pub(super) fn warnings(&self, report: &Report, selection: &Selection) -> Vec<Warning> {
        let mut warnings = self.syntax_of_listed_roots(report);
        warnings.extend(self.syntax_of_changed_files());
        for (root, warning) in &self.root_warnings {
            if selection.covers(root) {
                warnings.push(warning.clone());
            }
        }
        warnings.extend(self.narrowed_guesses());
        warnings.extend(
            report
                .unmatched
                .iter()
                .filter_map(|file| self.unreached(file)),
        );
        warnings.extend(self.missing_old_versions());
        warnings.extend(self.nothing_to_compare_with());
        warnings
    }

    fn nothing_to_compare_with(&self) -> Option<Warning> {
        const CAUSE: &str =
            "a precise answer needs a base to compare with, so this is the default answer";
        let has_changes = !self.evidence.changes.files().is_empty();
        (self.head.rules.is_precise && self.base.is_none() && has_changes)
            .then(|| Warning::new(Code::NoBase, CAUSE).with_cure("Pass `--base` too"))
    }

    /// For the roots that are listed in their own right.
    fn syntax_of_listed_roots(&self, report: &Report) -> Vec<Warning> {
        let is_in_own_right =
            |listed: &&ListedRoot| !matches!(listed.status, Status::Dependent | Status::Dependency);
        let listed: Vec<&ListedRoot> = report.roots.iter().filter(is_in_own_right).collect();
        let of_root = |(position, listed): (usize, &ListedRoot)| {
            let Some(id) = self.head.graph.find(listed.path()) else {
                return Vec::new();
            };
            let is_thorough =
                position < THOROUGHLY_CHECKED_ROOTS || listed.status == Status::Unchanged;
            self.head.loaded[id]
                .whole
                .documents()
                .filter(|(_, document)| is_thorough || document.has_shown_fault())
                .filter_map(|(path, document)| syntax_warning(path, document))
                .collect()
        };
        listed
            .into_par_iter()
            .enumerate()
            .flat_map_iter(of_root)
            .collect()
    }

    fn syntax_of_changed_files(&self) -> Vec<Warning> {
        let store = &self.head.store;
        let is_meant_to_parse = |path: &RepoPath| {
            let name = path.name();
            let is_loaded = names::is_configuration(name)
                || names::is_variable_file(name)
                || names::is_terramate_file(name);
            is_loaded && !is_sample(path)
        };
        let of_file = |path: &RepoPath| match dialect::code_at(store, path)? {
            Ok(code) => syntax_warning(&store.snapshot.resolve(path).path?, &code.document),
            Err(cause) => {
                let code = match cause {
                    Unreadable::TooLarge => Code::Limit,
                    _ => Code::Unreadable,
                };
                let mut warning = Warning::new(code, format!("this file {cause}"));
                warning.cure = cause.cure().map(str::to_owned);
                Some(warning.in_file(path))
            }
        };
        let paths = self
            .evidence
            .changes
            .files()
            .par_iter()
            .map(ChangedFile::path);
        paths
            .filter(|path| is_meant_to_parse(path))
            .filter_map(of_file)
            .collect()
    }

    fn narrowed_guesses(&self) -> Vec<Warning> {
        let changes = &self.evidence.changes;
        let loose = self.head.loose_files.iter().chain(&self.former_loose_files);
        let mut ids: Vec<_> = loose.filter_map(|path| changes.at(path)).collect();
        ids.sort_unstable();
        ids.dedup();
        let files: Vec<&ChangedFile> = ids.into_iter().map(|id| &changes[id]).collect();
        loose_changes::narrowing_warnings(self.head, &files)
    }

    /// `path` has changed and selects no root, which is a surprise only for HCL that is meant to be loaded.
    fn unreached(&self, path: &RepoPath) -> Option<Warning> {
        let changes = &self.evidence.changes;
        let file = &changes[changes.at(path)?];
        let is_expected = !names::is_hcl(path.name())
            || names::is_inert(path.name())
            || names::is_under_tests(path)
            || is_sample(path)
            || names::is_other_tools_hcl(path.name())
            || path.components().next() == Some(names::TERRAMATE_TRIGGERS)
            || (file.kind == ChangeKind::Deleted && self.base.is_some())
            || self.head.rules.ignore.covers(path)
            || file.is_cosmetic
            || file.changed_keys.as_ref().is_some_and(Vec::is_empty);
        if is_expected {
            return None;
        }
        let cure = if names::is_module_file(path.name()) {
            "If its directory is a root, name that under `roots`. If a root uses it in a way that cannot be seen, \
             name it in a `watch` block"
        } else {
            "If one uses it in a way that cannot be seen, name it in a `watch` block"
        };
        let warning = Warning::new(Code::Unreached, "this changed file reaches no root");
        Some(warning.with_cure(cure).in_file(path))
    }

    /// Without the old version of a file, removed roots and moved state go unseen.
    fn missing_old_versions(&self) -> Vec<Warning> {
        const CAUSE: &str = "without the old version of this file, a removed root or a moved state may go unreported";
        let withheld = self.base.as_ref().map(|base| base.snapshot.withheld());
        let mut warnings = Vec::new();
        for file in self.evidence.changes.files() {
            let path = file.path();
            let may_have_been_root =
                file.kind == ChangeKind::Deleted && names::is_configuration(path.name());
            let cure = match &withheld {
                None if may_have_been_root => "Pass `--base` too",
                Some(withheld)
                    if let Some(cause) = withheld.get(path)
                        && (may_have_been_root || self.may_hold_state(path)) =>
                {
                    match cause {
                        Unreadable::Absent => "This partial clone lacks it: pass `--fetch`",
                        _ => {
                            "Git has it only as ciphertext or as a pointer: compare the two versions yourself"
                        }
                    }
                }
                _ => continue,
            };
            warnings.push(
                Warning::new(Code::NoBase, CAUSE)
                    .with_cure(cure)
                    .in_file(path),
            );
        }
        warnings
    }

    fn may_hold_state(&self, path: &RepoPath) -> bool {
        let document = document_at(&self.head.store, path);
        document.is_some_and(|document| document.items().any(may_say_where_state_is))
    }
}

/// If a root loads such a file after all, its faults are reported for that root.
fn is_sample(file: &RepoPath) -> bool {
    let is_values = names::is_variable_file(file.name());
    names::is_in_samples(&file.dir()) || (is_values && names::is_scaffold_file(file.name()))
}

fn may_say_where_state_is(item: Item<'_>) -> bool {
    match item.kind() {
        "remote_state" | "generate" => true,
        "terraform" => item.parsed().block().is_some_and(|terraform| {
            let mut blocks = terraform.body.blocks.iter();
            blocks.any(|block| matches!(&*block.kind, "backend" | "cloud"))
        }),
        _ => false,
    }
}

pub(crate) fn syntax_warning(path: &RepoPath, document: &Document) -> Option<Warning> {
    let fault = document.fault().filter(|fault| !fault.is_limit)?;
    let cause = format!(
        "this file does not parse, so only what could be salvaged from it counts: {}",
        fault.message
    );
    let site = Site {
        file: path.clone(),
        line: fault.line,
    };
    Some(
        Warning::new(Code::Unparsable, cause)
            .with_cure("Correct its syntax")
            .at(&site),
    )
}
