//! `tfaffected run`, and `tfaffected drift`, which shares its engine.

mod drift;
mod environments;
pub mod harness;
mod interrupts;
mod order;
mod output;
mod plan;
mod real_tools;
mod recipes;
pub mod record;
mod record_histories;
