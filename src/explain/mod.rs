//! Reads the graph and the evidence for people: why one root is affected, and how everything hangs together.

mod branches;
mod credentials;
mod findings;
mod link;
mod map;
mod not_a_root;
mod passed_over;
mod survey;
mod why;

pub(crate) use findings::Findings;
pub(crate) use link::{Changed, Guess, Link, Standing};
pub(crate) use map::{Call, EdgeKind, Extent, Map, Node, Read};
pub(crate) use passed_over::{Cause, PassedOver};
pub(crate) use why::{TreeNode, Why};
