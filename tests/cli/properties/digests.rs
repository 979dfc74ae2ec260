//! A digest changes exactly when the root's own inputs do.

use std::collections::BTreeSet;

use super::{for_each_edit, paths, report};

#[test]
fn the_digests_that_change_are_those_of_the_selected_roots() {
    let mut changed = 0;
    let mut kept = 0;
    for_each_edit(|trial| {
        let before = trial.repo.run(&["hash", "--head", "HEAD"]).ok();
        let after = trial.repo.run(&["hash"]).ok();
        let new_lines = after
            .lines()
            .into_iter()
            .filter(|line| !before.lines().contains(line));
        let differing =
            BTreeSet::from_iter(new_lines.map(|line| line.split_once("  ").unwrap().1.to_owned()));
        let selected =
            paths(&report(trial.repo, &["--base", "HEAD", "--dependents", "none"])["roots"]);
        assert_eq!(
            differing, selected,
            "{}: digests (left) and `list` differ",
            trial.title
        );
        changed += differing.len();
        kept += after.lines().len() - differing.len();
    });
    assert!(
        changed > 0 && kept > 0,
        "the edits must reach some roots and spare others"
    );
}
