//! Finds the commit that a [`Baseline`] means, in a clone that may lack it.

use anyhow::{Context, Result, bail};

use super::baseline::{Anchor, Baseline};
use crate::repo::{Depth, Fetch, Git, ObjectId};

/// As many commit ids as fit on a command line on Windows. The rest wait for the next round.
const IDS_IN_ONE_FETCH: usize = 500;

/// Whether `git fetch` may be run for what the clone lacks. If not, the error names the command.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fetching {
    Allowed,
    Forbidden,
}

/// What the clone lacks.
enum Gap {
    /// A branch, tag or commit, and perhaps the history behind it too.
    Name { name: String, needs_history: bool },
    /// The history behind these commits.
    Behind(Vec<ObjectId>),
}

enum Search {
    Found(ObjectId),
    Lacks(Gap),
}

impl Baseline {
    /// The commit to compare `head` with. Each round of fetching doubles the history that it asks for.
    pub(crate) fn find(
        &self,
        git: &mut Git,
        head: ObjectId,
        fetching: Fetching,
        note: &dyn Fn(&str),
    ) -> Result<ObjectId> {
        if self.may_be_stale && fetching == Fetching::Allowed {
            self.refresh(git, note);
        }
        let mut reach = 1_usize;
        let mut last_wanted = Vec::new();
        loop {
            let gap = match self.search(git, head)? {
                Search::Found(commit) => return Ok(commit),
                Search::Lacks(gap) => gap,
            };
            // What is there and corrupt cannot be fetched.
            git.ensure_sound()?;
            let lack = self.describe(&gap, git);
            let Some(remote) = git.main_remote() else {
                bail!("{lack}, and there is no remote to fetch it from")
            };
            let (wanted, depth) = match &gap {
                Gap::Name { name, .. } => {
                    let refspec = Git::refspec(name, &remote).context(lack.clone())?;
                    // A smaller depth would cut the head's history short when the name points into it.
                    (vec![refspec], git.depth(head))
                }
                Gap::Behind(cuts) => {
                    reach = reach.saturating_mul(2);
                    let ids = cuts.iter().take(IDS_IN_ONE_FETCH).map(ObjectId::to_string);
                    // The depth counts the commit at the cut, which the clone has already.
                    (ids.collect(), reach.saturating_add(1))
                }
            };
            let step = Fetch {
                remote,
                depth: Depth::Commits(depth),
                wanted,
            };
            if fetching == Fetching::Forbidden {
                let cure = git.fetch_command(&cure(&gap, step));
                bail!(
                    "{lack}. Pass --fetch to fetch no more than is needed, or first run `{cure}`"
                );
            }
            if step.wanted == last_wanted {
                bail!("{lack}, even after `{}`", git.fetch_command(&step));
            }
            note(&format!("running `{}`", git.fetch_command(&step)));
            if let Err(error) = git.fetch(&step) {
                bail!(
                    "{lack}, and {error:#}. {}",
                    self.advice_after_failed_fetch()
                );
            }
            last_wanted = step.wanted;
        }
    }

    /// Brings the clone's copy of the anchor up to date. An old copy gives an earlier base, which will do if this fails.
    fn refresh(&self, git: &mut Git, note: &dyn Fn(&str)) {
        let Some(remote) = git.main_remote() else {
            return;
        };
        let copy = match &self.anchor {
            Anchor::Branch(branch) => format!("refs/remotes/{remote}/{branch}"),
            Anchor::Revision(name) => format!("refs/remotes/{name}"),
            Anchor::Commit(_) | Anchor::RemoteHead => return,
        };
        if git.find_commit(&copy).is_some()
            && let Some(refspec) = Git::refspec(&copy, &remote)
        {
            let fetch = Fetch {
                remote,
                depth: Depth::New,
                wanted: vec![refspec],
            };
            note(&format!("running `{}`", git.fetch_command(&fetch)));
            if let Err(error) = git.fetch(&fetch) {
                note(&format!("{error:#}. The clone's copy may be out of date"));
            }
        }
    }

    fn search(&self, git: &Git, head: ObjectId) -> Result<Search> {
        let tip = match self.search_anchor(git, head)? {
            Search::Found(tip) if !self.is_exact => tip,
            other => return Ok(other),
        };
        let ancestor = git.merge_base(tip, head)?;
        // When one end is the ancestor, no further history can show a better one.
        let is_certain = ancestor == Some(tip) || ancestor == Some(head);
        if !is_certain {
            let cuts = git.cuts(&[head, tip], ancestor)?;
            if !cuts.is_empty() {
                return Ok(Search::Lacks(Gap::Behind(cuts)));
            }
        }
        match ancestor {
            Some(commit) => Ok(Search::Found(commit)),
            None => {
                let cause = format!("{} and the head have no history in common", self.anchor);
                match self.anchor {
                    // A hook names its commit, and takes no option about the base.
                    Anchor::Commit(_) => bail!(cause),
                    _ => bail!("{cause}. Pass `--exact` to compare them as they are"),
                }
            }
        }
    }

    fn search_anchor(&self, git: &Git, head: ObjectId) -> Result<Search> {
        let remote = git.main_remote().unwrap_or_default();
        // The commit if the clone has it, and what to ask the remote for if not.
        let (found, name) = match &self.anchor {
            Anchor::Revision(revision) => return self.search_revision(git, head, revision),
            Anchor::Commit(id) => (git.find_commit(&id.to_string()), id.to_string()),
            Anchor::Branch(branch) => {
                let name = format!("refs/heads/{branch}");
                // A local branch may be stale, or be the proposed branch under the same name.
                let tracking = git.find_commit(&format!("refs/remotes/{remote}/{branch}"));
                (tracking.or_else(|| git.find_commit(&name)), name)
            }
            Anchor::RemoteHead => {
                if remote.is_empty() {
                    bail!(
                        "there is no default branch, `main` or `master` to compare with. Name a base with `--base REV`"
                    );
                }
                let name = format!("{remote}/HEAD");
                (git.find_commit(&format!("refs/remotes/{name}")), name)
            }
        };
        Ok(match found {
            Some(commit) => Search::Found(commit),
            None => Search::Lacks(Gap::Name {
                name,
                needs_history: !self.is_exact,
            }),
        })
    }

    /// In `main~3`, either the branch or the commits behind it may be what is missing.
    fn search_revision(&self, git: &Git, head: ObjectId, revision: &str) -> Result<Search> {
        let unknown = match git.commit(revision, "--base") {
            Ok(commit) => return Ok(Search::Found(commit)),
            Err(error) => error,
        };
        let name = start_of(revision);
        let mut start = git.find_commit(name);
        // A remote cannot be asked for an abbreviated id, but it may lie behind the head.
        if start.is_none() && is_short_id(name) {
            start = Some(head);
        }
        if let Some(start) = start {
            let cuts = git.cuts(&[start], None)?;
            if cuts.is_empty() {
                return Err(unknown);
            }
            return Ok(Search::Lacks(Gap::Behind(cuts)));
        }
        let can_be_fetched = git
            .main_remote()
            .is_some_and(|remote| Git::refspec(name, &remote).is_some());
        if !can_be_fetched {
            return Err(unknown);
        }
        Ok(Search::Lacks(Gap::Name {
            name: name.to_owned(),
            needs_history: !self.is_exact || name != revision,
        }))
    }

    fn describe(&self, gap: &Gap, git: &Git) -> String {
        let clone = if git.is_shallow() {
            "this shallow clone"
        } else {
            "this clone"
        };
        match (gap, &self.anchor) {
            (Gap::Behind(_), _) => {
                format!("{clone} has too little history to find the base, {self}")
            }
            (Gap::Name { name, .. }, Anchor::Revision(_)) => {
                let hint = spelling_hint(git, name);
                format!("--base `{name}` is not a known revision in {clone}{hint}")
            }
            (Gap::Name { .. }, anchor) => format!("{clone} lacks {anchor}, which is {}", self.role),
        }
    }

    fn advice_after_failed_fetch(&self) -> String {
        let cause = match self.anchor {
            Anchor::Commit(_) => {
                "After a force push the commit may be gone for good. Otherwise check"
            }
            _ => "Check the name, and",
        };
        format!("{cause} that git has credentials here")
    }
}

/// An aside for a message about an unknown revision. Empty when no branch has a similar name.
pub(super) fn spelling_hint(git: &Git, typed: &str) -> String {
    match git.similar_branch(typed) {
        Some(branch) => format!(" (did you mean `{branch}`?)"),
        None => String::new(),
    }
}

/// The `main` of `main~3`.
pub(super) fn start_of(revision: &str) -> &str {
    revision.split(['~', '^']).next().unwrap_or(revision)
}

pub(super) fn is_short_id(name: &str) -> bool {
    let is_hex = name.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex && (7..64).contains(&name.len()) && ObjectId::from_hex(name).is_none()
}

/// The one command that is sure to close the gap, where `step` may only narrow it.
fn cure(gap: &Gap, step: Fetch) -> Fetch {
    match gap {
        Gap::Name {
            needs_history: false,
            ..
        } => step,
        Gap::Name { .. } => Fetch {
            depth: Depth::Whole,
            ..step
        },
        // Whatever is asked for, git then completes every history that the clone has.
        Gap::Behind(_) => Fetch {
            depth: Depth::Whole,
            wanted: step.wanted.into_iter().take(1).collect(),
            ..step
        },
    }
}
