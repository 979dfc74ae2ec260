//! Brings the base and the head of a deployment together at the module that Terraform starts in.
//!
//! A dialect has that module only while it is describing the deployment. So the base is described from within the head.

use std::cell::{Cell, RefCell};

use super::describer::Describer;
use super::description::Description;
use super::focus::{self, Dependents};
use super::module::Walk;

/// Has a dialect describe one deployment at one commit.
type Describe<'a> = &'a dyn Fn(&Describer<'_>);

/// The base's and the head's descriptions, in which every name that can differ stands on both sides.
pub(crate) fn describe_difference(
    [old, new]: [Describer<'_>; 2],
    [describe_old, describe_new]: [Describe<'_>; 2],
    dependents: Dependents,
) -> [Description; 2] {
    let waiting = Cell::new(Some(old));
    let old_description = RefCell::new(Description::default());

    let at_new_module = |new: Walk<'_>| {
        let has_met = Cell::new(false);
        let at_old_module = |old: Walk<'_>| {
            has_met.set(true);
            focus::compare(&[old, new], dependents);
        };
        if let Some(old) = waiting.take() {
            old_description.replace(old.run_with(&at_old_module, describe_old));
        }
        if !has_met.get() {
            new.describe_whole();
        }
    };
    let new = new.run_with(&at_new_module, describe_new);

    if let Some(old) = waiting.take() {
        describe_old(&old);
        return [old.finish(), new];
    }
    [old_description.take(), new]
}

/// A description with all that the deployment does with the outputs of others.
pub(crate) fn describe_intake(
    describer: Describer<'_>,
    describe: Describe<'_>,
    dependents: Dependents,
) -> Description {
    describer.run_with(&|walk| focus::follow_upstream(walk, dependents), describe)
}
