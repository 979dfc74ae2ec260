//! Joins the parts: loads the head into a graph, asks the base what only it can tell, and hands both to `select`.

mod base;
mod changed_files;
mod comparison;
mod digest;
mod environments;
mod head;
mod history;
mod loose_changes;
mod moves;
mod stacks;
#[cfg(test)]
mod tests;
mod tools;
mod warnings;

pub(crate) use changed_files::Cosmetic;
pub(crate) use comparison::Comparison;
pub(crate) use digest::Digests;
pub(crate) use head::Analysis;
pub(crate) use warnings::syntax_warning;
