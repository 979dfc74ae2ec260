//! One answer from comparisons with several commits, each of which speaks only for some deployments.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use super::answer::{Graphs, by_root, graph_warnings, list, spread_and_filter, warnings_of};
use super::direct::Selected;
use super::evidence::Evidence;
use super::groups::Groups;
use super::report::{ListedRoot, RemovedRoot, Report, Status};
use super::selection::{Dependents, Selection};
use super::spread::{self, Selections};
use super::unite::unite_namesakes;
use crate::graph::{DeploymentName, Graph, Order, RootKind, Rules};
use crate::warning::Code;

#[derive(Default)]
pub(crate) struct Outstanding {
    /// Each as a comparison that speaks for it lists it.
    compared: Vec<ListedRoot>,
    /// All that any comparison lists, and the units that it lists of those.
    reached: BTreeSet<DeploymentName>,
    /// Those that are listed whatever the comparisons say.
    insisted: BTreeMap<DeploymentName, Status>,
    /// What is removed, and the warnings.
    rest: Report,
}

impl Outstanding {
    /// `status` is for when no comparison lists it.
    pub(crate) fn insist_on(&mut self, name: DeploymentName, status: Status) {
        self.insisted.insert(name, status);
    }

    /// Takes what `report` says of the deployments with these `names`.
    pub(crate) fn add(&mut self, report: Report, names: &BTreeSet<DeploymentName>) {
        let mut report = report.by_environment();
        for listed in report.roots {
            let name = listed.root.name();
            let units = listed.units.iter().flatten();
            self.reached.extend(units.map(|unit| unit.root.name()));
            if names.contains(&name) {
                self.compared.push(listed);
            }
            self.reached.insert(name);
        }

        if let Some(mut skipped) = report.skipped {
            skipped.retain(|one| names.contains(&one.deployment.name()));
            self.rest.skipped.get_or_insert_default().extend(skipped);
        }

        for mut root in report.removed {
            // The record has no entry for a unit, so its stack speaks for it.
            let deployments = match &root.stack {
                Some(stack) => vec![DeploymentName::of_root(stack)],
                None => root.deployments(),
            };
            if !deployments.iter().any(|name| names.contains(name)) {
                continue;
            }
            let mut is_kept = deployments.iter().map(|name| names.contains(name));
            root.environments.retain(|_| is_kept.next() == Some(true));
            self.add_removed(root);
        }
        report
            .removed_environments
            .retain(|removed| names.contains(&removed.name()));
        self.rest
            .removed_environments
            .extend(report.removed_environments);

        // These are about changed files, most of which have been applied long since.
        report
            .warnings
            .retain(|warning| !matches!(warning.code, Code::Unreached | Code::Narrowed));
        self.rest.add_warnings(report.warnings);
    }

    /// The environments of one root may have been applied at different commits.
    fn add_removed(&mut self, root: RemovedRoot) {
        match self
            .rest
            .removed
            .iter_mut()
            .find(|other| other.path == root.path)
        {
            Some(earlier) => {
                earlier.environments.extend(root.environments);
                earlier.environments.sort_by(|a, b| a.name.cmp(&b.name));
                earlier.moved_to = earlier.moved_to.take().or(root.moved_to);
            }
            None => self.rest.removed.push(root),
        }
    }

    /// Takes a removed deployment as moved, even if no comparison can tell any more.
    pub(crate) fn note_move(&mut self, old: &DeploymentName, new: &DeploymentName) {
        for root in &mut self.rest.removed {
            if root.path == old.root && new.root != old.root {
                root.moved_to.get_or_insert_with(|| new.root.clone());
            }
        }
        for removed in &mut self.rest.removed_environments {
            if removed.name() == *old && removed.moved_to.is_none() {
                removed.moved_to = new.environment.clone();
            }
        }
    }

    /// Takes a root whose directory is gone as removed, even if no comparison has found it.
    pub(crate) fn note_absence(
        &mut self,
        name: &DeploymentName,
        moved_to: Option<&DeploymentName>,
    ) {
        if !self.rest.removed.iter().any(|root| root.path == name.root) {
            self.rest.removed.push(RemovedRoot {
                path: name.root.clone(),
                kind: RootKind::Terraform,
                stack: None,
                moved_to: moved_to.map(|new| new.root.clone()),
                environments: Vec::new(),
            });
        }
    }

    pub(crate) fn into_report(
        mut self,
        graphs: &Graphs,
        rules: &Rules,
        selection: &Selection,
    ) -> Report {
        // The record has whole stacks.
        let (roots, deployments) = (&graphs.roots, &graphs.environments);
        let united = unite_namesakes(std::mem::take(&mut self.compared).into_iter());
        let mut compared: BTreeMap<DeploymentName, ListedRoot> = united
            .into_iter()
            .map(|listed| (listed.root.name(), listed))
            .collect();
        let with_dependents = |mut selected: Selections| {
            spread::add_dependents(
                deployments,
                &Evidence::default(),
                rules,
                selection.dependents,
                &|_| true,
                &mut selected,
            );
            selected
        };
        let following_units =
            self.following_units(&compared, &graphs.deployments, rules, selection);
        let own = deployments
            .deployments
            .map(|_, deployment| compared.get(&deployment.name()).map(Selected::of));
        let insisted = with_dependents(deployments.deployments.map(|_, deployment| {
            let status = self.insisted.get(&deployment.name());
            status.map(|status| Selected::without_reason(*status))
        }));
        // After a revert, a dependent's own commit may show no change although its dependency is applied again.
        let following = with_dependents(
            own.map(|_, own| own.clone().filter(|own| own.status < Status::Dependent)),
        );

        let mut selected = deployments.deployments.map(|id, deployment| {
            if own[id].is_some() {
                own[id].clone()
            } else if following[id].is_some() && self.reached.contains(&deployment.name()) {
                following[id].clone()
            } else {
                insisted[id].clone()
            }
        });
        let no_more_dependents = Selection {
            dependents: Dependents::None,
            ..selection.clone()
        };
        spread_and_filter(
            deployments,
            &Evidence::default(),
            rules,
            &no_more_dependents,
            None,
            &mut selected,
        );
        let mut warnings = graph_warnings(roots, deployments, rules, &selected);

        let groups = Groups::new(roots, rules);
        let nothing = roots.deployments.map(|_, _| None);
        let with_whole_stacks = Graphs {
            roots: roots.clone(),
            environments: deployments.clone(),
            deployments: deployments.clone(),
        };
        let mut listed = by_root(
            &with_whole_stacks,
            list(deployments, selected, &groups),
            nothing,
            |_| false,
            &groups,
        );
        for root in &mut listed {
            // A comparison also knows which parts of a stack are affected, but that holds only if nothing else is.
            if let Some(id) = deployments.find_named(&root.root.name())
                && insisted[id].is_none()
                && following[id]
                    .as_ref()
                    .is_none_or(|it| it.status < Status::Dependent)
                && let Some(detailed) = compared.remove(&root.root.name())
            {
                *root = ListedRoot {
                    depends_on: std::mem::take(&mut root.depends_on),
                    guessed_dependencies: std::mem::take(&mut root.guessed_dependencies),
                    ..detailed
                };
            }
        }
        let is_reported = selection.reported(&graphs.deployments, rules);
        for root in &mut listed {
            if root.units.is_none() {
                root.list_every_unit(&graphs.deployments, &is_reported, &groups);
            } else {
                root.add_units(&graphs.deployments, &following_units, &groups);
            }
        }
        warnings.extend(listed.iter().flat_map(warnings_of));

        let mut report = Report {
            entries: selection.entries,
            roots: listed,
            graph: roots.clone(),
            environments: deployments.clone(),
            deployments: graphs.deployments.clone(),
            ..self.rest
        };
        report.put_in_order();
        report.tidy_skipped();
        report.add_warnings(warnings);
        report
    }

    /// The units to list whatever their stack's own comparison says. `graph` has each unit on its own.
    ///
    /// A stack that was applied ahead of a dependency sees no change in it, though its units have the old outputs.
    fn following_units(
        &self,
        compared: &BTreeMap<DeploymentName, ListedRoot>,
        graph: &Graph,
        rules: &Rules,
        selection: &Selection,
    ) -> Selections {
        let mut selected = graph.deployments.map(|_, _| None);
        for root in compared.values() {
            for part in root.units.as_deref().unwrap_or(slice::from_ref(root)) {
                if part.status < Status::Dependent
                    && let Some(id) = graph.find_named(&part.root.name())
                {
                    selected[id] = Some(Selected::of(part));
                }
            }
        }
        let no_evidence = Evidence::default();
        spread_and_filter(graph, &no_evidence, rules, selection, None, &mut selected);
        for id in selected.ids() {
            // `--precise` has shown that the change does not get this far.
            let is_skipped = selected[id]
                .as_ref()
                .is_some_and(|it| it.status == Status::Dependent)
                && !self.reached.contains(&graph[id].name());
            if is_skipped {
                selected[id] = selection.all.map(Selected::without_reason);
            }
        }
        selected
    }
}

impl Report {
    /// Puts dependents first. `graph` has the removed deployments too.
    pub(crate) fn order_removed(&mut self, graph: &Graph) {
        if self.removed.is_empty() {
            return;
        }
        let waves = Order::new(graph).waves(|_| true);
        self.removed.sort_by_cached_key(|root| {
            let latest = graph.of_root(&root.path).map(|id| waves[id]).max();
            (Reverse(latest), root.path.clone())
        });
    }

    /// Each deployment that has moved, with its new name.
    pub(crate) fn moves(&self) -> Vec<(DeploymentName, DeploymentName)> {
        let mut moves = Vec::new();
        for root in &self.removed {
            let Some(path) = &root.moved_to else { continue };
            for old in root.deployments() {
                let new = DeploymentName {
                    root: path.clone(),
                    environment: old.environment.clone(),
                    unit: None,
                };
                moves.push((old, new));
            }
        }
        for removed in &self.removed_environments {
            if let Some(new) = removed.successor() {
                moves.push((removed.name(), new));
            }
        }
        moves
    }
}
