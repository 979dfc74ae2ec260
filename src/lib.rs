//! Tells CI which Terraform, OpenTofu and Terragrunt root modules a git change affects, in what order and why.
//!
//! The command line and its formats are the interface; [`main`] runs it.

mod analysis;
mod audit;
mod ci;
mod cli;
mod declared;
mod dialect;
mod discover;
mod eval;
mod explain;
mod finding;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod graph;
mod intern;
mod limits;
mod load;
mod memo;
mod names;
mod output;
mod plain;
mod quote;
mod record;
mod repo;
mod run;
mod select;
mod shell;
mod suggest;
mod triggers;
mod warning;

pub use cli::main;
