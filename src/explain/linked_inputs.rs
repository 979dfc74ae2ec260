//! A deployment's inputs as links, each with the changes that it sees. `why` and `graph` both start from these.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Guess, Link};
use crate::graph::{ChangeId, ChangeSet, Deployment, FileSet, Hit, Input, Via, Watched};
use crate::repo::Site;
use crate::select::Evidence;

pub(super) struct LinkedInput<'a> {
    pub(super) input: &'a Input,
    pub(super) link: Link,
    pub(super) changes: Vec<ChangeId>,
}

impl LinkedInput<'_> {
    /// Whether it is shown even when it leads to no change.
    pub(super) fn is_listed(&self) -> bool {
        // A root has an input for every variable that a loose file sets, and each is only a guess.
        !self.input.is_incidental && self.input.via != Via::Variable
    }
}

/// The inputs of `deployment` in their order, then those that it had only at the base.
pub(super) fn of<'a>(deployment: &'a Deployment, evidence: &'a Evidence) -> Vec<LinkedInput<'a>> {
    let hits = without_needless(evidence.hits(deployment));
    let mut changes_of = FxHashMap::<&Input, Vec<ChangeId>>::default();
    for hit in &hits {
        changes_of.entry(hit.input).or_default().push(hit.change);
    }

    let linker = Linker::new(deployment, &evidence.changes);
    let mut linked = Vec::new();
    for input in deployment.inputs.iter() {
        let changes = changes_of.remove(input).unwrap_or_default();
        linked.extend(linker.links_for(input, changes));
    }
    for hit in &hits {
        if let Some(changes) = changes_of.remove(hit.input) {
            linked.extend(linker.links_for(hit.input, changes));
        }
    }
    linked
}

/// An incidental input is worth showing only for a change that nothing else explains.
fn without_needless(mut hits: Vec<Hit<'_>>) -> Vec<Hit<'_>> {
    let listed = hits.iter().filter(|hit| !hit.input.is_incidental);
    let explained: FxHashSet<(ChangeId, bool)> =
        listed.map(|hit| (hit.change, hit.input.is_guess)).collect();
    // A guess explains no more than another guess.
    let is_explained = |hit: &Hit<'_>| {
        explained.contains(&(hit.change, false))
            || explained.contains(&(hit.change, hit.input.is_guess))
    };
    hits.retain(|hit| !hit.input.is_incidental || !is_explained(hit));
    hits
}

struct Linker<'a> {
    changes: &'a ChangeSet,
    /// Where a path has an unknown part.
    wildcards: FxHashSet<(&'a Option<Site>, Via)>,
}

impl<'a> Linker<'a> {
    fn new(deployment: &'a Deployment, changes: &'a ChangeSet) -> Self {
        let inputs = deployment.inputs.iter();
        let wildcards = inputs
            .filter(|input| input.files.has_unknown_part())
            .map(|input| (&input.site, input.via))
            .collect();
        Self { changes, wildcards }
    }

    fn links_for(&self, input: &'a Input, mut changes: Vec<ChangeId>) -> Vec<LinkedInput<'a>> {
        changes.sort_unstable();
        changes.dedup();
        let mut link = Link::of_input(input);
        match (&input.files, changes.as_slice()) {
            (FileSet::Watched(watched), _) => {
                return self.links_for_watch(input, watched, &changes);
            }
            // A search leads to where a file came or went.
            (FileSet::Search(_), [only]) => link.target = self.changes[*only].path().to_string(),
            // A module that a partly unknown source leads to has an exact path. The search for it has the wildcard.
            (FileSet::Module(_), _) if self.wildcards.contains(&(&input.site, input.via)) => {
                link.guess = Some(Guess::Wildcard);
            }
            _ => {}
        }
        vec![LinkedInput {
            input,
            link,
            changes,
        }]
    }

    /// A link for each changed file, and one for each glob.
    fn links_for_watch(
        &self,
        input: &'a Input,
        Watched(globs): &Watched,
        changes: &[ChangeId],
    ) -> Vec<LinkedInput<'a>> {
        let link_to = |target: String, changes: Vec<ChangeId>| LinkedInput {
            input,
            link: Link {
                target,
                ..Link::of_input(input)
            },
            changes,
        };
        let mut linked = Vec::new();
        for &change in changes {
            linked.push(link_to(
                self.changes[change].path().to_string(),
                vec![change],
            ));
        }
        for glob in globs.texts() {
            linked.push(link_to(glob.clone(), Vec::new()));
        }
        linked
    }
}
