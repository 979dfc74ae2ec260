//! Reads the graph and the evidence for people: why one root is affected, and how everything hangs together.

mod branches;
mod credentials;
mod environments;
mod impact;
mod link;
mod linked_inputs;
mod map;
mod mapper;
mod not_a_root;
mod passed_over;
mod precise;
mod tree;
mod units;
mod why;
mod written_calls;

pub(crate) use environments::EnvironmentStanding;
pub(crate) use impact::{Changed, Impact, Standing};
pub(crate) use link::{Guess, Link};
pub(crate) use map::{Call, EdgeKind, Extent, Map, Node, Read};
pub(crate) use passed_over::{Cause, PassedOver};
pub(crate) use precise::{Outcome, PreciseFinding};
pub(crate) use tree::TreeNode;
pub(crate) use units::UnitStanding;
pub(crate) use why::Why;
