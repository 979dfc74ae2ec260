//! The order in which some of the roots must run.

use petgraph::graph::NodeIndex;

use super::Graph;

/// Roots that depend on each other form one group, and a group comes after all that it depends on.
pub(crate) struct Order<'a> {
    graph: &'a Graph,
    groups: Vec<Vec<usize>>,
    group_of: Vec<usize>,
}

impl<'a> Order<'a> {
    pub(crate) fn new(graph: &'a Graph) -> Self {
        // Kosaraju's algorithm does not recurse, so a chain of any length is safe.
        let components = petgraph::algo::kosaraju_scc(&graph.dependencies);
        let groups: Vec<Vec<usize>> = components
            .into_iter()
            .map(|group| group.into_iter().map(NodeIndex::index).collect())
            .collect();
        let mut group_of = vec![0; graph.roots.len()];
        for (group, members) in groups.iter().enumerate() {
            members.iter().for_each(|root| group_of[*root] = group);
        }
        Self {
            graph,
            groups,
            group_of,
        }
    }

    /// The members of each cycle.
    pub(crate) fn cycles(&self) -> impl Iterator<Item = &[usize]> {
        self.groups
            .iter()
            .filter(|members| members.len() > 1)
            .map(Vec::as_slice)
    }

    fn groups_before(&self, group: usize) -> impl Iterator<Item = usize> {
        let needed = self.groups[group]
            .iter()
            .flat_map(|root| self.graph.dependencies_of(*root));
        needed
            .map(|(root, _)| self.group_of[root])
            .filter(move |other| *other != group)
    }

    /// Each listed root's wave, from 1: later than that of every listed root it depends on, also through others.
    pub(crate) fn waves(&self, is_listed: impl Fn(usize) -> bool) -> Vec<u32> {
        let mut waves: Vec<u32> = Vec::with_capacity(self.groups.len());
        for (group, members) in self.groups.iter().enumerate() {
            let latest = self
                .groups_before(group)
                .map(|before| waves[before])
                .max()
                .unwrap_or(0);
            waves.push(latest + u32::from(members.iter().any(|root| is_listed(*root))));
        }
        self.group_of.iter().map(|group| waves[*group]).collect()
    }

    /// For each root, the nearest listed roots that it depends on. Listed members of a cycle follow each other.
    pub(crate) fn predecessors(&self, is_listed: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let (mut passed_on, mut predecessors) = (
            Vec::<Vec<usize>>::new(),
            vec![Vec::new(); self.group_of.len()],
        );
        for (group, members) in self.groups.iter().enumerate() {
            let mut before: Vec<usize> = self
                .groups_before(group)
                .flat_map(|before| passed_on[before].iter().copied())
                .collect();
            before.sort_unstable();
            before.dedup();
            let listed: Vec<usize> = members
                .iter()
                .copied()
                .filter(|root| is_listed(*root))
                .collect();
            for (place, root) in listed.iter().enumerate() {
                let next_in_cycle =
                    Some(listed[(place + 1) % listed.len()]).filter(|next| next != root);
                predecessors[*root] = before.iter().copied().chain(next_in_cycle).collect();
            }
            passed_on.push(if listed.is_empty() { before } else { listed });
        }
        predecessors
    }
}
