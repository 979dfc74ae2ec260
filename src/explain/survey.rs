//! Makes the map of one root at a time.

use rustc_hash::{FxHashMap, FxHashSet};

use super::credentials::without_credentials;
use super::findings::{RootId, Seen};
use super::map::Dependence;
use super::{Call, Changed, EdgeKind, Extent, Findings, Map, Read};
use crate::graph::{Holder, Look, Root, Target, Via};
use crate::load::{Candidate, WrittenCall};
use crate::repo::{RepoPath, Site};
use crate::select::group_dir;

pub(super) struct Survey<'a> {
    pub(super) findings: &'a Findings<'a>,
    pub(super) extent: &'a Extent<'a>,
}

impl Survey<'_> {
    pub(super) fn of_root(&self, id: RootId) -> Map {
        let (findings, is_only_affected) = (self.findings, self.extent.is_only_affected);
        let (root, seen, mut map) = (findings.root(id), findings.seen(id), Map::default());
        let node = map.node(&root.path);
        node.root = Some((root.kind, findings.standing(id)));
        node.group_dir = group_dir(&root.path, &findings.head.rules);
        node.changes = self.changed(
            root.inputs.looks.iter().filter(|look| look.via == Via::Own),
            &seen,
        );
        // What a removed root used is no part of the head's graph.
        let RootId::Present(index) = id else {
            return map;
        };
        let looks = if is_only_affected {
            leading_to_changes(root, &seen)
        } else {
            root.inputs.looks.iter().collect()
        };
        if self.extent.edges.contains(&EdgeKind::Dependencies) {
            let shown = findings
                .dependencies(id)
                .into_iter()
                .filter(|(_, on)| !is_only_affected || findings.passes_on(*on));
            let dependence = |(link, on)| Dependence {
                link,
                on: findings.root(on).path.clone(),
                standing: findings.standing(on),
            };
            node.dependencies = shown.map(dependence).collect();
        }
        if self.extent.edges.contains(&EdgeKind::Calls) {
            self.add_calls(&mut map, &findings.head.roots[index], &looks, &seen);
        }
        if self.extent.edges.contains(&EdgeKind::Reads) {
            self.add_reads(&mut map, id, &looks, &seen);
        }
        map
    }

    /// Without a caller, the paths that a module reads cannot be worked out.
    pub(super) fn of_unused(&self, module: &Candidate) -> Map {
        let (mut map, mut seen) = (Map::default(), Seen::default());
        for (look, change) in self.findings.evidence.changes.hits(&module.root.inputs) {
            seen.by_look.entry(look).or_default().push(change);
        }
        self.add_calls(
            &mut map,
            module,
            &module.root.inputs.looks.iter().collect::<Vec<_>>(),
            &seen,
        );
        map
    }

    fn changed<'l>(
        &self,
        looks: impl IntoIterator<Item = &'l Look>,
        seen: &Seen<'l>,
    ) -> Vec<Changed> {
        let changes = looks
            .into_iter()
            .filter_map(|look| seen.by_look.get(look))
            .flatten();
        changes
            .map(|change| self.findings.changed(*change))
            .collect()
    }

    fn add_calls<'l>(
        &self,
        map: &mut Map,
        candidate: &Candidate,
        looks: &[&'l Look],
        seen: &Seen<'l>,
    ) {
        let mut targets = FxHashMap::<Option<&Site>, Vec<RepoPath>>::default();
        for (look, dir) in looks
            .iter()
            .filter_map(|look| Some((*look, module_of(look)?)))
        {
            map.node(dir).changes.extend(self.changed([look], seen));
            targets
                .entry(look.site.as_ref())
                .or_default()
                .push(dir.clone());
        }
        let calls = candidate.written_calls(&self.findings.head.store);
        let mut calls_at = FxHashMap::<&Site, FxHashSet<_>>::default();
        for call in &calls {
            calls_at
                .entry(&call.site)
                .or_default()
                .insert((&call.name, &call.source));
        }
        for call in &calls {
            let mut targets = targets.get(&Some(&call.site)).cloned().unwrap_or_default();
            // All the calls in a `generate` block or a line of JSON have one position.
            if calls_at
                .get(&call.site)
                .is_some_and(|calls| calls.len() > 1)
            {
                targets.retain(|dir| may_lead_to(call, dir));
            }
            if !(self.extent.is_only_affected && targets.is_empty()) {
                let (name, version) = (call.name.clone(), call.version.clone());
                let source = call.source.as_deref().and_then(without_credentials);
                let shown = Call {
                    site: call.site.clone(),
                    via: call.via,
                    name,
                    source,
                    version,
                    targets,
                };
                map.node(&call.caller).calls.push(shown);
            }
        }
    }

    fn add_reads<'l>(&self, map: &mut Map, id: RootId, looks: &[&'l Look], seen: &Seen<'l>) {
        let (findings, root) = (self.findings, self.findings.root(id));
        let ways = root.inputs.shortest_ways();
        for look in looks
            .iter()
            .filter(|look| look.via != Via::Own && module_of(look).is_none())
        {
            // Without calls, what a module reads is shown as read by the root.
            let mut above = std::iter::successors(ways[look.within.index()].1, |look| {
                ways[look.within.index()].1
            });
            let module =
                above.find(|above| module_of(above).is_some() && !is_laid_over(look, above, root));
            let reader = module
                .and_then(module_of)
                .filter(|_| self.extent.edges.contains(&EdgeKind::Calls));
            let is_probe = match &look.target {
                Target::File(file) => findings.head.store.snapshot.node(file).is_none(),
                Target::Files(files) => findings.head.store.snapshot.node(&files.base).is_none(),
                Target::Upward { .. } | Target::Module(_) => true,
            };
            let link = findings.link(
                look,
                root,
                seen.by_look.get(look).map_or(&[], Vec::as_slice),
            );
            let read = Read {
                link,
                is_probe,
                changes: self.changed([*look], seen),
            };
            map.node(reader.unwrap_or(&root.path)).reads.push(read);
        }
        let watches = findings
            .watches(id)
            .into_iter()
            .filter(|_| !self.extent.is_only_affected);
        for (link, changes) in seen
            .straight
            .iter()
            .cloned()
            .chain(watches.map(|link| (link, Vec::new())))
        {
            let changes = changes
                .into_iter()
                .map(|change| findings.changed(change))
                .collect();
            map.node(&root.path).reads.push(Read {
                link,
                is_probe: false,
                changes,
            });
        }
    }
}

pub(super) fn module_of(look: &Look) -> Option<&RepoPath> {
    if let Target::Module(dir) = &look.target {
        Some(dir)
    } else {
        None
    }
}

/// Whether `look` is written in a file of the unit's own that Terragrunt copies into its `source`.
fn is_laid_over(look: &Look, source: &Look, unit: &Root) -> bool {
    source.via == Via::Source
        && look
            .site
            .as_ref()
            .is_some_and(|site| site.file.dir() == unit.path)
}

/// Whether the source ends in the directory's name, or in something that is no name.
fn may_lead_to(call: &WrittenCall, dir: &RepoPath) -> bool {
    call.source.as_deref().is_none_or(|source| {
        let last = source
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        source.contains("${")
            || (source.starts_with('.') && (last == dir.name() || last.starts_with('.')))
    })
}

fn leading_to_changes<'r>(root: &'r Root, seen: &Seen<'r>) -> Vec<&'r Look> {
    let (openers, mut leading) = (root.inputs.openers(), FxHashSet::<Holder>::default());
    let mut waiting: Vec<Holder> = seen.by_look.keys().map(|look| look.within).collect();
    while let Some(holder) = waiting.pop() {
        if leading.insert(holder) {
            waiting.extend(openers[holder.index()].iter().map(|look| look.within));
        }
    }
    let leads = |look: &&Look| {
        seen.by_look.contains_key(look)
            || look.opens.is_some_and(|holder| leading.contains(&holder))
    };
    root.inputs.looks.iter().filter(leads).collect()
}
