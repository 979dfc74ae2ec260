//! Compares two descriptions of one deployment.

use std::collections::BTreeSet;

use super::effects::{Effects, Flow};
use super::route;
use crate::eval::syntax::Name;
use crate::graph::ChangeSet;
use crate::load::Store;
use crate::load::residual::{Describer, Description, Kind, Node, Operation, Role, Term, Terms};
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
    let terms = flow.terms;
    let mut reach = flow.reach();
    let mut reshaped = BTreeSet::new();
    for (name, named) in new.changed_blocks(old) {
        reach.add_role(&named.role);
        if let Role::Output(output) = &named.role
            && is_reshaped(terms, [old, new].map(|side| term_of(terms, side, name)))
        {
            reshaped.insert(output.clone());
        }
    }
    // Terragrunt's `mock_outputs` stand in for a dependency only while it has no outputs at all.
    if has_outputs(terms, old) != has_outputs(terms, new) {
        reach.add_role(&Role::Anything);
    }
    // A conditional may convert its result otherwise, although its term is the same.
    for (hazard, name) in new.hazards_beyond(old).chain(old.hazards_beyond(new)) {
        if let Node::Residual(Operation::Clash, _) = *terms.node(*hazard)
            && let Some(named) = new.names.get(name)
        {
            reach.add(named.term);
        }
    }
    Effects {
        reshaped,
        ..reach.effects()
    }
}

/// Terraform leaves an output that is null out of the state, so the two are alike.
fn term_of(terms: &Terms, side: &Description, name: &str) -> Term {
    side.names
        .get(name)
        .map_or(terms.null(), |named| named.term)
}

fn is_reshaped(terms: &Terms, [old, new]: [Term; 2]) -> bool {
    match [old, new].map(|term| terms.value(term).is_some()) {
        [true, true] => {
            let describer = Describer::new(terms);
            describer.shape(old) != describer.shape(new)
        }
        [false, false] => {
            let [old, new] = [old, new].map(|term| terms.kind(term));
            old != new && old != Kind::Unknown && new != Kind::Unknown
        }
        // What is not known may be null.
        _ => true,
    }
}

fn has_outputs(terms: &Terms, side: &Description) -> bool {
    let mut names = side.names.values();
    names.any(|named| matches!(named.role, Role::Output(_)) && !terms.is_null(named.term))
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
