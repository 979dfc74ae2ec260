//! What the tests share: a scratch repository, the outcome of a command, and the real tools.

mod outcome;
mod repo;
mod tools;

pub use outcome::{Outcome, Run};
pub use repo::Repo;
pub use tools::{Tool, path_with};
