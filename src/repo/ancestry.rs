//! Which of many commits a head contains, in a clone that may be shallow.

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::ByteSlice;

use super::backend::output_of;
use super::fetch::{Depth, Fetch};
use super::git::Git;
use super::id::ObjectId;

/// How many commits the first fetch of history asks for. Each further one asks for eight times as many.
const FIRST_DEPTH: usize = 64;

impl Git {
    /// Those of `commits` that `head` does not contain. A shallow clone is deepened as far as it takes to tell.
    pub(crate) fn fetch_until_contained(
        &mut self,
        commits: &BTreeSet<ObjectId>,
        head: ObjectId,
    ) -> Result<BTreeSet<ObjectId>> {
        let mut depth = FIRST_DEPTH;
        let mut former_cuts = Vec::new();
        loop {
            let outside = self.outside(commits, head)?;
            if outside.is_empty() {
                return Ok(outside);
            }
            let cuts = self.cuts(&[head], None)?;
            // The remote may be shallow itself.
            if cuts.is_empty() || cuts == former_cuts {
                return Ok(outside);
            }
            let Some(remote) = self.main_remote() else {
                return Ok(outside);
            };
            self.fetch(&Fetch {
                remote,
                depth: Depth::Commits(depth),
                wanted: cuts.iter().map(ObjectId::to_string).collect(),
            })?;
            depth = depth.saturating_mul(8).min(i32::MAX as usize);
            former_cuts = cuts;
        }
    }

    /// Those of `commits` that the clone has, newest first.
    pub(crate) fn newest_first(&self, commits: &BTreeSet<ObjectId>) -> Result<Vec<ObjectId>> {
        let present = self.present(commits)?;
        let times = present
            .iter()
            .filter_map(|commit| self.objects.commit(*commit).ok());
        let Some(earliest) = times.map(|commit| commit.time).min() else {
            return Ok(Vec::new());
        };
        // Times alone would not order commits that were made in one second, as a rebase makes them.
        let mut ordered = self.list_commits(
            &["--date-order", &format!("--max-age={earliest}")],
            &present,
        )?;
        ordered.retain(|commit| present.contains(commit));
        // The walk may have lost one behind a commit with a wrong time.
        ordered.extend(&present - &ordered.iter().copied().collect());
        Ok(ordered)
    }

    fn present(&self, commits: &BTreeSet<ObjectId>) -> Result<BTreeSet<ObjectId>> {
        Ok(BTreeSet::from_iter(
            self.list_commits(&["--no-walk"], commits)?,
        ))
    }

    fn outside(&self, commits: &BTreeSet<ObjectId>, head: ObjectId) -> Result<BTreeSet<ObjectId>> {
        let mut contained = self.present(commits)?;
        for commit in self.list_commits(&[&format!("^{head}")], &contained)? {
            contained.remove(&commit);
        }
        Ok(commits - &contained)
    }

    fn list_commits(&self, options: &[&str], tips: &BTreeSet<ObjectId>) -> Result<Vec<ObjectId>> {
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let input: String = tips.iter().map(|tip| format!("{tip}\n")).collect();
        let mut git = self.backend.location().offline_git();
        git.args(["rev-list", "--ignore-missing"])
            .args(options)
            .arg("--stdin");
        let answer = output_of(&mut git, input.as_bytes())?;
        Ok(answer
            .to_str_lossy()
            .lines()
            .filter_map(ObjectId::from_hex)
            .collect())
    }
}
