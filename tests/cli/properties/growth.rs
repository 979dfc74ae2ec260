//! More changed files never select fewer roots.

use std::collections::BTreeSet;

use super::{for_each_edit, paths};
use crate::support::Run;

#[test]
fn a_longer_list_of_changes_keeps_every_root() {
    for_each_edit(|trial| {
        let all = Vec::from_iter(trial.before.0.keys().chain(trial.after.0.keys()));
        let mut files = Vec::from_iter(
            all.iter()
                .filter(|file| trial.before.0.get(**file) != trial.after.0.get(**file)),
        );
        files.extend((0..8).map(|_| &all[trial.rng.usize(..all.len())]));
        trial.rng.shuffle(&mut files);
        let base: &[&str] = if trial.rng.bool() {
            &["--base", "HEAD"]
        } else {
            &[]
        };
        let mut fewer = BTreeSet::new();
        for count in [1, 2, 4, files.len()] {
            let list = String::from_iter(files[..count].iter().map(|file| format!("{file}\n")));
            let mut command = trial
                .repo
                .tfaffected(&[base, &["--changed-files", "-", "--format", "json"]].concat());
            let more = paths(&command.run_with_input(list.as_bytes()).ok().json()["roots"]);
            assert!(
                more.is_superset(&fewer),
                "{}, {base:?}: {fewer:?} became {more:?} with\n{list}",
                trial.title
            );
            fewer = more;
        }
    });
}
