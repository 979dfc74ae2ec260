//! From what the user calls a revision to a commit, and from two commits to where they part.

use anyhow::{Result, bail};
use git2::ErrorCode;

use super::git::Git;
use super::id::ObjectId;
use super::remotes::USUAL_DEFAULT_BRANCHES;

/// How far [`Git::merge_base`] follows first parents before it asks libgit2.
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
        let object = self.repository.revparse_single(revision).ok()?;
        Some(object.peel_to_commit().ok()?.id().into())
    }

    /// Like [`Self::find_commit`], with the cause and the cure when there is none. `option` is the flag that gave it.
    pub(crate) fn commit(&self, revision: &str, option: &str) -> Result<ObjectId> {
        if let Some(commit) = self.find_commit(revision) {
            return Ok(commit);
        }
        if revision.contains("..") {
            bail!(
                "{option} takes one revision, not the range `{revision}`. Give its ends as `--base A --head B`"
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
        Some(
            self.repository
                .head()
                .ok()?
                .peel_to_commit()
                .ok()?
                .id()
                .into(),
        )
    }

    /// The name of the remote's default branch, else of `main`, else of `master`.
    pub(crate) fn default_base(&self) -> Option<String> {
        for remote in self.remotes() {
            let name = format!("refs/remotes/{remote}/HEAD");
            if let Ok(head) = self.repository.find_reference(&name)
                && let Ok(branch) = head.resolve()
            {
                return Some(String::from_utf8_lossy(branch.shorthand_bytes()).into_owned());
            }
        }
        USUAL_DEFAULT_BRANCHES
            .into_iter()
            .find(|name| self.find_commit(name).is_some())
            .map(str::to_owned)
    }

    /// The best common ancestor, or `None` when the history at hand shows none.
    pub(crate) fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        // Usually one is a few commits behind the other. libgit2 may walk all history to see that, if dates are out of order.
        let mut nearby = self.first_parents(other).take(NEARBY_COMMITS);
        if nearby.any(|commit| commit == one) {
            return Ok(Some(one));
        }
        match self.repository.merge_base(one.into(), other.into()) {
            Ok(commit) => Ok(Some(commit.into())),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn is_shallow(&self) -> bool {
        // libgit2 misses this in a linked work tree.
        self.repository.commondir().join("shallow").exists()
    }

    /// The names of the remotes. `origin` comes first, whether or not it is configured.
    pub(crate) fn remotes(&self) -> Vec<String> {
        let mut names = vec!["origin".to_owned()];
        if let Ok(configured) = self.repository.remotes() {
            for name in configured.iter_bytes() {
                if name != b"origin" {
                    names.push(String::from_utf8_lossy(name).into_owned());
                }
            }
        }
        names
    }

    pub(crate) fn similar_branch(&self, typed: &str) -> Option<String> {
        crate::suggest::nearest(typed, self.branch_names())
    }

    fn branch_names(&self) -> Vec<String> {
        let Ok(branches) = self.repository.branches(None) else {
            return Vec::new();
        };
        let mut names = Vec::new();
        for (branch, _) in branches.flatten() {
            if let Ok(name) = branch.name_bytes() {
                names.push(String::from_utf8_lossy(name).into_owned());
            }
        }
        names
    }
}
