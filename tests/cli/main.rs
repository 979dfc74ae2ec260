//! Drives the real binary on real git repositories. One test program, so that it is linked once.

mod advice;
mod atmos;
mod check;
mod ci;
mod clones;
mod differential;
mod environments;
mod graph;
mod hash;
mod limits;
mod list;
mod manual;
mod precise;
mod properties;
mod real_terragrunt;
mod replay;
mod run;
mod safety;
mod saved_files;
mod snapshots;
mod stacks;
mod support;
mod terragrunt_flags;
mod triggers;
mod units;
mod why;
