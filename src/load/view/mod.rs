//! The one door to the repository.
//!
//! A loader gets a [`View`] and nothing else. The view keeps its [`Store`] private, and each method that asks the store
//! something records an input that sees any change to the answer.

mod content;
mod door;
mod doubt;
mod files;
mod modules;
mod mounts;
mod origin;
mod search;
mod sharing;
mod store;
mod tree_walk;
mod units;

pub(crate) use door::View;
pub(crate) use files::File;
pub(crate) use modules::OpenedModule;
pub(crate) use mounts::Mount;
pub(crate) use origin::Origin;
pub(crate) use sharing::Sharing;
pub(crate) use store::{Shortcuts, Store};
pub(crate) use units::WhichUnits;
