//! Whether changes reach a root by its own inputs, and by which chains.

use super::{Evidence, MOST_REASONS, Reason, Status, Step};
use crate::graph::{Graph, Look, Root, Target, Via, Watch};
use crate::repo::RepoPath;

/// What selects one root.
#[derive(Clone, Debug)]
pub(crate) struct Selected {
    pub(crate) status: Status,
    pub(crate) reasons: Vec<Reason>,
    pub(crate) more_reasons: usize,
}

/// A change that reaches a root, and the last step on its way.
pub(crate) struct Reach<'a> {
    pub(crate) change: usize,
    pub(crate) last: Last<'a>,
}

pub(crate) enum Last<'a> {
    Look(&'a Look),
    /// A rule or a guess, which leads from the root straight to the file.
    Step(Step),
}

impl Reach<'_> {
    fn is_guess(&self) -> bool {
        matches!(
            self.last,
            Last::Step(Step {
                via: Via::Variable | Via::Limit,
                ..
            })
        )
    }
}

impl Step {
    /// The step for `look`, on a chain that ends in `file`. The root's own directory is no step.
    pub(crate) fn of(look: &Look, file: &RepoPath) -> Option<Self> {
        let target = if let Target::Upward { .. } = look.target {
            Target::File(file.clone())
        } else {
            look.target.clone()
        };
        (look.via != Via::Own).then(|| Self {
            via: look.via,
            site: look.site.clone(),
            target,
        })
    }
}

/// A `watch` with the changes that it matches and, when it is not for all, whether it is for each root.
pub(crate) struct Watched<'a> {
    watch: &'a Watch,
    changes: Vec<usize>,
    roots: Option<Vec<usize>>,
}

impl Evidence {
    pub(crate) fn watched<'a>(&self, watches: &'a [Watch], graph: &Graph) -> Vec<Watched<'a>> {
        let watched = watches.iter().map(|watch| {
            let changes = (0..self.changes.files.len())
                .filter(|index| watch.files.covers(&self.changes.files[*index].change.path))
                .collect();
            Watched {
                watch,
                changes,
                roots: watch.roots.as_ref().map(|roots| graph.named_by(roots)),
            }
        });
        watched
            .filter(|watched| !watched.changes.is_empty())
            .collect()
    }

    /// Every way in which a change reaches the root at `index`.
    pub(crate) fn reaches<'a>(
        &self,
        index: usize,
        root: &'a Root,
        watched: &[Watched<'_>],
    ) -> Vec<Reach<'a>> {
        let straight = |change: usize, via, site| {
            let target = Target::File(self.changes.files[change].change.path.clone());
            Reach {
                change,
                last: Last::Step(Step { via, site, target }),
            }
        };
        let mut reaches: Vec<Reach<'a>> = self.looks_that_see(root);
        for Watched { watch, changes, .. } in watched.iter().filter(|watched| {
            watched
                .roots
                .as_ref()
                .is_none_or(|roots| roots.binary_search(&index).is_ok())
        }) {
            reaches.extend(
                changes
                    .iter()
                    .map(|change| straight(*change, Via::Watch, watch.site.clone())),
            );
        }
        let guesses = self.guesses.get(&root.path).into_iter().flatten();
        reaches.extend(
            guesses.map(|(change, site)| straight(*change, Via::Variable, Some(site.clone()))),
        );
        if reaches.is_empty() && root.cut_short.is_some() {
            reaches.extend(
                (0..self.changes.files.len())
                    .map(|change| straight(change, Via::Limit, root.cut_short.clone())),
            );
        }
        reaches
    }

    pub(super) fn looks_that_see<'a>(&self, root: &'a Root) -> Vec<Reach<'a>> {
        self.changes
            .hits(&root.inputs)
            .into_iter()
            .map(|(look, change)| Reach {
                change,
                last: Last::Look(look),
            })
            .collect()
    }

    pub(super) fn select_by(&self, root: &Root, reaches: &[Reach<'_>]) -> Option<Selected> {
        let status = match reaches.iter().map(Reach::is_guess).min()? {
            _ if self.history.added.contains(&root.path) => Status::Added,
            true => Status::Assumed,
            false => Status::Changed,
        };
        let ways = root.inputs.shortest_ways();
        let length = |reach: &Reach<'_>| match reach.last {
            Last::Look(look) => ways[look.within.index()].0 + usize::from(look.via != Via::Own),
            Last::Step(_) => 1,
        };
        let mut shortest: Vec<(bool, usize, &Reach<'_>)> = reaches
            .iter()
            .map(|reach| (reach.is_guess(), length(reach), reach))
            .collect();
        shortest.sort_by_key(|(is_guess, length, reach)| (reach.change, *is_guess, *length));
        shortest.dedup_by_key(|(.., reach)| reach.change);
        shortest.sort_by_key(|(is_guess, length, reach)| (*is_guess, *length, reach.change));
        let reasons = shortest.iter().take(MOST_REASONS).map(|(.., reach)| {
            let change = &self.changes.files[reach.change].change;
            let mut via: Vec<Step> = match &reach.last {
                Last::Step(step) => vec![step.clone()],
                Last::Look(last) => {
                    let looks =
                        std::iter::successors(Some(*last), |look| ways[look.within.index()].1);
                    looks
                        .filter_map(|look| Step::of(look, &change.path))
                        .collect()
                }
            };
            via.reverse();
            Reason {
                file: change.path.clone(),
                change: change.kind,
                via,
                omitted_steps: 0,
            }
        });
        Some(Selected {
            status,
            reasons: reasons.collect(),
            more_reasons: shortest.len().saturating_sub(MOST_REASONS),
        })
    }
}
