//! How far a difference reaches within one deployment.

use std::collections::BTreeSet;

use super::route;
use crate::eval::syntax::Name;
use crate::load::residual::{Description, Node, Operation, Role, Term, Terms};
use crate::select::Route;

/// What dependents can notice of a deployment's next apply.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Effects {
    pub(super) may_change_resources: bool,
    pub(super) outputs: BTreeSet<Name>,
    /// Those of `outputs` that come, go or become another kind of value, which can fail a plan that only names them.
    pub(super) reshaped: BTreeSet<Name>,
    /// Its outputs are not known, so any may change, come or go.
    pub(super) may_change_any_output: bool,
}

/// A description, with the terms that each of its terms is a part of.
pub(super) struct Flow<'a> {
    pub(super) terms: &'a Terms,
    pub(super) description: &'a Description,
    users: Vec<Vec<Term>>,
}

/// The terms that can differ although they are the same on both sides, as an attribute of a changed resource can.
pub(super) struct Reach<'a> {
    flow: &'a Flow<'a>,
    is_reached: Vec<bool>,
    effects: Effects,
    has_changed_setting: bool,
}

impl Effects {
    pub(super) fn any() -> Self {
        Self {
            may_change_resources: true,
            may_change_any_output: true,
            ..Self::default()
        }
    }

    pub(super) fn may_change_outputs(&self) -> bool {
        self.may_change_any_output || !self.outputs.is_empty()
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.may_change_resources |= other.may_change_resources;
        self.may_change_any_output |= other.may_change_any_output;
        self.outputs.extend(other.outputs.iter().cloned());
        self.reshaped.extend(other.reshaped.iter().cloned());
    }
}

impl<'a> Flow<'a> {
    pub(super) fn new(terms: &'a Terms, description: &'a Description) -> Self {
        let mut users = vec![Vec::new(); terms.all().count()];
        for term in terms.all() {
            terms
                .node(term)
                .visit_operands(|operand| users[operand.index()].push(term));
        }
        Self {
            terms,
            description,
            users,
        }
    }

    pub(super) fn reach(&self) -> Reach<'_> {
        Reach {
            flow: self,
            is_reached: vec![false; self.users.len()],
            effects: Effects::default(),
            has_changed_setting: false,
        }
    }
}

impl Reach<'_> {
    /// Says that `start` can differ, and so all that it is a part of.
    pub(super) fn add(&mut self, start: Term) {
        let mut pending = vec![start];
        while let Some(term) = pending.pop() {
            if !std::mem::replace(&mut self.is_reached[term.index()], true) {
                pending.extend(&self.flow.users[term.index()]);
            }
        }
    }

    fn add_each(&mut self, is_wanted: impl Fn(&Node) -> bool) {
        let terms = self.flow.terms;
        // Later terms are no part of the description.
        let described = terms.all().take(self.is_reached.len());
        for term in described.filter(|term| is_wanted(&terms.node(*term))) {
            self.add(term);
        }
    }

    /// Says that a name with this role can differ.
    pub(super) fn add_role(&mut self, role: &Role) {
        match role {
            Role::Value | Role::Check => {}
            Role::Anything => self.effects.absorb(&Effects::any()),
            Role::Output(name) => drop(self.effects.outputs.insert(name.clone())),
            Role::Resource if self.effects.may_change_resources => {}
            Role::Resource => {
                self.effects.may_change_resources = true;
                self.effects.may_change_any_output |= self.flow.description.has_hidden_module;
                self.add_each(|node| matches!(node, Node::Residual(Operation::AnyResource, _)));
            }
            Role::Setting if self.has_changed_setting => {}
            Role::Setting => {
                self.has_changed_setting = true;
                self.add_role(&Role::Resource);
                // What fills a hole in generated code is described among the settings.
                self.add_each(|node| {
                    matches!(
                        node,
                        Node::Residual(Operation::Resource | Operation::Hole, _)
                    )
                });
            }
        }
    }

    /// The route to the first block that is reached. `None` when the plan cannot differ.
    pub(super) fn route(&self) -> Option<Route> {
        let description = self.flow.description;
        let is_reached = |name: &str| {
            let named = description.names.get(name);
            named.is_some_and(|named| self.is_reached[named.term.index()])
        };
        let blocks = description
            .names
            .iter()
            .filter(|(name, named)| named.role != Role::Value && is_reached(name));
        let hazards = description
            .hazards
            .iter()
            .filter(|(term, _)| self.is_reached[term.index()]);
        let end = route::best_end(blocks).or(hazards.map(|(_, name)| name).min())?;
        Some(route::to(end, &[description], &is_reached))
    }

    /// Follows each block that is reached to what it changes in its turn.
    pub(super) fn effects(mut self) -> Effects {
        loop {
            let before = (self.effects.may_change_resources, self.has_changed_setting);
            for named in self.flow.description.names.values() {
                if self.is_reached[named.term.index()] {
                    self.add_role(&named.role);
                }
            }
            if before == (self.effects.may_change_resources, self.has_changed_setting) {
                return self.effects;
            }
        }
    }
}
