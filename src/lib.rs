//! Tells CI which Terraform, OpenTofu and Terragrunt root modules a git change affects, in what order and why.

mod eval;
mod limits;
mod memo;
mod repo;
mod suggest;
