//! Where a shallow clone's history ends, and where it leaves what a remote has.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;

use super::backend::Hidden;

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
        match self.objects.commit(commit) {
            Ok(commit) => commit.parents,
            Err(_) => Vec::new(),
        }
    }

    /// Whether `commit` is `tip` or an ancestor of it, as far as the clone shows.
    pub(crate) fn is_in_history(&self, commit: ObjectId, tip: ObjectId) -> bool {
        commit == tip
            || self.recorded_parents(tip).contains(&commit)
            || self.descends_from(tip, commit)
    }

    fn descends_from(&self, commit: ObjectId, ancestor: ObjectId) -> bool {
        let common = self.backend.merge_base(ancestor, commit);
        common.is_ok_and(|common| common == Some(ancestor))
    }

    /// The commits behind `tips` whose parents were not fetched.
    ///
    /// With a `floor`, only the commits that may descend from it count: they can hide a common ancestor later than it.
    pub(crate) fn cuts(&self, tips: &[ObjectId], floor: Option<ObjectId>) -> Result<Vec<ObjectId>> {
        let Ok(shallow) = fs::read_to_string(self.backend.location().common_dir.join("shallow"))
        else {
            return Ok(Vec::new());
        };
        let shallow: HashSet<ObjectId> = shallow.lines().filter_map(ObjectId::from_hex).collect();

        let mut earliest = i64::MIN;
        let mut hidden = Hidden::Nothing;
        if let Some(floor) = floor {
            earliest = self.objects.commit(floor)?.time;
            hidden = Hidden::Commit(floor);
        }
        let mut cuts = Vec::new();
        for id in self.backend.commits(tips, &hidden)? {
            if !shallow.contains(&id) {
                continue;
            }
            let commit = self.objects.commit(id)?;
            if commit.time >= earliest && !commit.parents.is_empty() {
                cuts.push(id);
            }
        }
        Ok(cuts)
    }

    /// How many commits the clone has along first parents from `tip`.
    pub(crate) fn depth(&self, tip: ObjectId) -> usize {
        self.backend.depth(tip)
    }

    /// What `tip` has that no known branch of `remote` does. With no such remote, all remotes count.
    pub(crate) fn unpushed(&self, tip: ObjectId, remote: Option<&str>) -> Result<Unpushed> {
        let pushed_refs = match remote {
            Some(name) if self.has_remote(name) => {
                format!("refs/remotes/{name}/*")
            }
            _ => "refs/remotes/*".to_owned(),
        };
        let new_commits = self.backend.commits(&[tip], &Hidden::Refs(pushed_refs))?;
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
