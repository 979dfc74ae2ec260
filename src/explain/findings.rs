//! What a change does to every root, whether or not `list` would report that root.

use rustc_hash::FxHashMap;

use super::{Changed, Link, Standing};
use crate::analysis::{Analysis, Comparison};
use crate::graph::{Look, Root, Rules, Target, Via};
use crate::repo::{Globs, RepoPath};
use crate::select::{self, Dependents, Evidence, Last, Selection, Status, Watched};

/// A root by its index in the graph, or among those that have left their place or their state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum RootId {
    Present(usize),
    Vacated(usize),
}

/// The changes that reach one root by its own inputs, as indexes into the change set.
#[derive(Default)]
pub(super) struct Seen<'a> {
    pub(super) by_look: FxHashMap<&'a Look, Vec<usize>>,
    /// By a rule or a guess.
    pub(super) straight: Vec<(Link, Vec<usize>)>,
}

pub(crate) struct Findings<'a> {
    pub(super) head: &'a Analysis,
    pub(super) evidence: &'a Evidence,
    pub(super) dependents: Dependents,
    statuses: Vec<Status>,
    is_excluded: Vec<bool>,
    watched: Vec<Watched<'a>>,
    /// For each watch, the roots that it names.
    watchers: Vec<Option<Vec<usize>>>,
    stranded: FxHashMap<usize, Vec<(Link, RootId)>>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(comparison: &'a Comparison<'a>, dependents: Dependents) -> Self {
        let (head, evidence) = (comparison.head, &comparison.evidence);
        let (graph, rules, vacated) = (&head.graph, &head.rules, &evidence.history.vacated);
        let everywhere = Selection {
            paths: vec![RepoPath::top()],
            dependents,
            ..Selection::default()
        };
        let report = select::select(
            graph,
            evidence,
            &Rules {
                exclude: Globs::default(),
                ..rules.clone()
            },
            &everywhere,
        );
        let status_of: FxHashMap<_, _> = report
            .roots
            .iter()
            .map(|listed| (listed.path(), listed.status))
            .collect();
        let mut stranded = FxHashMap::<_, Vec<_>>::default();
        for (root, old, dependency) in select::stranded_dependencies(graph, vacated, &rules.depends)
        {
            let link = Link::of_dependency(&graph.roots[root], &dependency, &vacated[old]);
            stranded
                .entry(root)
                .or_default()
                .push((link, RootId::Vacated(old)));
        }
        Self {
            head,
            evidence,
            dependents,
            statuses: graph
                .roots
                .iter()
                .map(|root| *status_of.get(&root.path).unwrap_or(&Status::Unchanged))
                .collect(),
            is_excluded: everywhere
                .reported(graph, rules)
                .into_iter()
                .map(|is_reported| !is_reported)
                .collect(),
            watched: evidence.watched(&rules.watches, graph),
            watchers: rules
                .watches
                .iter()
                .map(|watch| Some(graph.named_by(watch.roots.as_ref()?)))
                .collect(),
            stranded,
        }
    }

    pub(super) fn find(&self, path: &RepoPath) -> Option<RootId> {
        self.head
            .graph
            .find(path)
            .map(RootId::Present)
            .or_else(|| self.removed().find(|id| self.root(*id).path == *path))
    }

    pub(super) fn removed(&self) -> impl Iterator<Item = RootId> {
        let vacated = (0..self.evidence.history.vacated.len()).map(RootId::Vacated);
        vacated.filter(|id| self.head.graph.find(&self.root(*id).path).is_none())
    }

    /// The roots at the head, then the removed ones.
    pub(super) fn all(&self) -> impl Iterator<Item = RootId> {
        (0..self.statuses.len())
            .map(RootId::Present)
            .chain(self.removed())
    }

    pub(super) fn root(&self, id: RootId) -> &'a Root {
        match id {
            RootId::Present(index) => &self.head.graph.roots[index],
            RootId::Vacated(index) => &self.evidence.history.vacated[index],
        }
    }

    pub(super) fn standing(&self, id: RootId) -> Standing {
        let path = &self.root(id).path;
        let removed = || {
            self.evidence
                .history
                .removed
                .iter()
                .find(|removed| removed.path == *path)
        };
        match self.head.graph.find(path) {
            Some(index) => Standing::Present(self.statuses[index]),
            None => Standing::Removed(removed().and_then(|removed| removed.moved_to.clone())),
        }
    }

    /// Whether a change reaches it other than through a dependency.
    pub(super) fn is_reached(&self, id: RootId) -> bool {
        match id {
            RootId::Present(index) => self.statuses[index] <= Status::Assumed,
            RootId::Vacated(_) => true,
        }
    }

    pub(super) fn is_excluded(&self, id: RootId) -> bool {
        match id {
            RootId::Present(index) => self.is_excluded[index],
            RootId::Vacated(_) => !self
                .evidence
                .history
                .removed
                .iter()
                .any(|root| root.path == self.root(id).path),
        }
    }

    /// The roots that it depends on, sorted by where it says so. Those that it asks for in vain are among them.
    pub(super) fn dependencies(&self, id: RootId) -> Vec<(Link, RootId)> {
        let RootId::Present(index) = id else {
            return Vec::new();
        };
        let present = self
            .head
            .graph
            .dependencies_of(index)
            .map(|(other, dependency)| {
                let other = RootId::Present(other);
                (
                    Link::of_dependency(self.root(id), dependency, self.root(other)),
                    other,
                )
            });
        let mut all: Vec<_> = present
            .chain(self.stranded.get(&index).into_iter().flatten().cloned())
            .collect();
        all.sort_unstable();
        all.dedup_by(|a, b| a.0 == b.0);
        all
    }

    /// Whether depending on `other` is enough to be selected.
    pub(super) fn passes_on(&self, other: RootId) -> bool {
        match self.dependents {
            Dependents::All => {
                self.standing(other) != Standing::UNCHANGED || self.is_reached(other)
            }
            Dependents::Direct => self.is_reached(other),
            Dependents::None => false,
        }
    }

    pub(super) fn seen(&self, id: RootId) -> Seen<'a> {
        let (root, mut seen) = (self.root(id), Seen::default());
        let RootId::Present(index) = id else {
            let hits = self.evidence.changes.hits(&root.inputs);
            hits.into_iter()
                .for_each(|(look, change)| seen.by_look.entry(look).or_default().push(change));
            return seen;
        };
        for reach in self.evidence.reaches(index, root, &self.watched) {
            match reach.last {
                Last::Look(look) => seen.by_look.entry(look).or_default().push(reach.change),
                Last::Step(step) => match (Link::of_step(&step), seen.straight.last_mut()) {
                    (link, Some((last, changes))) if link == *last => changes.push(reach.change),
                    (link, _) => seen.straight.push((link, vec![reach.change])),
                },
            }
        }
        seen
    }

    /// The globs of the `watch` rules that apply to it.
    pub(super) fn watches(&self, id: RootId) -> Vec<Link> {
        let RootId::Present(index) = id else {
            return Vec::new();
        };
        let watches = self.head.rules.watches.iter().zip(&self.watchers);
        let applying = watches.filter(|(_, roots)| {
            roots
                .as_ref()
                .is_none_or(|roots| roots.binary_search(&index).is_ok())
        });
        let globs = applying
            .flat_map(|(watch, _)| watch.files.texts().iter().map(move |glob| (watch, glob)));
        globs
            .map(|(watch, glob)| Link {
                site: watch.site.clone(),
                via: Via::Watch,
                target: glob.clone(),
                guess: None,
            })
            .collect()
    }

    /// The link for `look`. An upward search leads to where a file came or went, if one did.
    pub(super) fn link(&self, look: &Look, root: &Root, changes: &[usize]) -> Link {
        let link = Link::of_look(look, root);
        match (&look.target, changes) {
            (Target::Upward { .. }, [only]) => Link {
                target: self.changed(*only).file.to_string(),
                ..link
            },
            _ => link,
        }
    }

    pub(super) fn changed(&self, change: usize) -> Changed {
        let change = &self.evidence.changes.files[change].change;
        Changed {
            file: change.path.clone(),
            kind: change.kind,
        }
    }
}
