//! What a deployment hands to Terraform, in a form that two commits can be compared by. `--precise` rests on this.
//!
//! A [`crate::eval::Value`] cannot prove two plans equal: all unknowns are alike, and failures are dropped. Here every
//! expression becomes a [`Term`]: its value where that is known, and otherwise the operation that remains, with its
//! references followed. Equal terms mean equal results.

mod approximation;
mod blocks;
mod calls;
mod collections;
mod conditionals;
mod describer;
mod description;
mod expressions;
mod files;
mod focus;
mod handed_files;
mod module;
mod programs;
mod resources;
mod root_variables;
mod seeds;
mod sensitivity;
mod shapes;
mod sides;
mod term;
mod types;

pub(crate) use describer::Describer;
pub(crate) use description::{Description, Named, Role};
pub(crate) use expressions::{Evaluation, Names};
pub(crate) use files::Files;
pub(crate) use focus::Dependents;
pub(crate) use module::RootModule;
pub(crate) use programs::Program;
pub(crate) use shapes::Kind;
pub(crate) use sides::{describe_difference, describe_intake};
pub(crate) use term::{Node, Operation, Term, Terms, UpstreamPart};
