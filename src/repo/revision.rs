//! From what the user calls a revision to a commit, and from two commits to where they part.

use anyhow::{Result, bail};

use super::git::Git;
use super::id::ObjectId;
use super::remotes::{USUAL_DEFAULT_BRANCHES, recorded_default_branch};

/// How far [`Git::merge_base`] follows first parents before it asks the back end.
const NEARBY_COMMITS: usize = 50;

impl Git {
    /// The commit that `revision` names. A branch that exists only on a remote is found there.
    pub(crate) fn find_commit(&self, revision: &str) -> Option<ObjectId> {
        if let Some(commit) = self.parse_revision(revision) {
            return Some(commit);
        }
        let branch = revision.strip_prefix("refs/heads/").unwrap_or(revision);
        self.remotes()
            .iter()
            .find_map(|remote| self.parse_revision(&format!("{remote}/{branch}")))
    }

    fn parse_revision(&self, revision: &str) -> Option<ObjectId> {
        self.backend.commit_named(revision).unwrap_or_else(|cause| {
            self.objects
                .damaged(format!("the commit `{revision}` is corrupt ({cause})"));
            None
        })
    }

    /// Like [`Self::find_commit`], with the cause and the cure when there is none. `option` is the flag that gave it.
    pub(crate) fn commit(&self, revision: &str, option: &str) -> Result<ObjectId> {
        if let Some(commit) = self.find_commit(revision) {
            return Ok(commit);
        }
        self.ensure_sound()?;
        if revision.contains("..") {
            bail!(
                "{option} takes one revision, not the range `{revision}`. To compare two commits, run `tfaffected --base A --head B`"
            );
        }
        if self.is_shallow() {
            bail!(
                "{option} `{revision}` is not in this shallow clone. Check its spelling, or run `git fetch --unshallow`"
            );
        }
        match self.similar_branch(revision) {
            Some(name) => {
                bail!("{option} `{revision}` is not a known revision. Did you mean `{name}`?")
            }
            None => bail!(
                "{option} `{revision}` is not a known revision. Check its spelling, or `git fetch` it first"
            ),
        }
    }

    /// The checked-out commit; `None` before the first one.
    pub(crate) fn head(&self) -> Option<ObjectId> {
        self.backend.head()
    }

    /// The short name of the checked-out branch.
    pub(crate) fn current_branch(&self) -> Option<String> {
        let name = self.backend.symbolic_target("HEAD")?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// A remote, and the branch that its `HEAD` pointed at when the clone last asked, if the clone still has that branch.
    pub(crate) fn recorded_default_branch(&self) -> Option<(String, String)> {
        for remote in self.remotes() {
            if let Some(branch) =
                recorded_default_branch(&remote, |name| self.backend.symbolic_target(name))
                && self
                    .parse_revision(&format!("refs/remotes/{remote}/{branch}"))
                    .is_some()
            {
                return Some((remote, branch));
            }
        }
        None
    }

    /// `main` or else `master`, if the clone has one.
    pub(crate) fn usual_default_branch(&self) -> Option<&'static str> {
        let mut names = USUAL_DEFAULT_BRANCHES.into_iter();
        names.find(|name| self.find_commit(name).is_some())
    }

    /// The name of the remote's default branch, else of `main`, else of `master`.
    pub(crate) fn default_base(&self) -> Option<String> {
        match self.recorded_default_branch() {
            Some((remote, branch)) => Some(format!("{remote}/{branch}")),
            None => self.usual_default_branch().map(str::to_owned),
        }
    }

    /// The best common ancestor, or `None` when the history at hand shows none.
    pub(crate) fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        // Usually one is a few commits behind the other. Git may walk all history to see that, if dates are out of order.
        let mut nearby = self.objects.first_parents(other).take(NEARBY_COMMITS);
        if nearby.any(|commit| commit == one) {
            return Ok(Some(one));
        }
        let ancestor = self.backend.merge_base(one, other).unwrap_or_else(|cause| {
            self.objects
                .damaged(format!("its history cannot be read ({cause})"));
            None
        });
        self.ensure_sound()?;
        Ok(ancestor)
    }

    pub(crate) fn is_shallow(&self) -> bool {
        // libgit2 misses this in a linked work tree.
        self.backend.location().common_dir.join("shallow").exists()
    }

    /// The names of the remotes. `origin` comes first, whether or not it is configured.
    pub(crate) fn remotes(&self) -> Vec<String> {
        let mut names = vec!["origin".to_owned()];
        for name in self.backend.config().remotes() {
            if name != "origin" {
                names.push(name.to_owned());
            }
        }
        names
    }

    pub(super) fn has_remote(&self, name: &str) -> bool {
        self.backend.config().remotes().contains(&name)
    }

    pub(crate) fn similar_branch(&self, typed: &str) -> Option<String> {
        let branches = self.backend.branches();
        let short_names = branches
            .iter()
            .filter_map(|name| name.splitn(3, '/').nth(2));
        crate::suggest::nearest(typed, short_names).map(str::to_owned)
    }
}
