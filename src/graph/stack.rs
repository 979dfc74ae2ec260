//! The parts of a Terraform stack that a report names.

use std::collections::BTreeMap;

/// What a change does within one stack.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StackEffect {
    /// Each comes after those whose outputs it takes.
    pub(crate) components: Vec<String>,
    /// The components that a `removed` block names.
    pub(crate) removals: BTreeMap<String, Removal>,
    /// In the order of the files.
    pub(crate) deployments: Vec<StackDeployment>,
    pub(crate) removed_deployments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Removal {
    Whole,
    /// Its `component` block is still there.
    Instances,
}

impl StackEffect {
    /// Adds what another change does to the same stack.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        // Whatever follows one of our components is among them already, so the others can all go first.
        other
            .components
            .retain(|name| !self.components.contains(name));
        self.components.splice(..0, other.components);
        self.removals.extend(other.removals);
        other
            .deployments
            .retain(|other| self.deployments.iter().all(|own| own.name != other.name));
        self.deployments.extend(other.deployments);
        other
            .removed_deployments
            .retain(|name| !self.removed_deployments.contains(name));
        self.removed_deployments.extend(other.removed_deployments);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StackDeployment {
    pub(crate) name: String,
    pub(crate) approval: Approval,
    /// A replan rule can apply to it.
    pub(crate) may_replan: bool,
    /// Its next plan destroys all that it manages.
    pub(crate) destroys: bool,
}

/// Whether a plan that has changes is applied without a person.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Approval {
    Auto,
    Manual,
    /// When all of these hold, which only a plan can tell.
    Conditional(Vec<String>),
}

impl Approval {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Manual => "manual",
            Self::Conditional(_) => "conditional",
        }
    }

    pub(crate) fn conditions(&self) -> &[String] {
        if let Self::Conditional(conditions) = self {
            conditions
        } else {
            &[]
        }
    }
}
