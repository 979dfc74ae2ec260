//! A change, seen against an analysis of its head.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::loose::{Declarations, may_be_loose};
use super::{Analysis, history, stale};
use crate::eval::syntax::{Body, Document};
use crate::graph::{Look, Target};
use crate::load::{CONFIG_FILE, Store, names};
use crate::repo::{Change, ChangeKind, RepoPath, Site, Snapshot, Unreadable};
use crate::select::{self, ChangeSet, Evidence, Report, Selection, Status, Touched};
use crate::warning::{Code, Warning, some_of};

/// In the unchanged files of further roots, only faults that can bear on the answer are looked for. To parse the rest
/// as well would double the time of a change that reaches every root.
const THOROUGHLY_CHECKED_ROOTS: usize = 100;

pub(crate) struct Comparison<'a> {
    pub(crate) head: &'a Analysis,
    /// `None` when the user has listed the changes and named no base.
    pub(crate) base: Option<Store>,
    pub(crate) evidence: Evidence,
    /// Each with the root that it is about, if it is about one.
    warnings: Vec<(Option<RepoPath>, Warning)>,
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(
        head: &'a Analysis,
        base: Option<Arc<Snapshot>>,
        changes: Vec<Change>,
        ignores_cosmetic: bool,
    ) -> Self {
        let base = base.map(|snapshot| head.store.beside(snapshot));
        let mut comparison = Self {
            head,
            base,
            evidence: Evidence::default(),
            warnings: Vec::new(),
        };
        let touched = changes
            .into_par_iter()
            .map(|change| comparison.touch(change, ignores_cosmetic))
            .collect();
        comparison.evidence.changes = ChangeSet::new(touched);
        if let Some(base) = &comparison.base {
            (comparison.evidence.history, comparison.warnings) =
                history::compare(head, base, &comparison.evidence.changes);
        }
        comparison.guess_at_loose_files();
        tracing::debug!(
            "{} changed files compared",
            comparison.evidence.changes.files.len()
        );
        comparison
    }

    /// The file at the base and at the head, where it is there and readable.
    pub(crate) fn versions(&self, path: &RepoPath) -> [Option<Arc<Document>>; 2] {
        [self.base.as_ref(), Some(&self.head.store)].map(|store| store?.document(path)?.ok())
    }

    fn touch(&self, change: Change, ignores_cosmetic: bool) -> Touched {
        let (path, head, base) = (
            &change.path,
            &*self.head.store.snapshot,
            self.base.as_ref().map(|base| &*base.snapshot),
        );
        let owner = match (change.kind, base) {
            (ChangeKind::Deleted, Some(base)) if base.node(path).is_some() => {
                names::owner(base, path)
            }
            (ChangeKind::Deleted, _) if names::is_configuration(path.name()) => Some(path.dir()),
            _ => names::owner(head, path),
        };
        let is_cosmetic = ignores_cosmetic
            && !change.differs.existence
            && names::is_hcl(path.name())
            && matches!(self.versions(path), [Some(old), Some(new)] if old.means_the_same_as(&new));
        let is_on_one_side = |dir: &RepoPath| {
            [base, Some(head)]
                .iter()
                .any(|side| side.is_none_or(|side| side.node(dir).is_none()))
        };
        let new_or_gone_dir = change
            .differs
            .existence
            .then(|| path.dir().ancestors().take_while(is_on_one_side).last())
            .flatten();
        Touched {
            owner: owner.filter(|_| !self.head.rules.ignore.covers(path)),
            is_cosmetic,
            new_or_gone_dir,
            change,
        }
    }

    fn guess_at_loose_files(&mut self) {
        let (head, changes) = (self.head, &self.evidence.changes);
        let mut loose: Vec<usize> = (0..changes.files.len())
            .filter(|index| may_be_loose(&changes.files[*index].change.path, &head.rules))
            .collect();
        if loose.is_empty() {
            return;
        }
        // A root at the top owns the variable files of every plain folder, also those that are meant for other roots.
        let is_only_under_top = |look: &Look, change: usize| {
            matches!(&look.target, Target::Module(dir) if dir.is_top())
                && changes.files[change].change.path.as_str().contains('/')
        };
        let hits = head
            .graph
            .roots
            .par_iter()
            .flat_map_iter(|root| changes.hits(&root.inputs));
        let hits = hits.filter(|(look, change)| !is_only_under_top(look, *change));
        let reached: FxHashSet<usize> = hits
            .map(|(_, change)| change)
            .chain(self.evidence.history.reached.par_iter().copied())
            .collect();
        // A cosmetic edit to a root's own file reaches nothing, and is not loose for that.
        loose.retain(|index| !reached.contains(index) && !changes.files[*index].is_cosmetic);
        let declarations = Declarations::new(&head.roots);
        for index in loose {
            let change = &self.evidence.changes.files[index].change;
            let variables = self
                .changed_variables(change)
                .unwrap_or_else(|| declarations.names().map(Into::into).collect());
            let top = head.roots.first().filter(|top| top.root.path.is_top());
            let is_for_top = |name: &&str| {
                top.is_some_and(|top| top.variables().any(|(declared, _)| declared == *name))
            };
            let is_owned = self.evidence.changes.files[index]
                .owner
                .as_ref()
                .is_some_and(RepoPath::is_top);
            let guess = declarations.guess(
                &change.path,
                variables
                    .iter()
                    .map(String::as_str)
                    .filter(|name| !(is_owned && is_for_top(name))),
            );
            if !guess.left_out.is_empty() {
                let message = format!(
                    "this file is taken to be only for the roots that its name or folder suggests, not for {}. \
                     Name its roots in a `watch` block to end the guessing",
                    some_of(
                        guess
                            .left_out
                            .iter()
                            .map(|root| &head.graph.roots[*root].path)
                    )
                );
                self.warnings.push((
                    None,
                    Warning::new(Code::Narrowed, message).in_file(&change.path),
                ));
            }
            for (root, site) in guess.chosen {
                self.evidence
                    .guesses
                    .entry(head.graph.roots[root].path.clone())
                    .or_default()
                    .push((index, site));
            }
        }
    }

    /// The variables whose value differs. `None` when there is no telling which ones the file had.
    fn changed_variables(&self, change: &Change) -> Option<Vec<String>> {
        let [old, new] = self.versions(&change.path);
        let names = |document: &Option<Arc<Document>>| -> Vec<String> {
            document
                .iter()
                .flat_map(|document| document.items())
                .map(|item| item.kind().to_owned())
                .collect()
        };
        if (new.is_none() && change.kind != ChangeKind::Deleted) || (old.is_none() && new.is_none())
        {
            return None;
        }
        let Some((before, after)) = old
            .as_ref()
            .and_then(|old| old.meaning())
            .zip(new.as_ref().and_then(|new| new.meaning()))
        else {
            return Some([names(&old), names(&new)].concat());
        };
        let by_name = |names: Vec<String>, meanings: Vec<Body>| {
            names
                .into_iter()
                .zip(meanings)
                .collect::<rustc_hash::FxHashMap<_, _>>()
        };
        let (before, after) = (by_name(names(&old), before), by_name(names(&new), after));
        Some(
            before
                .keys()
                .chain(after.keys())
                .filter(|name| before.get(*name) != after.get(*name))
                .cloned()
                .collect(),
        )
    }

    pub(crate) fn report(&self, selection: &Selection) -> Report {
        let mut report = select::select(
            &self.head.graph,
            &self.evidence,
            &self.head.rules,
            selection,
        );
        tracing::debug!("{} roots selected", report.roots.len());
        self.describe_stacks(&mut report, selection);
        let in_scope = self
            .warnings
            .iter()
            .filter(|(root, _)| root.as_ref().is_none_or(|root| selection.covers(root)));
        let mut warnings: Vec<Warning> = in_scope.map(|(_, warning)| warning.clone()).collect();
        warnings.extend(self.syntax_warnings(&report));
        warnings.extend(
            report
                .unmatched
                .iter()
                .filter_map(|file| self.unreached(file)),
        );
        warnings.extend(self.missing_base());
        report.add_warnings(warnings);
        report
    }

    /// Of the changed files, and of the files of roots that are listed in their own right.
    fn syntax_warnings(&self, report: &Report) -> Vec<Warning> {
        let head = self.head;
        let listed = report
            .roots
            .iter()
            .filter(|listed| !matches!(listed.status, Status::Dependent | Status::Dependency));
        let listed: Vec<_> = listed
            .filter_map(|listed| {
                Some((
                    listed.status,
                    head.roots.get(head.graph.find(listed.path())?)?,
                ))
            })
            .collect();
        let of_roots =
            listed
                .par_iter()
                .enumerate()
                .flat_map_iter(|(place, (status, candidate))| {
                    let is_thorough =
                        place < THOROUGHLY_CHECKED_ROOTS || *status == Status::Unchanged;
                    let documents = candidate
                        .documents()
                        .filter(move |(_, document)| is_thorough || !document.seems_whole());
                    documents.filter_map(|(path, document)| syntax_warning(path, document))
                });
        let changed = self
            .evidence
            .changes
            .files
            .par_iter()
            .map(|touched| &touched.change.path);
        let loaded = changed.filter(|path| {
            names::is_configuration(path.name()) || names::is_variable_file(path.name())
        });
        let of_changes = loaded.filter_map(|path| match head.store.document(path)? {
            Ok(document) => syntax_warning(&head.store.snapshot.resolve(path).path?, &document),
            Err(Unreadable::TooLarge) => Some(
                Warning::new(Code::Limit, format!("this file {}", Unreadable::TooLarge))
                    .in_file(path),
            ),
            Err(cause) => {
                Some(Warning::new(Code::Unreadable, format!("this file {cause}")).in_file(path))
            }
        });
        of_roots.chain(of_changes).collect()
    }

    fn unreached(&self, file: &RepoPath) -> Option<Warning> {
        let touched = &self.evidence.changes.files[self.evidence.changes.at(file)?];
        let is_test = names::is_inert(file.name()) || names::is_under_tests(file);
        let is_expected = is_test
            || touched.is_cosmetic
            || file.as_str() == CONFIG_FILE
            || self.head.rules.ignore.covers(file);
        let message = "this changed file reaches no root. If one uses it in a way that cannot be seen, name it in a `watch` block";
        (names::is_hcl(file.name()) && !is_expected)
            .then(|| Warning::new(Code::Unreached, message).in_file(file))
    }

    /// Without the old version of a file, removed roots and moved state go unseen.
    fn missing_base(&self) -> Vec<Warning> {
        let changes = self
            .evidence
            .changes
            .files
            .iter()
            .map(|touched| &touched.change);
        let is_deleted_root = |change: &Change| {
            change.kind == ChangeKind::Deleted && names::is_configuration(change.path.name())
        };
        let (files, cure): (Vec<&Change>, _) = match &self.base {
            None => (
                changes.filter(|change| is_deleted_root(change)).collect(),
                "Pass `--base` too",
            ),
            Some(base) => {
                let absent = base.snapshot.absent();
                let may_hold_state = |change: &Change| {
                    self.versions(&change.path)[1]
                        .as_deref()
                        .is_some_and(stale::may_hold_state)
                };
                let matters = |change: &&Change| {
                    absent.contains_key(&change.path)
                        && (is_deleted_root(change) || may_hold_state(change))
                };
                (
                    changes.filter(matters).collect(),
                    "This partial clone lacks it: pass `--fetch`",
                )
            }
        };
        let message = format!(
            "without the old version of this file, a removed root or a moved state may go unreported. {cure}"
        );
        files
            .into_iter()
            .map(|change| Warning::new(Code::NoBase, &message).in_file(&change.path))
            .collect()
    }
}

pub(crate) fn syntax_warning(path: &RepoPath, document: &Document) -> Option<Warning> {
    let fault = document.fault().filter(|fault| !fault.is_limit)?;
    let message = format!(
        "this file does not parse, so only what could be salvaged from it counts: {}. Correct its syntax",
        fault.message
    );
    Some(Warning::new(Code::Unparsable, message).at(&Site {
        file: path.clone(),
        line: fault.line,
    }))
}
