//! Where a shallow clone's history ends, and where it leaves what a remote has.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use git2::{Oid, Sort};

use super::Git;

/// How a commit relates to what a remote already has.
pub(crate) enum Unpushed {
    Nothing,
    /// The commits after this one.
    Since(Oid),
    Everything,
}

impl Git {
    /// The parents written in `commit`, also those that a shallow clone lacks.
    pub(crate) fn recorded_parents(&self, commit: Oid) -> Vec<Oid> {
        let Ok(commit) = self.repository.find_commit(commit) else {
            return Vec::new();
        };
        let header = String::from_utf8_lossy(commit.raw_header_bytes());
        header
            .lines()
            .filter_map(|line| line.strip_prefix("parent ")?.parse().ok())
            .collect()
    }

    /// Whether `commit` is `tip` or an ancestor of it, as far as the clone shows.
    pub(crate) fn is_in_history(&self, commit: Oid, tip: Oid) -> bool {
        commit == tip
            || self.recorded_parents(tip).contains(&commit)
            || self
                .repository
                .graph_descendant_of(tip, commit)
                .unwrap_or(false)
    }

    /// The commits behind `tips` whose parents were not fetched.
    ///
    /// Given `floor`, only those that can descend from it, and so can hide a later common ancestor than it is.
    pub(crate) fn cuts(&self, tips: &[Oid], floor: Option<Oid>) -> Result<Vec<Oid>> {
        let Ok(listed) = fs::read_to_string(self.repository.commondir().join("shallow")) else {
            return Ok(Vec::new());
        };
        let listed: HashSet<Oid> = listed
            .lines()
            .filter_map(|line| line.parse().ok())
            .collect();
        let time = |commit| {
            self.repository
                .find_commit(commit)
                .map(|commit| commit.time().seconds())
        };
        let earliest = floor.map_or(Ok(i64::MIN), time)?;

        let mut walk = self.repository.revwalk()?;
        tips.iter().try_for_each(|tip| walk.push(*tip))?;
        floor.into_iter().try_for_each(|floor| walk.hide(floor))?;
        let mut cuts = Vec::new();
        for commit in walk {
            let commit = commit?;
            if listed.contains(&commit)
                && time(commit)? >= earliest
                && !self.recorded_parents(commit).is_empty()
            {
                cuts.push(commit);
            }
        }
        Ok(cuts)
    }

    /// How many commits the clone has along first parents from `tip`.
    pub(crate) fn depth(&self, tip: Oid) -> usize {
        std::iter::successors(self.repository.find_commit(tip).ok(), |commit| {
            commit.parent(0).ok()
        })
        .count()
    }

    /// What `tip` has that no known branch of `remote` does. With no such remote, all of them count.
    pub(crate) fn unpushed(&self, tip: Oid, remote: Option<&str>) -> Result<Unpushed> {
        let remote = remote.filter(|name| self.repository.find_remote(name).is_ok());
        let mut walk = self.repository.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL)?;
        walk.push(tip)?;
        walk.hide_glob(&remote.map_or("refs/remotes/*".to_owned(), |name| {
            format!("refs/remotes/{name}/*")
        }))?;
        let new: Vec<Oid> = walk.collect::<Result<_, _>>()?;
        if new.is_empty() {
            return Ok(Unpushed::Nothing);
        }

        // Merges give several places where the new commits meet the old. Take one that no other descends from.
        let is_new: HashSet<&Oid> = new.iter().collect();
        let parents = new.iter().flat_map(|commit| self.recorded_parents(*commit));
        let latest = parents
            .filter(|parent| !is_new.contains(parent))
            .reduce(|latest, other| {
                if self
                    .repository
                    .graph_descendant_of(other, latest)
                    .unwrap_or(false)
                {
                    other
                } else {
                    latest
                }
            });
        Ok(latest.map_or(Unpushed::Everything, Unpushed::Since))
    }
}
