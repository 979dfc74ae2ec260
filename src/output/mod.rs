//! One file for each format. Each turns a value into text: none knows how the answer was found, and
//! none reads the disk or the environment.

pub(crate) mod annotation;
pub(crate) mod atlantis;
mod blocks;
pub(crate) mod drift;
pub(crate) mod environment;
pub(crate) mod findings;
pub(crate) mod graph;
pub(crate) mod hash;
pub(crate) mod inventory;
pub(crate) mod json;
mod links;
pub(crate) mod markdown;
pub(crate) mod matrix;
pub(crate) mod plan;
mod precise;
pub(crate) mod record;
pub(crate) mod replay;
pub(crate) mod results;
pub(crate) mod terragrunt;
pub(crate) mod text;
mod tree;
pub(crate) mod triggers;
pub(crate) mod why;
mod words;

pub(crate) use blocks::environment_blocks;
