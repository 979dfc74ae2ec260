//! Whether the environments of one root have states of their own.
//!
//! An apply of one environment's variables to another's state destroys what the two do not have in common.

use super::deployment::{Deployment, RootKind, State};
use super::edges::Graph;
use super::environment::Settings;
use crate::eval::may_be_equal;

impl Graph {
    /// Another environment of the same root whose state cannot be told from that of `deployment`.
    pub(crate) fn sibling_with_same_state(&self, deployment: &Deployment) -> Option<&Deployment> {
        let mut siblings = self.of_root(&deployment.path).map(|id| &*self[id]);
        siblings.find(|sibling| {
            sibling.environment_name() != deployment.environment_name()
                && !have_separate_states(deployment, sibling)
        })
    }

    /// A deployment whose state has the address of one of `removed`, as far as their keys are known.
    pub(crate) fn heir_to_state_of(&self, removed: &Deployment) -> Option<&Deployment> {
        let is_known = |state: &&State| state.address.key_names_something();
        let is_inherited = |state: &State| {
            removed
                .states
                .iter()
                .filter(is_known)
                .any(|old| may_be_same(old, state))
        };
        let mut others = self.deployments.values().iter().map(|other| &**other);
        others.find(|other| other.states.iter().filter(is_known).any(is_inherited))
    }
}

fn have_separate_states(one: &Deployment, other: &Deployment) -> bool {
    let none = Settings::default();
    let ours = one.environment.as_ref().map_or(&none, |it| &it.settings);
    let theirs = other.environment.as_ref().map_or(&none, |it| &it.settings);
    if ours.workspace.is_some() && theirs.workspace.is_some() && ours.workspace != theirs.workspace
    {
        return true;
    }
    if !has_known_backend(one) || !has_known_backend(other) {
        return ours.backend_config != theirs.backend_config || ours.env != theirs.env;
    }

    for state in &one.states {
        for sibling in other.states.iter().filter(|it| may_be_same(state, it)) {
            // Terragrunt can fill in an unknown part from the variables, as with the account's id.
            let may_follow_variables = one.kind != RootKind::Terraform
                && !state.address.is_exact()
                && !sibling.address.is_exact();
            if !may_follow_variables || ours.env == theirs.env {
                return false;
            }
        }
    }
    true
}

fn has_known_backend(deployment: &Deployment) -> bool {
    let states = &deployment.states;
    !states.is_empty() && states.iter().all(|state| !state.address.is_lost)
}

fn may_be_same(one: &State, other: &State) -> bool {
    one.address.may_equal(&other.address)
        && may_be_equal(&one.address.server, &other.address.server)
}
