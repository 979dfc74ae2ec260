//! Which candidates are roots. That depends on what the others do with them.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::candidate::{Candidate, Claim};
use super::record::Use;
use super::store::Store;
use super::{Layout, names};
use crate::graph::{Rules, Wanted};
use crate::repo::RepoPath;

/// The roots among the candidates for which `is_asked` holds. The rest count only for what they use.
pub(crate) fn roots_among(
    store: &Store,
    rules: &Rules,
    candidates: &[Arc<Candidate>],
    is_asked: impl Fn(&RepoPath) -> bool + Sync,
) -> Vec<Arc<Candidate>> {
    let mut uses = Uses::default();
    candidates.iter().for_each(|candidate| uses.add(candidate));
    let asked = || {
        candidates
            .par_iter()
            .filter(|candidate| is_asked(&candidate.root.path))
    };
    // A module that no root reaches may still be the only caller of a directory with a provider block.
    let is_in_doubt = |candidate: &Arc<Candidate>| {
        candidate.claim == Claim::Provider && uses.allow(store, candidate)
    };
    let (unreached, tested) = match asked().any(is_in_doubt) {
        true => (
            unreached_modules(store, candidates, &uses),
            called_by_tests(store),
        ),
        false => Default::default(),
    };
    unreached.iter().for_each(|module| uses.add(module));
    uses.all.extend(tested.iter().map(|dir| (dir, Use::Called)));

    let standing = |candidate: &Arc<Candidate>| {
        let dir = &candidate.root.path;
        if uses.allow(store, candidate) || rules.roots.names_dir(dir) {
            return Some(candidate.clone());
        }
        // A parent `terragrunt.hcl` may lie in a plain root.
        let weaker =
            Claim::all(store, dir, rules).find(|claim| claim.kind() != candidate.root.kind)?;
        let is_template = uses.has(dir, &[Use::Template]);
        Some(Arc::new(Candidate::evaluate(store, dir, weaker, &[])))
            .filter(|weaker| !is_template && uses.allow(store, weaker))
    };
    asked().filter_map(standing).collect()
}

fn unreached_modules(
    store: &Store,
    candidates: &[Arc<Candidate>],
    uses: &Uses<'_>,
) -> Vec<Candidate> {
    let evaluated: FxHashSet<&RepoPath> = candidates
        .iter()
        .map(|candidate| &candidate.root.path)
        .collect();
    let is_unreached =
        |dir: &&RepoPath| !evaluated.contains(dir) && !uses.has(dir, &[Use::Called, Use::Source]);
    let dirs = store.layout().dirs.par_iter().filter(is_unreached);
    dirs.map(|dir| Candidate::evaluate(store, dir, Claim::Named, &[]))
        .collect()
}

/// The modules that `run` blocks in test files set up.
fn called_by_tests(store: &Store) -> Vec<RepoPath> {
    let Layout { test_files, .. } = store.layout();
    let called = |path: &RepoPath| -> Option<Vec<RepoPath>> {
        let (document, start) = (
            store.document(path)?.ok()?,
            names::nearest_module(&store.snapshot, path)?,
        );
        let runs = document
            .items()
            .filter(|item| item.kind() == "run")
            .filter_map(|item| item.parsed().block());
        let sources = runs
            .flat_map(|run| run.body.blocks("module"))
            .filter_map(|call| call.body.attribute("source")?.value.as_literal());
        // A test may also run the very module that it lies in.
        Some(
            sources
                .filter(|source| source.starts_with('.'))
                .filter_map(|source| start.join(source))
                .filter(|dir| dir.components().any(|name| name.starts_with("test")))
                .collect(),
        )
    };
    test_files.iter().filter_map(called).flatten().collect()
}

#[derive(Default)]
struct Uses<'a> {
    all: FxHashSet<(&'a RepoPath, Use)>,
    linked_files: FxHashSet<&'a RepoPath>,
    depended_on: FxHashSet<&'a RepoPath>,
}

impl<'a> Uses<'a> {
    fn add(&mut self, user: &'a Candidate) {
        let own = &user.root.path;
        self.all.extend(
            user.usage
                .uses
                .iter()
                .filter(|(dir, _)| dir != own)
                .map(|(dir, how)| (dir, *how)),
        );
        self.linked_files.extend(
            user.usage
                .linked_files
                .iter()
                .filter(|file| file.dir() != *own),
        );
        self.depended_on
            .extend(user.root.needs.iter().filter_map(|need| {
                if let Wanted::Dir(dir) = &need.wanted {
                    Some(dir)
                } else {
                    None
                }
            }));
    }

    fn has(&self, dir: &RepoPath, ways: &[Use]) -> bool {
        ways.iter().any(|way| self.all.contains(&(dir, *way)))
    }

    fn is_linked(&self, dir: &RepoPath, names: &[&str]) -> bool {
        !self.linked_files.is_empty()
            && names
                .iter()
                .any(|name| self.linked_files.contains(&dir.child(name)))
    }

    /// Whether the candidate's claim stands.
    fn allow(&self, store: &Store, candidate: &Candidate) -> bool {
        let dir = &candidate.root.path;
        match candidate.claim {
            Claim::Unit if self.has(dir, &[Use::Template]) => false,
            Claim::Unit
                if self.has(dir, &[Use::Included]) || self.is_linked(dir, &names::UNIT_FILES) =>
            {
                self.depended_on.contains(dir) || self.has_work_of_its_own(store, dir)
            }
            Claim::Unit if self.has(dir, &[Use::Read]) => {
                let names_source = candidate
                    .usage
                    .documents
                    .iter()
                    .any(|(_, document)| document.text().contains("source"));
                names_source
                    || self.depended_on.contains(dir)
                    || !store.module(dir).files.is_empty()
            }
            Claim::UnitStack => {
                !self.has(dir, &[Use::Template]) && !self.is_linked(dir, &[names::UNIT_STACK_FILE])
            }
            Claim::Backend { is_empty } => {
                !(self.has(dir, &[Use::Source])
                    || (is_empty && self.has(dir, &[Use::PinnedSource])))
            }
            Claim::Provider
                if self.has(
                    dir,
                    &[Use::Called, Use::Source, Use::PinnedSource, Use::Template],
                ) =>
            {
                false
            }
            Claim::Provider => {
                let module = store.module(dir);
                let is_linked = module
                    .files
                    .iter()
                    .any(|file| file.path.dir() == *dir && self.linked_files.contains(&file.path));
                // Shared files are not kept beside values for one deployment of them.
                let has_own_values = || {
                    module
                        .automatic_variables()
                        .any(|file| !self.linked_files.contains(file))
                };
                !is_linked || has_own_values() || self.has_work_of_its_own(store, dir)
            }
            Claim::Unit | Claim::Stack | Claim::Named => true,
        }
    }

    /// Whether a file that serves nobody else has something to plan.
    fn has_work_of_its_own(&self, store: &Store, dir: &RepoPath) -> bool {
        let module = store.module(dir);
        let mut own = module
            .parts()
            .filter(|part| !self.linked_files.contains(&part.file.path));
        own.any(|part| matches!(part.item.kind(), "resource" | "module"))
    }
}
