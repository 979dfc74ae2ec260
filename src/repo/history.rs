//! Where a shallow clone's history ends, and where it leaves what a remote has.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use git2::Sort;

use super::git::Git;
use super::id::ObjectId;

/// How a commit relates to what a remote already has.
pub(crate) enum Unpushed {
    Nothing,
    /// The commits after this one.
    Since(ObjectId),
    Everything,
}

impl Git {
    /// The parents written in `commit`, also those that a shallow clone lacks.
    pub(crate) fn recorded_parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        let Ok(commit) = self.repository.find_commit(commit.into()) else {
            return Vec::new();
        };
        let header = String::from_utf8_lossy(commit.raw_header_bytes());
        header
            .lines()
            .filter_map(|line| ObjectId::from_hex(line.strip_prefix("parent ")?))
            .collect()
    }

    /// Whether `commit` is `tip` or an ancestor of it, as far as the clone shows.
    pub(crate) fn is_in_history(&self, commit: ObjectId, tip: ObjectId) -> bool {
        commit == tip
            || self.recorded_parents(tip).contains(&commit)
            || self.descends_from(tip, commit)
    }

    fn descends_from(&self, commit: ObjectId, ancestor: ObjectId) -> bool {
        self.repository
            .graph_descendant_of(commit.into(), ancestor.into())
            .unwrap_or(false)
    }

    /// The commits behind `tips` whose parents were not fetched.
    ///
    /// With a `floor`, only the commits that may descend from it count: they can hide a common ancestor later than it.
    pub(crate) fn cuts(&self, tips: &[ObjectId], floor: Option<ObjectId>) -> Result<Vec<ObjectId>> {
        let Ok(shallow) = fs::read_to_string(self.repository.commondir().join("shallow")) else {
            return Ok(Vec::new());
        };
        let shallow: HashSet<ObjectId> = shallow.lines().filter_map(ObjectId::from_hex).collect();

        let mut earliest = i64::MIN;
        let mut walk = self.repository.revwalk()?;
        for &tip in tips {
            walk.push(tip.into())?;
        }
        if let Some(floor) = floor {
            earliest = self.commit_time(floor)?;
            walk.hide(floor.into())?;
        }
        let mut cuts = Vec::new();
        for commit in walk {
            let commit = ObjectId::from(commit?);
            if shallow.contains(&commit)
                && self.commit_time(commit)? >= earliest
                && !self.recorded_parents(commit).is_empty()
            {
                cuts.push(commit);
            }
        }
        Ok(cuts)
    }

    fn commit_time(&self, commit: ObjectId) -> Result<i64> {
        Ok(self.repository.find_commit(commit.into())?.time().seconds())
    }

    /// `tip`, its first parent, and so on as far as the clone has them.
    pub(super) fn first_parents(&self, tip: ObjectId) -> impl Iterator<Item = ObjectId> {
        let tip = self.repository.find_commit(tip.into()).ok();
        std::iter::successors(tip, |commit| commit.parent(0).ok()).map(|commit| commit.id().into())
    }

    /// How many commits the clone has along first parents from `tip`.
    pub(crate) fn depth(&self, tip: ObjectId) -> usize {
        self.first_parents(tip).count()
    }

    /// What `tip` has that no known branch of `remote` does. With no such remote, all remotes count.
    pub(crate) fn unpushed(&self, tip: ObjectId, remote: Option<&str>) -> Result<Unpushed> {
        let pushed_refs = match remote {
            Some(name) if self.repository.find_remote(name).is_ok() => {
                format!("refs/remotes/{name}/*")
            }
            _ => "refs/remotes/*".to_owned(),
        };
        let mut walk = self.repository.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL)?;
        walk.push(tip.into())?;
        walk.hide_glob(&pushed_refs)?;
        let mut new_commits = Vec::new();
        for commit in walk {
            new_commits.push(ObjectId::from(commit?));
        }
        if new_commits.is_empty() {
            return Ok(Unpushed::Nothing);
        }

        // Merges give several places where the new commits meet the old. Take one that no other descends from.
        let is_new: HashSet<&ObjectId> = new_commits.iter().collect();
        let mut latest = None;
        for &commit in &new_commits {
            for parent in self.recorded_parents(commit) {
                if !is_new.contains(&parent)
                    && latest.is_none_or(|latest| self.descends_from(parent, latest))
                {
                    latest = Some(parent);
                }
            }
        }
        Ok(latest.map_or(Unpushed::Everything, Unpushed::Since))
    }
}
