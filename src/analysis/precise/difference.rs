//! Compares two descriptions of one deployment.

use std::collections::BTreeSet;

use super::effects::{Effects, Flow};
use super::route;
use crate::eval::syntax::Name;
use crate::graph::ChangeSet;
use crate::load::Store;
use crate::load::residual::{Description, Role};
use crate::select::{Proof, Verdict, Waypoint};

/// As many as say what has changed without burying the answer.
const MOST_UNUSED_NAMES: usize = 5;

/// `stores` hold the commits that `old` and `new` describe.
pub(super) fn verdict(
    old: &Description,
    new: &Description,
    changes: &ChangeSet,
    stores: [&Store; 2],
) -> Verdict {
    let differs = |name: &str| new.differs_in(old, name);
    let blocks = new.changed_blocks(old).into_iter();
    let Some(end) = route::best_end(blocks).or_else(|| new.changed_hazard(old)) else {
        let mut ends = dead_ends(new, &differs);
        for end in ends.chunks_mut(1) {
            route::start_at_key(end, changes, stores);
        }
        return Verdict::Same(Proof::Unused(ends));
    };
    let mut route = route::to(end, &[new, old], &differs);
    route::start_at_key(&mut route, changes, stores);
    Verdict::Differs(route)
}

/// `flow` has the description of the head.
pub(super) fn effects(old: &Description, flow: &Flow<'_>) -> Effects {
    let new = flow.description;
    // Terraform leaves an output that is null out of the state.
    let is_in_state = |side: &Description, name: &str| {
        let named = side.names.get(name);
        named.is_some_and(|named| !flow.terms.is_null(named.term))
    };
    let mut reach = flow.reach();
    let mut added_or_removed = BTreeSet::new();
    for (name, named) in new.changed_blocks(old) {
        reach.add_role(&named.role);
        if let Role::Output(output) = &named.role
            && is_in_state(old, name) != is_in_state(new, name)
        {
            added_or_removed.insert(output.clone());
        }
    }
    Effects {
        added_or_removed,
        ..reach.effects()
    }
}

/// The names that differ and that no other such name refers to.
fn dead_ends(description: &Description, differs: &dyn Fn(&str) -> bool) -> Vec<Waypoint> {
    let changed = || {
        description
            .names
            .iter()
            .filter(|(name, named)| named.site.is_some() && differs(name))
    };
    let used: BTreeSet<&Name> = changed().flat_map(|(_, named)| &named.uses).collect();
    let ends = changed().filter(|(name, _)| !used.contains(name));
    ends.map(|(name, named)| route::waypoint(name, Some(named)))
        .take(MOST_UNUSED_NAMES)
        .collect()
}
