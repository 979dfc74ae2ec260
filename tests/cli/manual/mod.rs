//! The README and the pages under docs/: their examples work as they are pasted, and their links lead somewhere.

mod data;
mod demo;
mod links;
mod pages;
mod scripts;
mod sessions;

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n\n"));
}
