//! From what the user calls a revision to a commit, and from two commits to where they part.

use anyhow::{Result, bail};
use git2::{BranchType, ErrorCode};

use super::git::Git;
use super::id::ObjectId;
use super::remotes::USUAL_DEFAULT_BRANCHES;

impl Git {
    /// The commit that `revision` names. A branch that exists only on a remote is found there.
    pub(crate) fn find_commit(&self, revision: &str) -> Option<ObjectId> {
        let find = |name: &str| {
            Some(
                self.repository
                    .revparse_single(name)
                    .ok()?
                    .peel_to_commit()
                    .ok()?
                    .id()
                    .into(),
            )
        };
        let branch = revision.strip_prefix("refs/heads/").unwrap_or(revision);
        find(revision).or_else(|| {
            self.remotes()
                .iter()
                .find_map(|remote| find(&format!("{remote}/{branch}")))
        })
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
        let remote_default = self.remotes().into_iter().find_map(|remote| {
            let reference = self
                .repository
                .find_reference(&format!("refs/remotes/{remote}/HEAD"))
                .ok()?
                .resolve()
                .ok()?;
            Some(String::from_utf8_lossy(reference.shorthand_bytes()).into_owned())
        });
        remote_default.or_else(|| {
            USUAL_DEFAULT_BRANCHES
                .into_iter()
                .find(|name| self.find_commit(name).is_some())
                .map(Into::into)
        })
    }

    /// The best common ancestor, or `None` when the history at hand shows none.
    pub(crate) fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<Option<ObjectId>> {
        // Usually one is a few commits behind the other. libgit2 may walk all history to see that, if dates are out of order.
        let mut behind =
            std::iter::successors(self.repository.find_commit(other.into()).ok(), |commit| {
                commit.parent(0).ok()
            })
            .take(50);
        if behind.any(|commit| commit.id() == one.into()) {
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

    /// `origin` first.
    pub(crate) fn remotes(&self) -> Vec<String> {
        let names = self.repository.remotes();
        let names = names
            .iter()
            .flat_map(|names| names.iter_bytes())
            .map(|name| String::from_utf8_lossy(name).into_owned());
        std::iter::once("origin".to_owned())
            .chain(names.filter(|name| name != "origin"))
            .collect()
    }

    pub(crate) fn similar_branch(&self, typed: &str) -> Option<String> {
        crate::suggest::nearest(typed, self.branch_names())
    }

    fn branch_names(&self) -> Vec<String> {
        let branches = self
            .repository
            .branches(None::<BranchType>)
            .into_iter()
            .flatten()
            .flatten();
        branches
            .filter_map(|(branch, _)| {
                Some(String::from_utf8_lossy(branch.name_bytes().ok()?).into_owned())
            })
            .collect()
    }
}
