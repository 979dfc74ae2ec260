//! Drives the real binary on real git repositories. One test program, so that it is linked once.

mod cases;
mod ci;
mod hash;
mod stacks;
mod support;
