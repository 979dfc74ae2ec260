//! Joins the parts: loads the head into a graph, asks the base what only it can tell, and hands both to `select`.

mod base;
mod changed_files;
mod comparison;
mod digest;
mod environments;
mod fingerprint;
mod head;
mod history;
mod loose_changes;
mod moves;
mod precise;
mod replay;
mod since_applied;
mod stacks;
#[cfg(test)]
mod tests;
mod tools;
mod units;
mod warnings;

pub(crate) use changed_files::Cosmetic;
pub(crate) use comparison::Comparison;
pub(crate) use digest::Digests;
pub(crate) use head::Analysis;
pub(crate) use since_applied::{Commits, SinceApplied};
pub(crate) use warnings::syntax_warning;
